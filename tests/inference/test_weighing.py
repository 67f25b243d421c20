from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.optimize import least_squares, minimize_scalar
from scipy.stats import chi2

import fitting
from benchmarks.families import ORDINARY, cases

rng = np.random.default_rng(0)
x = rng.permutation(np.linspace(1, 10, 40))
noise, design = rng.standard_normal(40), np.vander(x, 3, increasing=True)
truth = 5 + 2 * x + 0.3 * x**2
y = truth + noise
PARABOLAS = [fitting.Polynomial(2), "a + b*x + c*x^2", fitting.Basis(["1", "x", "abs(x)^2"])]


def assert_matches(fit, params, errors, rtol=1e-6):
    assert_allclose(list(fit.params.values()), params, rtol=rtol)
    assert_allclose(list(fit.stderr.values()), errors, rtol=rtol)


def codes(fit):
    return {note.code for note in fit.notes}


@pytest.mark.parametrize("model", PARABOLAS, ids=repr)
@pytest.mark.parametrize(("weights", "values"), [("1/x", 1 / x), ("1/x²", x**-2), (5 / (3 + x), 1 / (3 + x))])
def test_weights_and_bands_match_statsmodels(model, weights, values):
    fit, reference = fitting.fit(x, y, model, weights=weights), sm.WLS(y, design, values).fit()

    assert_matches(fit, reference.params, reference.bse)
    assert_allclose(list(fitting.intervals(fit, level=0.9).values()), reference.conf_int(0.1), rtol=1e-6)
    predicted = reference.get_prediction(design, weights=values)
    assert_allclose(np.transpose(fit.band(x)), predicted.conf_int(), rtol=1e-6)
    assert_allclose(np.transpose(fit.band(x, "prediction")), predicted.conf_int(obs=True), rtol=1e-6)


@pytest.mark.filterwarnings("ignore:The Identity link")
@pytest.mark.parametrize("model", PARABOLAS, ids=repr)
@pytest.mark.parametrize(
    ("options", "family", "scale"),
    [
        ({"weights": "1/y^2"}, sm.families.Gamma, "X2"),
        ({"weights": "1/y"}, sm.families.Poisson, "X2"),
        ({"loss": "poisson"}, sm.families.Poisson, None),
        ({"loss": "poisson", "rescale": True}, sm.families.Poisson, "X2"),
    ],
)
def test_weights_by_the_fitted_y_and_counts_match_generalised_linear_models(model, options, family, scale):
    counts = np.random.default_rng(1).poisson(truth)

    reference = sm.GLM(counts, design, family(sm.families.links.Identity())).fit(scale=scale, tol=1e-14)

    assert_matches(fitting.fit(x, counts, model, **options), reference.params, reference.bse)


def test_zeros_count_and_the_search_needs_no_start():
    counts = np.random.default_rng(1).poisson(30 * np.exp(-((x - 4) ** 2)))
    reference = sm.GLM(counts, design, sm.families.Poisson()).fit(tol=1e-14)

    assert (counts == 0).sum() > 10
    assert_matches(fitting.fit(x, counts, "exp(a + b*x + c*x^2)", loss="poisson"), reference.params, reference.bse)


@pytest.mark.parametrize(
    ("loss", "norm"), [("huber", sm.robust.norms.HuberT), ("bisquare", sm.robust.norms.TukeyBiweight)]
)
def test_robust_fits_match_statsmodels_and_mark_the_outliers(loss, norm):
    spoilt = y + 15 * np.isin(np.arange(40), [4, 9, 30])

    def scale(_, residuals):
        return np.median(abs(residuals)) / 0.6745

    fit = fitting.fit(x, spoilt, fitting.Polynomial(2), loss=loss)

    reference = sm.RLM(spoilt, design, norm()).fit(scale_est=scale, conv="coefs", tol=1e-13, maxiter=500)
    assert_allclose(list(fit.params.values()), reference.params, rtol=1e-6)
    # statsmodels takes the variance of ψ′ over n in Huber's correction, and MASS, like us, over n − 1.
    assert_allclose(list(fit.stderr.values()), reference.bse, rtol=1e-3)
    assert_allclose(fit.trust, reference.weights, atol=1e-5)
    assert {5, 10, 31} <= set(next(note.rows for note in fit.notes if note.code == "down_weighted"))


def test_a_robust_search_does_not_lock_on_to_an_outlier():
    spoilt = 5 * np.exp(-((x - 4) ** 2)) + 0.05 * noise + 200 * (x == x.max())

    fit = fitting.fit(x, spoilt, "a*exp(-((x - m)/w)^2)", loss="bisquare")

    assert fit.params == pytest.approx({"a": 5, "m": 4, "w": 1}, rel=0.03)


def test_correlated_noise_matches_generalised_least_squares_at_the_restricted_likelihoods_peak():
    order = np.argsort(x)
    drifting = truth[order] + np.convolve(noise, 0.6 ** np.arange(40))[:40]

    def generalised(rho):
        return sm.GLS(drifting, design[order], rho ** abs(np.subtract.outer(np.arange(40), np.arange(40)))).fit()

    def misfit(rho):
        found = generalised(rho)
        return 37 * np.log(found.ssr) + 39 * np.log(1 - rho**2) - np.linalg.slogdet(found.normalized_cov_params)[1]

    fit = fitting.fit(x, drifting[np.argsort(order)], fitting.Polynomial(2), correlation="ar1")

    assert fit.noise.correlation == pytest.approx(minimize_scalar(misfit, bounds=(-0.9, 0.99)).x, abs=1e-3)
    reference = generalised(fit.noise.correlation)
    assert_matches(fit, reference.params, reference.bse)


def test_errors_in_x_match_a_fit_in_which_every_true_x_is_a_parameter():
    x_sigma = np.where(np.arange(40) < 3, 1e-9, 0.15)
    seen = x + x_sigma * np.random.default_rng(1).standard_normal(40)
    readings = 4 * np.sin(1.3 * x + 0.5) + 0.1 * noise

    def residuals(p):
        return np.append((readings - p[0] * np.sin(p[1] * (seen + p[3:] * x_sigma) + p[2])) / 0.1, p[3:])

    fit = fitting.fit(seen, readings, "a*sin(w*x + p)", sigma=0.1, x_sigma=np.where(x_sigma > 1e-9, x_sigma, 0))

    shifts = np.linspace(-4, 4, 161)[:, None]
    nearest = np.argmin(((readings - 4 * np.sin(1.3 * (seen + shifts * x_sigma) + 0.5)) / 0.1) ** 2 + shifts**2, axis=0)
    start = np.append([4, 1.3, 0.5], shifts[nearest])
    reference = least_squares(residuals, start, "3-point", xtol=1e-14, ftol=1e-14, gtol=1e-14)
    errors = np.sqrt(np.diag(np.linalg.inv(reference.jac.T @ reference.jac)))
    assert_matches(fit, reference.x[:3], errors[:3], rtol=1e-5)
    assert fitting.chi_squared(fit)[0] == pytest.approx(2 * reference.cost)


def test_known_errors_give_chi_squared_and_a_rescale_when_the_scatter_disagrees():
    right, wrong = (fitting.fit(x, y, fitting.Polynomial(2), sigma=sigma) for sigma in (1, 0.2))
    reference = sm.OLS(y, design).fit()

    assert fitting.chi_squared(right) == pytest.approx((reference.ssr, chi2.sf(reference.ssr, 37)))
    assert not right.notes and "not rescaled" in right.error_meaning
    (note,) = wrong.notes
    assert_matches(
        fitting.fit(x, y, fitting.Polynomial(2), sigma=0.2, **note.remedy.options), reference.params, reference.bse
    )


def test_replicates_side_by_side_are_points_with_a_lack_of_fit_test():
    doses, table = x[:10], truth[:10, None] + noise.reshape(10, 4)
    table[2, 1] = np.nan
    long_x, long_y = np.repeat(doses, 4)[np.isfinite(table.ravel())], table[np.isfinite(table)]

    fit = fitting.fit(doses, table, fitting.Line())

    line, means = sm.OLS(long_y, sm.add_constant(long_x)).fit(), sm.OLS(long_y, long_x[:, None] == doses).fit()
    assert_matches(fit, line.params, line.bse)
    test = fitting.lack_of_fit(fit)
    assert (test.F, test.p) == pytest.approx(means.compare_f_test(line)[:2])
    assert fit.residuals.shape == (10, 4) and "row 3" in str(fit.notes[0])
    assert_allclose(fitting.replicates(fit.data).sd, np.nanstd(table, axis=1, ddof=1)[np.argsort(doses)])


@pytest.mark.parametrize(
    "options",
    [{"weights": "1/y"}, {"loss": "huber"}, {"loss": "poisson"}, {"correlation": "ar1"}, {"sigma": 9, "x_sigma": 0.01}],
    ids=str,
)
@pytest.mark.parametrize("model", [fitting.Peaks(), fitting.BSplines(20), fitting.Polynomial(), "Gaussian"], ids=repr)
def test_every_kind_of_method_takes_every_weighing(model, options):
    many = np.linspace(0, 10, 300)
    bell = 50 + 200 * np.exp(-((many - 4) ** 2) / 2)

    fit = fitting.fit(many, np.random.default_rng(0).poisson(bell), model, **options)

    low, high = fit.band(many, level=0.9999)
    assert np.mean((low < bell) & (bell < high)) > 0.9 and np.median(high - low) < 25


@pytest.mark.parametrize(
    ("data", "options", "says"),
    [
        ((x, y), {"x_sigma": 0.1}, "errors in y"),
        ((x, y), {"loss": "poisson", "sigma": 1}, "own errors"),
        ((x, y), {"loss": "huber", "correlation": "ar1"}, "leak"),
        ((x, y), {"loss": "huber", "solver": "gradient descent"}, "plain least squares"),
        ((x, y), {"loss": "cauchy"}, "no loss"),
        ((x, y), {"weights": "1/z"}, "no rule"),
        ((x, -y), {"loss": "poisson"}, "negative"),
        ((x - 1, y), {"weights": "1/x"}, "where x is 0"),
        ((x, x - 5), {"weights": "1/y^2"}, "clear of 0"),
    ],
)
def test_a_choice_that_cannot_be_honoured_is_refused(data, options, says):
    with pytest.raises(fitting.FittingError, match=says):
        fitting.fit(*data, fitting.Line(), **options)


def test_errors_in_x_suit_a_curve_that_is_vertical_at_a_point():
    rng, x = np.random.default_rng(0), np.linspace(0, 10, 10_000)
    y = 2 * x**0.25 + 0.02 * rng.standard_normal(len(x))

    fit = fitting.fit(x, y, "a*x^p", sigma=0.02, x_sigma=1e-4)

    assert fit.params == pytest.approx({"a": 2, "p": 0.25}, abs=0.003)


@pytest.mark.parametrize("loss", ["huber", "bisquare"])
def test_a_robust_fit_survives_an_outlier_that_drives_least_squares_out_of_range(loss):
    family = next(family for family in ORDINARY if family.name == "Tuning curve")
    _, case = cases(replace(family, sizes=family.sizes[:2]), 2, seed=9)
    rng, y, truth = np.random.default_rng(1), case.y.copy(), case.curve(case.truth)
    wild = rng.choice(len(y), 1)
    y[wild] += np.ptp(y) * rng.choice([-1, 1], 1) * 10 ** rng.uniform(-0.7, 1.3, 1)

    fit = fitting.fit(case.x, y, family.formula, loss=loss)

    assert np.std(fit.predict(case.x) - truth) < np.std(case.y - truth) / 2
