import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit
from scipy.stats import t

import fitting

DECAY = "a*exp(-x/tau) + c"


def decays(taus=(2, 2, 2), sizes=(20, 45, 9)):
    rng = np.random.default_rng(0)
    places = [rng.uniform(0, 10, size) for size in sizes]
    return {
        f"s{k}": (x, (3 + k) * np.exp(-x / tau) + k + 0.05 * rng.standard_normal(len(x)))
        for k, (x, tau) in enumerate(zip(places, taus))
    }


def stacked(series, tau=None, **options):
    """One curve_fit of all the series, in (tau, a0, c0, a1, c1, …). With tau given, it is left out."""
    which = np.concatenate([np.full(len(x), k) for k, (x, _) in enumerate(series.values())])
    x, y = (np.concatenate(side) for side in zip(*series.values()))

    def model(x, *p):
        p = np.array(p if tau is None else (tau, *p))
        return p[1 + 2 * which] * np.exp(-x / p[0]) + p[2 + 2 * which]

    found, covariance = curve_fit(
        model, x, y, [2] * (tau is None) + [3, 1] * len(series), xtol=1e-13, ftol=1e-13, **options
    )
    return found, np.sqrt(np.diag(covariance)), np.sum((y - model(x, *found)) ** 2)


@pytest.mark.parametrize(
    ("model", "x", "curve"),
    [
        ("4PL", np.geomspace(1e-3, 10, 12), lambda x, u: 1 / (1 + (x / 10 ** (-2 + 2 * u)) ** 1.3)),
        ("a*exp(-(x - m)^2/(2*s^2)) + c", np.linspace(0, 10, 40), lambda x, u: np.exp(-((x - 2 - 6 * u) ** 2))),
        ("a*sin(w*x + p)", np.linspace(0, 10, 40), lambda x, u: np.sin((1 + 3 * u) * x + 1)),
    ],
)
def test_flat_inverted_and_shifted_series_each_get_what_they_get_alone(model, x, curve):
    rng = np.random.default_rng(0)
    kinds = [(1, 0.5)] * 12 + [(0, 0.5)] * 2 + [(-1, 0.5)] * 4 + [(1, shift) for shift in np.linspace(0, 1, 8)]
    series = {
        k: (x, size * curve(x, shift) + 0.02 * rng.standard_normal(len(x))) for k, (size, shift) in enumerate(kinds)
    }

    fits = fitting.fit_many(series, model)

    assert list(fits) == list(series)
    assert sum("similar series" in fit.working.steps[0].text for fit in fits.values()) >= 8
    for name, fit in fits.items():
        alone = fitting.fit(*series[name], model)
        assert fit.params == pytest.approx(alone.params, rel=1e-5, abs=1e-7)
        assert fit.stderr == pytest.approx(alone.stderr, rel=1e-4, nan_ok=True)


def test_a_bad_series_is_a_row_with_a_reason():
    counts = []

    fits = fitting.fit_many(
        decays() | {"short": ([1, 2], [1, 2]), "text": ([1], ["Bad"])}, DECAY, on_count=lambda *n: counts.append(n)
    )

    assert list(fits) == ["s0", "s1", "s2"] and counts[-1] == (5, 5)
    assert "only 2" in fits.failures["short"] and "Bad" in fits.failures["text"]
    assert fits.table()["Failure"].notna().tolist() == [False] * 3 + [True] * 2


@pytest.mark.parametrize("sigma", [None, 0.1])
def test_shared_parameters_match_one_stacked_fit(sigma):
    found, errors, rss = stacked(decays(), sigma=sigma and np.full(74, sigma), absolute_sigma=bool(sigma))

    fits = fitting.fit_many(decays(), DECAY, shared=["tau"], sigma=sigma)

    assert (fits.rss * (sigma or 1) ** 2, fits.dof) == (pytest.approx(rss), 74 - 7)
    for k, fit in enumerate(fits.values()):
        assert_allclose(list(fit.params.values()), found[[1 + 2 * k, 0, 2 + 2 * k]], rtol=1e-6, atol=1e-8)
        assert_allclose(list(fit.stderr.values()), errors[[1 + 2 * k, 0, 2 + 2 * k]], rtol=1e-5)


def test_a_series_too_short_to_be_fitted_alone_can_share():
    series = decays(sizes=(20, 45, 2))

    assert fitting.fit_many(series, DECAY, shared="tau")["s2"].params["a"] == pytest.approx(stacked(series)[0][5])


def test_a_flat_series_does_not_mislead_a_shared_fit():
    series = decays() | {"flat": (np.arange(10.0), 0.05 * np.random.default_rng(1).standard_normal(10))}

    assert fitting.fit_many(series, DECAY, shared="tau").rss == pytest.approx(stacked(series)[2])


def test_profiles_and_the_bootstrap_refit_all_the_series():
    fits = fitting.fit_many(decays(), DECAY, shared=["tau"])
    smallest = fits["s2"]

    limits, resampled = (fitting.intervals(smallest, kind) for kind in ("profile", "bootstrap"))

    for tau in limits["tau"]:
        assert (stacked(decays(), tau)[2] / fits.rss - 1) * 67 == pytest.approx(t.ppf(0.975, 67) ** 2, rel=1e-3)
    assert resampled["tau"] == pytest.approx(fitting.intervals(fits["s0"], "bootstrap")["tau"])
    for name, (low, high) in fitting.intervals(smallest).items():
        assert_allclose([limits[name], resampled[name]], [(low, high)] * 2, atol=0.1 * (high - low))


@pytest.mark.parametrize("options", [{}, {"loss": "poisson"}], ids=str)
def test_parallel_lines_match_a_linear_model(options):
    x, rng = np.arange(1.0, 16), np.random.default_rng(0)
    series = {"a": (x, rng.poisson(10 + 2 * x)), "b": (x, rng.poisson(30 + 2.5 * x))}
    design, y = (
        np.column_stack([np.repeat(np.eye(2), 15, axis=0), np.tile(x, 2)]),
        np.append(series["a"][1], series["b"][1]),
    )
    family = sm.families.Poisson(sm.families.links.Identity()) if options else None

    fit = fitting.fit_many(series, fitting.Line(), shared=["slope"], **options)["b"]

    reference = sm.GLM(y, design, family).fit(tol=1e-14)
    assert_allclose(
        [list(fit.params.values()), list(fit.stderr.values())], [reference.params[1:], reference.bse[1:]], rtol=1e-5
    )


def test_the_test_of_a_difference_is_the_extra_sum_of_squares_f_test():
    series = decays(taus=(2, 2.2, 2))
    simpler, fuller = (fitting.fit_many(series, DECAY, shared=shared) for shared in (["tau"], []))
    together, apart = stacked(series)[2], sum(stacked({name: pair})[2] for name, pair in series.items())

    found = fitting.compare(simpler, fuller)

    assert pytest.approx((together - apart) / 2 / (apart / 65)) == found.F
    assert found.delta_aicc == pytest.approx(74 * np.log(together / apart) + 2 * 8 * 74 / 65 - 2 * 10 * 74 / 63)


def test_two_single_fits_compare_as_in_statsmodels_and_only_on_the_same_data():
    (x, y), other = decays()["s1"], decays()["s0"]
    line, parabola = (fitting.fit(x, y, fitting.Polynomial(degree)) for degree in (1, 2))

    expected = sm.OLS(y, np.vander(x, 3)).fit().compare_f_test(sm.OLS(y, np.vander(x, 2)).fit())

    assert fitting.compare(line, parabola)[:2] == pytest.approx(expected[:2])
    with pytest.raises(fitting.FittingError, match="same data"):
        fitting.compare(line, fitting.fit(*other, fitting.Polynomial(2)))


def plate(count=120, sizes=(30, 31, 70)):
    rng = np.random.default_rng(3)
    places = [rng.uniform(0.1, 10, sizes[k % len(sizes)]) for k in range(count)]
    return {
        f"w{k}": (x, rng.uniform(4, 6) * np.exp(-x / rng.uniform(1.5, 3)) + 1 + 0.05 * rng.standard_normal(len(x)))
        for k, x in enumerate(places)
    }


@pytest.mark.parametrize(
    "options",
    [{}, {"sigma": 0.05}, {"weights": "1/x"}, {"fixed": {"c": 1}}, {"start": {"a": 5, "tau": 2, "c": 1}}, {"own": 1}],
    ids=str,
)
def test_a_large_batch_matches_curve_fit_on_each_series(options):
    series = {name: (x, y, 0.04 + x / 300) if "own" in options else (x, y) for name, (x, y) in plate().items()}

    fits = fitting.fit_many(series, DECAY, **({} if "own" in options else options))

    assert sum("similar series" in fit.working.steps[0].text for fit in fits.values()) > 100
    for name, (x, y, *own) in series.items():
        sigma = own[0] if own else np.sqrt(x) if "weights" in options else np.full(len(x), 0.05)
        found, covariance = curve_fit(
            lambda x, a, tau, c=1: a * np.exp(-x / tau) + c,
            x,
            y,
            [5, 2] if "fixed" in options else [5, 2, 1],
            sigma,
            absolute_sigma=bool(own) or "sigma" in options,
            ftol=1e-14,
            xtol=1e-14,
        )
        assert_allclose(list(fits[name].params.values())[: len(found)], found, rtol=1e-5)
        assert_allclose(list(fits[name].stderr.values()), [*np.sqrt(np.diag(covariance)), 0][:3], rtol=1e-4)
        assert_allclose(fits[name].residuals, y - fits[name].predict(x))


def test_a_gap_in_one_series_of_a_batch_is_named_by_that_series_own_row():
    series = plate(12)
    series["w5"][1][6] = np.nan
    series["w7"] = (*series["w7"][:1], series["w7"][1] * 1e200)

    fits = fitting.fit_many(series, DECAY)

    assert [name for name, fit in fits.items() if len(fit.data) < len(series[name][0])] == ["w5"]
    assert "row 7" in fits["w5"].notes[0].text and "out of a float's range" in fits.failures["w7"]


def test_a_batch_keeps_its_own_copy_of_the_data_and_the_names():
    series = {name: (pd.Series(x, name="t"), pd.Series(y, name=name)) for name, (x, y) in plate(12).items()}
    before = series["w9"][1].to_numpy().copy()

    fit = fitting.fit_many(series, DECAY)["w9"]
    series["w9"][1][:] = 0

    assert (fit.data.predictors, fit.data.response) == (("t",), "w9")
    assert_allclose(fit.data.y, before)


@pytest.mark.parametrize("origin", [0, 100])
@pytest.mark.parametrize(
    ("model", "degree"), [(fitting.Line(), 1), (fitting.Polynomial(3), 3), ("p + q*x + r*x^2", 2)], ids=str
)
def test_a_batch_of_polynomials_matches_numpy_on_each_series(model, degree, origin):
    series = {name: (x + origin, y) for name, (x, y) in plate().items()}
    series |= {"elsewhere": (series["w0"][0] + 5e4, series["w0"][1]), "upright": (np.ones(30), np.arange(30.0))}

    fits = fitting.fit_many(series, model)

    assert list(fits.failures) == ["upright"]
    assert sum("one batch" in fit.working.steps[0].text for fit in fits.values()) > 100
    for name, fit in fits.items():
        x, y = series[name]
        expected = np.polynomial.Polynomial.fit(x, y, degree)
        highest_error = np.sqrt(np.polyfit(x - x.mean(), y, degree, cov=True)[1][0, 0])
        assert_allclose(list(fit.params.values()), expected.convert().coef, rtol=1e-9)
        assert_allclose(fit.predict(x), expected(x), atol=1e-10)
        assert list(fit.stderr.values())[-1] == pytest.approx(highest_error, rel=1e-9)


def test_exact_lines_in_a_batch_get_their_exact_parameters():
    x = np.arange(10.0)

    fits = fitting.fit_many(plate(12) | {"blank": (x, 0 * x), "exact": (x, 2 * x + 1)}, fitting.Line())

    assert (fits["blank"].params, fits["exact"].params) == ({"intercept": 0, "slope": 0}, {"intercept": 1, "slope": 2})
