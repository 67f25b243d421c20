import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit

import fitting

DECAY = "a*exp(-x/tau) + c"
START = {"a": 4, "tau": 3, "c": 0.5}


def decay(x, a, tau, c):
    return a * np.exp(-x / tau) + c


def example(rows=60, shuffled=False):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, rows) if shuffled else np.linspace(0, 10, rows)
    return x, decay(x, 5, 2, 1) + 0.05 * rng.standard_normal(rows)


def assert_matches(fit, reference, names=None):
    found, covariance = reference
    errors, names = np.sqrt(np.diag(covariance)), names or list(fit.params)
    assert (abs([fit.params[name] for name in names] - found) < 0.005 * errors).all()
    assert_allclose([fit.stderr[name] for name in names], errors, rtol=1e-3)


@pytest.mark.parametrize(("rows", "shuffled"), [(60, False), (100_000, False), (100_000, True)])
@pytest.mark.parametrize("solver", ["least squares", "gradient descent"])
@pytest.mark.parametrize("known", [False, True])
def test_values_and_errors_match_curve_fit(rows, shuffled, solver, known):
    x, y = example(rows, shuffled)
    sigma = 0.02 + x / 100 if known else None

    fit = fitting.fit(x, y, DECAY, start=START, solver=solver, sigma=sigma)

    assert_matches(fit, curve_fit(decay, x, y, [5, 2, 1], sigma, absolute_sigma=known))


def test_a_fixed_parameter_leaves_the_fit_of_the_others():
    x, y = example()

    fit = fitting.fit(x, y, DECAY, fixed={"c": 0.9})

    assert_matches(fit, curve_fit(lambda x, a, tau: decay(x, a, tau, 0.9), x, y, [5, 2]), ["a", "tau"])
    assert (fit.params["c"], fit.dof) == (0.9, 58)


def test_a_tied_parameter_follows_its_formula_and_carries_its_error():
    x, y = example()

    fit = fitting.fit(x, y, DECAY, ties={"c": "a/5"})

    assert_matches(fit, curve_fit(lambda x, a, tau: decay(x, a, tau, a / 5), x, y, [5, 2]), ["a", "tau"])
    assert (fit.params["c"], fit.stderr["c"]) == pytest.approx((fit.params["a"] / 5, fit.stderr["a"] / 5))


@pytest.mark.parametrize("bounds", [{"tau": (0, 1.5)}, {"c": (1.2, None)}, {"a": (0, 4), "c": (-1, 0.5)}])
@pytest.mark.parametrize("solver", ["least squares", "gradient descent"])
def test_active_bounds_give_the_best_fit_on_them(bounds, solver):
    x, y = example()
    box = np.array([bounds.get(name, (-np.inf, np.inf)) for name in START], float)
    box[np.isnan(box)] = np.inf

    fit = fitting.fit(x, y, DECAY, bounds=bounds, solver=solver)

    expected, _ = curve_fit(decay, x, y, np.clip([5, 2, 1], *box.T), bounds=box.T, ftol=1e-14, xtol=1e-14)
    assert_allclose(list(fit.params.values()), expected, rtol=1e-5)
    assert all(np.isnan(fit.stderr[name]) for name in bounds)
    assert "at_bound" in {note.code for note in fit.notes}


def test_the_history_shows_the_cost_falling_and_the_damping_adapting():
    fit = fitting.fit(*example(), DECAY, start={"a": 1, "tau": 9, "c": 0}, search=False)

    cost, damping = fit.working.history.values()
    assert (np.diff(cost) <= 0).all() and cost[-1] == pytest.approx(fit.rss) and cost[0] > 100 * fit.rss
    assert damping.max() > 100 * damping.min()


@pytest.mark.parametrize(
    "model",
    [fitting.Line(), fitting.MultipleLinear(), fitting.Polynomial(6), fitting.BSplines(10), "a + b*ln(x)"],
    ids=repr,
)
def test_gradient_descent_reaches_the_linear_solution(model):
    x, y = example()

    descended, solved = (fitting.fit(x + 2000, y, model, solver=way) for way in ("gradient descent", "least squares"))

    assert descended.converged
    assert_allclose(descended.predict(x + 2000), solved.predict(x + 2000), atol=1e-6)


def test_gradient_descent_says_when_it_has_not_converged():
    x, y = example()

    fit = fitting.fit(x, y, fitting.Basis([f"exp(-x/{k})" for k in range(1, 10)]), solver="gradient descent")

    assert "not_converged" in {note.code for note in fit.notes}
    assert np.isnan(list(fit.stderr.values())).all()


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"start": {"k": 1}}, "no parameter k"),
        ({"start": {"tau": np.nan}}, "finite number"),
        ({"bounds": {"tau": (3, 1)}}, "lower first"),
        ({"bounds": {"tau": (0, 1)}, "fixed": {"tau": 2}}, "outside its bounds"),
        ({"ties": {"a": "c", "c": "2a"}}, "circle"),
        ({"solver": "simplex"}, "no solver"),
        ({"sigma": 1, "weights": 1}, "Both"),
    ],
)
def test_options_that_make_no_sense_are_refused(options, says):
    with pytest.raises(fitting.FittingError, match=says):
        fitting.fit(*example(), DECAY, **options)


def test_progress_can_stop_the_work():
    def stop(doing):
        raise TimeoutError(doing)

    with pytest.raises(TimeoutError):
        fitting.fit(*example(), DECAY, progress=stop)


@pytest.mark.parametrize("tau", [0.05, 0.5, 1.8, 8, 60])
@pytest.mark.parametrize("a", [0, 0.1, 4, 300])
def test_near_and_far_starts_reach_ten_digits_of_a_known_minimum(a, tau):
    x, truth = np.linspace(0, 10, 60), np.array([5.0, 2, 1])
    fall = np.exp(-x / 2)
    slopes, noise = np.column_stack([fall, x * fall, np.ones(60)]), np.random.default_rng(0).normal(0, 0.2, 60)
    # Noise that is orthogonal to every derivative leaves the minimum exactly at the truth.
    y = decay(x, *truth) + noise - slopes @ np.linalg.lstsq(slopes, noise)[0]

    fit = fitting.fit(x, y, DECAY, start={"a": a, "tau": tau, "c": 0.5}, search=False)

    assert_allclose(list(fit.params.values()), truth, rtol=1e-10)


def test_a_full_step_does_not_leap_to_a_plateau():
    x = np.array([1.0, 2, 3, 5, 7, 10])

    fit = fitting.fit(x, 200 * (1 - np.exp(-0.5 * x)), "a*(1 - exp(-k*x))", start={"a": 20, "k": 0.3}, search=False)

    assert fit.params == pytest.approx({"a": 200, "k": 0.5})


def test_one_point_settles_the_frequency_of_a_wave():
    assert fitting.fit([1.0], [0.5], "sin(w*x)").predict(1.0) == pytest.approx(0.5)
