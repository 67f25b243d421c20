from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fitting import FittingError
from fitting.tables.synthetic import Recipe

FLAT = Recipe("level + 0*x", (("level", 400.0),), count=40_000)


def test_without_noise_the_data_are_the_formula():
    table = Recipe("a*sin(k*x) + b", (("a", 2.0), ("k", 3.0)), noise_size=0.0).table()
    assert_allclose(table["y"], 2 * np.sin(3 * np.linspace(0, 10, 100)) + 1, atol=1e-14)


def test_the_stream_of_random_numbers_is_that_of_random_state():
    random = np.random.RandomState(7)
    x = np.sort(random.uniform(0, 10, 100))
    table = Recipe("2*x", spacing="random", seed=7).table()
    assert_array_equal(table, np.column_stack([x, 2 * x + 0.1 * random.randn(100)]))


def test_logarithmic_spacing_has_a_constant_ratio():
    assert_allclose(Recipe(low=0.01, high=100.0, count=5, spacing="logarithmic").table()["x"], [0.01, 0.1, 1, 10, 100])


@pytest.mark.parametrize(
    ("noise", "deviation"), [("gaussian", 0.1), ("uniform", 0.1), ("proportional", 40), ("poisson", 20)]
)
def test_noise_has_the_stated_standard_deviation_and_no_bias(noise, deviation):
    y = replace(FLAT, noise=noise).table()["y"]
    assert y.std() == pytest.approx(deviation, rel=0.02)
    assert y.mean() == pytest.approx(400, abs=4 * deviation / 200)


def test_outliers_move_their_share_of_points_far_and_leave_the_rest():
    moved = abs(replace(FLAT, outliers=0.05).table()["y"] - FLAT.table()["y"])
    assert np.count_nonzero(moved) == 2000
    assert moved[moved > 0].min() > 4.5 * FLAT.noise_size


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"count": 1}, "Choose from 2"),
        ({"count": 10**9}, "5,000,000"),
        ({"low": 10.0}, "lower first"),
        ({"spacing": "logarithmic"}, "above 0"),
        ({"noise": "pink"}, "no noise"),
        ({"noise_size": -1.0}, "0 or more"),
        ({"outliers": 2.0}, "0 to 1"),
        ({"seed": -1}, "seed"),
        ({"formula": "ln(x)"}, "undefined at x = 0"),
        ({"formula": "sin(x)", "noise": "poisson"}, "Counts"),
    ],
)
def test_a_bad_recipe_is_refused_with_its_cause(change, words):
    with pytest.raises(FittingError, match=words):
        Recipe(**change).table()
