"""Inputs that real instruments and real models bring, on which a plausible wrong number is easy to give."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import kl_div

import fitting

x = np.linspace(0, 10, 60)
noise = np.random.default_rng(0).standard_normal(60)


def codes(fit):
    return {note.code for note in fit.notes}


def test_a_bound_cuts_the_bootstrap_interval_on_its_own_side_only():
    free = fitting.fit(x, 1 + 0.01 * x + 0.1 * noise, fitting.Line())
    edge = free.params["slope"] - 0.2 * free.stderr["slope"]

    bounded = fitting.fit(x, free.data.y, fitting.Line(), bounds={"slope": (edge, None)})

    expected = edge, fitting.intervals(free)["slope"][1]
    assert_allclose(fitting.intervals(bounded, "bootstrap")["slope"], expected, atol=0.25 * free.stderr["slope"])


@pytest.mark.parametrize("formula", ["a*exp(-((x - m)/w)^2)", "a/(1 + ((x - m)/w)^2)"])
def test_an_infinite_limit_keeps_the_error_of_a_distant_one(formula):
    fit = fitting.fit(x, np.exp(-((x - 5) ** 2)) + 0.01 * noise, formula)

    assert fit.integral(0, np.inf).stderr == pytest.approx(fit.integral(0, 1e7).stderr, rel=1e-5)


def test_a_pole_on_a_limit_may_have_an_area():
    assert fitting.fit(x[1:], 3 / np.sqrt(x[1:]), "a/x^b").integral(0, 1).value == pytest.approx(6)


def test_a_term_on_its_plateau_hides_no_other_terms_derivative():
    y = 1 / (1 + (3 / np.maximum(x, 1e-300))) + 3 * np.exp(-x) + 0.01 * noise

    at_zero, beside = (fitting.fit(np.maximum(x, least), y, "a/(1 + m/x) + m*exp(-x)") for least in (0, 1e-12))

    assert at_zero.stderr == pytest.approx(beside.stderr)


def test_dated_series_share_one_clock():
    days = {"hourly": np.arange(24) / 24, "weekly": 3 + 7.0 * np.arange(9)}
    series = {name: (pd.Timestamp("2026-01-01") + pd.to_timedelta(t, "D"), 2 + t) for name, t in days.items()}

    together = fitting.fit_many(series, fitting.Line(), shared=["slope", "intercept"])

    assert together["hourly"].params == pytest.approx({"intercept": 2, "slope": 1})
    assert [fit.params["slope"] for fit in fitting.fit_many(series, fitting.Line()).values()] == pytest.approx([1, 1])


@pytest.mark.parametrize("loss", ["huber", "bisquare"])
@pytest.mark.parametrize(
    ("model", "curve"), [(fitting.Line(), 1 + 2 * x), ("a*exp(-x/t)", 9 * np.exp(-x / 2))], ids=["line", "decay"]
)
def test_an_instruments_overflow_code_is_an_outlier_like_any_other(loss, model, curve):
    mild, wild = (
        fitting.fit(x, np.where(x == x[20], code, curve + 0.1 * noise), model, loss=loss) for code in (30, 9.9e37)
    )

    assert wild.params == pytest.approx(mild.params, rel=1e-5) and wild.stderr == pytest.approx(mild.stderr, rel=1e-4)


@pytest.mark.parametrize("loss", ["huber", "bisquare"])
def test_coarsely_rounded_readings_give_no_false_small_error(loss):
    fit = fitting.fit(x, np.round(1 + 0.4 * noise), fitting.Line(), loss=loss)

    assert np.isnan(fit.stderr["slope"]) and "no_scatter" in codes(fit)


def test_counts_whose_best_curve_touches_zero_are_fitted():
    counts = np.random.default_rng(0).poisson(20 * np.exp(-x / 1.5)) * (x < 7)

    def curve(p):
        return p[0] * np.exp(-x / p[1]) + p[2]

    fit = fitting.fit(x, counts, "a*exp(-x/t) + c", loss="poisson")

    touching = minimize(
        lambda p: kl_div(counts, curve([*p, -p[0] * np.exp(-10 / p[1])]).clip(0)).sum(), [20, 1.5], method="Nelder-Mead"
    )
    assert_allclose(list(fit.params.values())[:2], touching.x, rtol=2e-3)
    assert "touches_zero" in codes(fit) and fit.stderr["c"] > 0.01


def test_a_plane_wave_is_found_and_a_missed_one_is_noted():
    rng = np.random.default_rng(0)
    where = dict(zip("pq", rng.random((2, 900))))
    y = np.cos(40 * where["p"] - 30 * where["q"] + 1) + 0.05 * rng.standard_normal(900)

    params = fitting.fit(where, y, "a*cos(u*p + v*q + phase)").params

    assert [abs(params["u"]), params["v"] / params["u"]] == pytest.approx([40, -0.75], rel=1e-2)
    assert "pattern" in codes(fitting.fit(where, y, fitting.MultipleLinear()))


@pytest.mark.parametrize("model", [fitting.Line(), fitting.Polynomial(2)], ids=repr)
def test_errors_in_x_make_no_false_pattern(model):
    rng = np.random.default_rng(0)

    fits = [
        fitting.fit(
            x + 0.3 * rng.standard_normal(60), 2 * x + 0.3 * rng.standard_normal(60), model, sigma=0.3, x_sigma=0.3
        )
        for _ in range(30)
    ]

    assert sum(bool(fit.notes) for fit in fits) <= 3


def test_columns_named_like_constants_are_never_taken_for_them():
    with pytest.raises(fitting.FittingError, match="both a column and a constant"):
        fitting.fit({"pi": x, "z": noise}, x, "a*pi + b*z")

    assert fitting.fit({"e": x}, 3 * x**2, "a*e^2").params == pytest.approx({"a": 3})


def test_integers_whose_last_digits_a_float_would_lose_are_refused():
    with pytest.raises(fitting.FittingError, match="Subtract 1700000000000000000"):
        fitting.fit(1_700_000_000_000_000_000 + 100 * np.arange(60), x, fitting.Line())


@pytest.mark.parametrize("decades", [4, 8])
def test_the_smoothing_spline_follows_a_logarithmic_axis(decades):
    doses = np.geomspace(1, 10**decades, 200)

    fit = fitting.fit(
        doses, 1 / (1 + doses / 30) + 0.01 * np.random.default_rng(0).standard_normal(200), fitting.SmoothingSpline()
    )

    assert np.std(fit.predict(doses) - 1 / (1 + doses / 30)) < 0.011


def test_large_data_keep_their_needle_and_every_turn_of_their_wave():
    many = np.linspace(0, 1, 200_000)
    scatter = 0.05 * np.random.default_rng(1).standard_normal(len(many))

    peaks = fitting.fit(
        many,
        np.exp(-(((many - 0.2) / 0.02) ** 2)) + np.exp(-(((many - 0.5001) / 4e-5) ** 2)) + scatter,
        fitting.Peaks(),
    )
    wave = fitting.fit(many, np.sin(1600 * np.pi * many + 1) + scatter, "a*sin(w*x + p)")

    assert [each.x.value for each in fitting.features(peaks) if each.kind == "maximum"] == pytest.approx(
        [0.2, 0.5001], abs=1e-4
    )
    assert len(fitting.features(wave)) == 4 * 800 + 1


def test_a_fixed_centre_claims_its_own_peak_and_smoothed_noise_makes_none():
    many = np.linspace(0, 10, 600)
    y = np.exp(-((many - 3) ** 2) * 4) + 2 * np.exp(-((many - 7) ** 2) * 4)
    y += np.convolve(0.1 * np.random.default_rng(0).standard_normal(600), np.ones(9) / 9, "same")

    params = fitting.fit(many, y, fitting.Peaks(), fixed={"centre1": 7}).params

    assert len(params) == 7 and [params["height1"], params["centre2"]] == pytest.approx([2, 3], abs=0.05)


def test_b_splines_grow_until_they_follow_a_fast_wave():
    many = np.linspace(0, 1, 3000)

    assert fitting.fit(many, np.sin(200 * many) + 0.1 * np.sin(np.arange(3000) ** 2), fitting.BSplines()).rmse < 0.08
