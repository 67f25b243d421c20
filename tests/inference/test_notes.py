import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import fitting

x = np.linspace(0.5, 10, 60)
noise = np.random.default_rng(1).standard_normal(60)
line = 1 + 2 * x


def notes(*args, **options):
    return {note.code: note for note in fitting.fit(*args, **options).notes}


def test_inseparable_parameters_are_named_and_fixing_one_mends_it():
    y = 2 * np.exp(x) + noise

    note = notes(x, y, "a*exp(x + b) + c")["undetermined"]

    assert "a and b" in note.text
    assert not notes(x, y, "a*exp(x + b) + c", **note.remedy.options)


@pytest.mark.parametrize(("formula", "name"), [("a*exp(-x/tau) + c", "tau"), ("v*x/(km + x)", "km")])
def test_a_parameter_that_runs_away_is_named(formula, name):
    assert name in notes(x, 2 * x + 0.3 * noise, formula)["runaway"].text


def test_a_pole_among_the_data_is_noted():
    assert "4.01" in notes(x, 1 / (x - 4.01), "a/(x - b)")["pole"].text


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (x, line + 0.03 * x**2 + 0.1 * noise),
        (x, line + 0.2 * np.sin(7 * x) + 0.1 * noise),
        (x[:8], x[:8] ** 2 + 0.003 * noise[:8]),
        (np.repeat(x[::10], 3), np.repeat(x[::10], 3) ** 2 + noise[:18]),
    ],
)
def test_a_pattern_is_noted(x, y):
    assert set(notes(x, y, fitting.Line())) == {"pattern"}


def test_growing_scatter_is_noted_with_a_rule_of_weights():
    standards = np.repeat([1, 3, 10, 30, 100, 300, 1000], 3)

    found = notes(standards, 2 * standards * (1 + 0.03 * noise[:21]), fitting.Line())

    assert set(found) == {"scatter_grows"}
    assert found["scatter_grows"].remedy.options == {"weights": "1/x^2"}


@pytest.mark.parametrize("rows", [[7], [3, 20, 21, 40, 55, 59]])
def test_outliers_are_named_by_the_callers_rows(rows):
    y = line + 0.1 * noise + 3 * np.isin(np.arange(1, 61), rows)
    y[0] = np.nan

    assert notes(x[::-1], y[::-1], fitting.Line())["outliers"].rows == tuple(sorted(61 - row for row in rows))


def test_one_point_that_decides_the_fit_is_named():
    assert notes([8] * 10 + [19], [*noise[:10], 12], fitting.Line())["one_point"].rows == (11,)


@pytest.mark.parametrize("rows", [8, 30, 200])
def test_a_sound_fit_seldom_gets_a_note(rows):
    rng = np.random.default_rng(0)
    places = rng.uniform(0, 1, (200, rows))

    noted = [bool(notes(x, 1 + 2 * x + 0.1 * rng.standard_normal(rows), fitting.Line())) for x in places]

    assert np.mean(noted) <= 0.05


def test_exact_data_get_no_notes():
    assert not notes(x, 3 * np.exp(-x / 2), "a*exp(-x/tau)")


def test_diagnostics_match_statsmodels():
    y = line + noise
    reference = sm.OLS(y, np.vander(x, 3, increasing=True)).fit()
    influence, errors = reference.get_influence(), reference.bse

    seen = fitting.diagnose(fitting.fit(x, y, fitting.Polynomial(2)))

    assert_allclose(seen.leverage, influence.hat_matrix_diag)
    assert_allclose(seen.standardised, influence.resid_studentized_internal)
    assert_allclose(seen.cross_validated_error, np.sqrt(influence.ess_press / 60))
    assert_allclose(seen.autocorrelation(5)[1], sm.tsa.acf(reference.resid, nlags=5)[1:])
    assert_allclose(seen.correlations()[1], reference.cov_params() / np.outer(errors, errors))
    assert seen.histogram()[1].sum() == 60
    assert_allclose(seen.quantiles()[1], np.sort(influence.resid_studentized_internal))


@pytest.mark.parametrize(
    ("formula", "curve"),
    [("a*sin(w*x + p)", np.sin(3 * x)), ("K/(1 + b*exp(-r*x))", 1 / (1 + np.exp((5 - x) / 4)))],
)
def test_a_distant_origin_makes_no_runaway(formula, curve):
    assert "runaway" not in notes(x + 2000, curve + 0.003 * noise, formula)
