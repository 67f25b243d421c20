import lmfit
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar
from scipy.stats import chi2, poisson, t

import fitting
from benchmarks.coverage import coverage
from fitting.inference.intervals import lopsided_intervals

x = np.linspace(0.3, 5, 25)
noise = np.random.default_rng(0).standard_normal(25)
y = 5 * np.exp(-x / 2) + 1 + 0.15 * noise
DECAY = "a*exp(-x/tau) + c"


@pytest.mark.parametrize("level", [0.68, 0.95, 0.99])
def test_profile_intervals_match_lmfit(level):
    minimiser = lmfit.Minimizer(
        lambda p: p["a"] * np.exp(-x / p["tau"]) + p["c"] - y, lmfit.create_params(a=5, tau=2, c=1)
    )
    reference = lmfit.conf_interval(minimiser, minimiser.minimize(), sigmas=[level], min_rel_change=1e-9)

    found = fitting.intervals(fitting.fit(x, y, DECAY), "profile", level)

    for name, (low, _, high) in reference.items():
        assert_allclose(found[name], (low[1], high[1]), atol=1e-3 * (high[1] - low[1]))


def test_a_profile_is_open_where_the_data_set_no_limit_and_ends_at_a_bound():
    readings = 10 * x / (200 + x) + 0.01 * noise
    fit = fitting.fit(x, readings, "v*x/(km + x)", bounds={"km": (0, None)})

    low, high = fitting.intervals(fit, "profile")["km"]

    rise = fitting.fit(x, readings, "v*x/(km + x)", fixed={"km": low}).rss / fit.rss - 1
    assert high == np.inf and rise * 23 == pytest.approx(t.ppf(0.975, 23) ** 2, rel=1e-3)
    assert "km" in lopsided_intervals(fit)
    assert fitting.intervals(fitting.fit(x, y, DECAY, bounds={"tau": (0, 2)}), "profile")["tau"][1] == pytest.approx(2)


def test_a_profile_does_not_depend_on_how_the_parameter_is_written():
    by_time, by_rate = (fitting.fit(x, y, formula) for formula in (DECAY, "a*exp(-k*x) + c"))
    tied = fitting.fit(x, y, "a*exp(-k*x) + c + 0*tau", ties={"tau": "1/k"})

    limits = fitting.intervals(by_time, "profile")["tau"]

    assert_allclose(1 / np.array(fitting.intervals(by_rate, "profile")["k"][::-1]), limits, rtol=1e-4)
    assert_allclose(fitting.intervals(tied, "profile")["tau"], limits, rtol=1e-4)


def test_the_profile_of_counts_is_that_of_the_poisson_likelihood():
    counts = np.random.default_rng(0).poisson(1 + x)

    def misfit(slope):
        return minimize_scalar(
            lambda a: -2 * poisson.logpmf(counts, a + slope * x).sum(), bounds=(-0.29 * slope, 9)
        ).fun

    fit = fitting.fit(x, counts, fitting.Line(), loss="poisson")

    for limit in fitting.intervals(fit, "profile")["slope"]:
        assert misfit(limit) - misfit(fit.params["slope"]) == pytest.approx(chi2.ppf(0.95, 1), rel=1e-3)


def test_the_plotted_profile_is_the_rise_in_cost_with_that_parameter_fixed():
    fit = fitting.fit(x, y, DECAY)

    values, rises, limit = fitting.profile(fit, "tau", points=7)

    refits = [fitting.fit(x, y, DECAY, fixed={"tau": value}).rss for value in values]
    assert_allclose(rises, (np.array(refits) / fit.rss - 1) * 22, atol=1e-5)
    assert min(rises[0], rises[-1]) > limit == pytest.approx(t.ppf(0.975, 22) ** 2)


def test_a_well_determined_fit_has_no_lopsided_interval():
    assert not lopsided_intervals(fitting.fit(x, 5 * np.exp(-x / 2) + 1 + 0.005 * noise, DECAY))


def test_the_bootstrap_of_a_line_with_known_errors_is_the_normal_interval_and_is_seeded():
    fit = fitting.fit(x, y, fitting.Line(), sigma=0.3)

    found = fitting.intervals(fit, "bootstrap", resamples=20_000)

    for name, limits in fitting.intervals(fit).items():
        assert_allclose(found[name], limits, atol=0.06 * fit.stderr[name])
    assert found == fitting.intervals(fit, "bootstrap", resamples=20_000)
    assert found != fitting.intervals(fit, "bootstrap", resamples=20_000, seed=1)


@pytest.mark.parametrize("method", ["wald", "profile", "bootstrap"])
def test_fixed_and_undetermined_parameters_get_honest_limits(method):
    found = fitting.intervals(fitting.fit(x, y, "a*b*exp(-x/tau) + c", fixed={"c": 1}), method)

    assert found["c"] == (1, 1) and found["a"] == (-np.inf, np.inf)
    assert 1.7 < found["tau"][0] < 2 < found["tau"][1] < 2.3


def test_a_spline_through_the_points_invents_no_interval():
    fit = fitting.fit(x, y, fitting.ExtremaSpline())

    for ask in (lambda: fit.band(x), lambda: fitting.intervals(fit)):
        with pytest.raises(fitting.FittingError, match="no statistical model"):
            ask()


@pytest.mark.parametrize("case", ["No weights", "1/y²", "Poisson"])
def test_intervals_hold_the_truth_about_as_often_as_they_say(case):
    shares = np.concatenate(list(coverage(case, 100).values()))

    # One share of 100 has a standard error of 0.022.
    assert shares.min() >= 0.88 and 0.92 <= shares.mean() <= 0.98
