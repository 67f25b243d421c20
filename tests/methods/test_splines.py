import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import CubicSpline, PchipInterpolator, make_smoothing_spline

import fitting

SIGNALS = {
    "slow": lambda u: np.sin(6 * u),
    "fast": lambda u: np.sin(150 * u),
    "unevenly wiggly": lambda u: np.sqrt(u * (1 - u)) * np.sin(6.6 / (u + 0.15)),
}
u = np.linspace(0, 1, 400)
noise = np.random.default_rng(0).standard_normal(400)


@pytest.mark.parametrize(
    ("kind", "reference"),
    [
        ("natural", lambda x, y: CubicSpline(x, y, bc_type="natural")),
        ("not-a-knot", CubicSpline),
        ("monotone", PchipInterpolator),
    ],
)
def test_interpolating_splines_take_unsorted_and_repeated_points(kind, reference):
    fit = fitting.fit([3, 0, 4, 1, 2, 2], [1, 0, 5, 2, 4, 3], fitting.InterpolatingSpline(kind))

    assert_allclose(fit.predict(4 * u), reference(range(5), [0, 2, 3.5, 1, 5])(4 * u), atol=1e-13)
    assert "repeats_averaged" in {note.code for note in fit.notes}


@pytest.mark.parametrize("signal", SIGNALS.values(), ids=SIGNALS)
def test_the_smoothing_spline_is_as_close_to_the_truth_as_scipys(signal):
    # SciPy looks for its penalty between 0 and n, which suits an x that counts the points.
    x, y = 200 * u, signal(u) + 0.1 * noise

    found, reference = fitting.fit(x, y, fitting.SmoothingSpline()).predict(x), make_smoothing_spline(x, y)(x)

    assert np.std(found - signal(u)) < 1.1 * np.std(reference - signal(u))


def test_a_given_freedom_is_the_trace_of_the_hat_matrix_at_the_reported_penalty():
    x, y = 50 * u[::20] ** 2, noise[::20]

    fit = fitting.fit(x, y, fitting.SmoothingSpline(9))

    hat = make_smoothing_spline(x, np.eye(20), lam=fit.working.figures["penalty λ"])(x)
    assert (np.trace(hat), fit.dof) == pytest.approx((9, 11), abs=1e-3)
    assert_allclose(fit.predict(x), hat @ y, atol=1e-9)
    assert_allclose(fitting.diagnose(fit).leverage, np.diag(hat), atol=1e-9)


@pytest.mark.parametrize("repeats", [1, 2])
def test_the_smoothing_splines_band_holds_the_truth_at_most_places(repeats):
    rng, x = np.random.default_rng(0), np.repeat(u[::4], repeats)

    fits = [
        fitting.fit(x, np.sin(6 * x) + 0.1 * rng.standard_normal(len(x)), fitting.SmoothingSpline()) for _ in range(60)
    ]

    low, high = np.moveaxis([fit.band(u) for fit in fits], 1, 0)
    assert 0.93 < np.mean((low < np.sin(6 * u)) & (np.sin(6 * u) < high)) < 0.99


@pytest.mark.parametrize("signal", SIGNALS.values(), ids=SIGNALS)
@pytest.mark.parametrize(("scatter", "allowed"), [(0, 1e-2), (0, 1e-7), (0.01, 0.04), (0.01, 0.001)])
def test_a_compressed_spline_keeps_within_the_error_at_every_point(signal, scatter, allowed):
    fit = fitting.fit(u, signal(u) + scatter * noise, fitting.CompressedSpline(allowed))

    assert abs(fit.residuals).max() == fit.working.figures["largest error"] <= allowed


def test_a_compressed_spline_needs_no_more_knots_than_even_interpolation():
    y, knots = SIGNALS["unevenly wiggly"](u), np.linspace(0, 1, 90)
    error = abs(CubicSpline(knots, SIGNALS["unevenly wiggly"](knots))(u) - y).max()

    figures = fitting.fit(u, y, fitting.CompressedSpline(error)).working.figures

    assert figures["numbers kept"] < len(knots) and figures["numbers in the data"] == 800


def test_repeats_that_no_curve_can_serve_are_refused():
    with pytest.raises(fitting.FittingError, match=r"at x = 2 .* more than 0\.5"):
        fitting.fit([0, 1, 2, 2, 3], [0, 1, 2, 3, 4], fitting.CompressedSpline(0.4))
