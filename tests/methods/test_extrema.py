import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import CubicSpline
from scipy.signal import argrelextrema

import fitting

x = np.linspace(0, 12, 600)
wave = np.sin(x**1.5) * np.exp(-x / 9)
turns = np.sort(np.concatenate([argrelextrema(wave, side)[0] for side in (np.greater, np.less)]))


@pytest.mark.parametrize("equations", ["jacobi", "direct"])
def test_it_is_the_natural_spline_through_the_turns_and_the_ends(equations):
    knots = [0, *turns, -1]

    fit = fitting.fit(x, wave, fitting.ExtremaSpline(equations=equations))

    reference = CubicSpline(x[knots], wave[knots], bc_type="natural")
    assert_allclose(fit.predict(x), reference(x), rtol=0, atol=1e-12)
    assert_allclose(fit.derivative(x, 2), reference(x, 2), rtol=0, atol=1e-10)
    assert fit.integral(1, 11).how == "closed form"


def test_jacobi_agrees_with_elimination_on_very_uneven_knots():
    rng = np.random.default_rng(0)
    uneven, y = np.cumsum(10 ** rng.uniform(-4, 1, 300)), rng.standard_normal(300)

    iterated, direct = (fitting.fit(uneven, y, fitting.ExtremaSpline(0, way)) for way in ("jacobi", "direct"))

    assert_allclose(iterated.predict(uneven), direct.predict(uneven), rtol=1e-10, atol=1e-10)
    residuals = iterated.working.history["Jacobi residual"]
    assert (residuals[1:40] <= residuals[:39] / 2 * (1 + 1e-3)).all()


def test_noise_makes_no_knots():
    noisy = wave + 0.03 * np.random.default_rng(0).standard_normal(len(x))

    assert len(fitting.fit(x, noisy, fitting.ExtremaSpline()).params) == len(turns) + 2


def test_the_smallest_wiggle_of_noise_free_data_is_a_knot():
    y = np.exp(-x) * np.sin(3 * x)

    assert len(fitting.fit(x, y, fitting.ExtremaSpline()).params) == 12 + 2


def test_overshoot_is_noted_only_where_it_occurs():
    def codes(x, y):
        return {note.code for note in fitting.fit(x, y, fitting.ExtremaSpline(0)).notes}

    assert "overshoot" in codes([0, 1, 1.1, 5], [0, 1, 0, 1])
    assert "overshoot" not in codes([0, 1, 2], [0, 1, 0])


def test_it_invents_no_errors_and_ignores_no_option():
    assert np.isnan(list(fitting.fit(x, wave, fitting.ExtremaSpline()).stderr.values())).all()
    with pytest.raises(fitting.FittingError, match="cannot use sigma"):
        fitting.fit(x, wave, fitting.ExtremaSpline(), sigma=0.1)
