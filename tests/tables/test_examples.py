import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fitting
from fitting.analysis import Analysis
from fitting.tables.examples import EXAMPLES

BY_TITLE = {example.title: example for example in EXAMPLES}
PEAKS = BY_TITLE["Many peaks"].recipe
CENTRES = np.array([value for name, value in PEAKS.values if name.startswith("centre")])


def opened(example):
    table = example.table()
    analysis = Analysis.of_example(example, table)
    return analysis, analysis.fit(table)


def fit_to_peaks(model):
    table = PEAKS.table()
    return fitting.fit(table["x"], table["y"], model)


def codes(fit):
    return {note.code for note in fit.notes}


@pytest.mark.parametrize("example", EXAMPLES, ids=BY_TITLE)
def test_every_example_says_that_it_is_generated_and_opens_well_fitted(example):
    analysis, fit = opened(example)
    assert "generated" in analysis.source.name
    assert fit.r_squared > 0.95


@pytest.mark.parametrize("title", ["Damped oscillation", "Noisy line", "Many peaks", "Dose and response"])
def test_examples_recover_their_true_values(title):
    analysis, fit = opened(BY_TITLE[title])
    truth = analysis.true_values(fit)
    for name, value in fit.params.items():
        assert value == pytest.approx(truth[name], abs=4 * fit.stderr[name])


def test_the_noisy_line_has_its_known_slope_and_intercept():
    x = np.linspace(-10, 10, 101)
    _, fit = opened(BY_TITLE["Noisy line"])
    assert_array_equal(fit.data.y, 5 * x + 10 + 5 * np.random.RandomState(1234).randn(101))
    assert fit.params == pytest.approx({"slope": 4.9868427765835426, "intercept": 10.188239290707264}, rel=1e-14)


def test_runges_function_swings():
    assert "runge" in codes(opened(BY_TITLE["Runge's function"])[1])


def test_a_line_fails_on_many_peaks():
    assert fit_to_peaks(fitting.Line()).r_squared < 0.1


def test_degree_ten_misses_the_peaks_and_swings_at_the_ends():
    fit = fit_to_peaks(fitting.Polynomial(10))
    assert np.median(fit.predict(CENTRES) / PEAKS.truth(CENTRES)) < 0.8
    assert fit.predict(np.linspace(0, 1)).min() < fit.data.y.min() - 0.4
    assert "runge" in codes(fit)


@pytest.mark.parametrize("model", [fitting.Peaks(), fitting.ExtremaSpline()], ids=repr)
def test_gaussians_and_the_extrema_spline_follow_the_peaks(model):
    fit = fit_to_peaks(model)
    assert_allclose(fit.predict(CENTRES), PEAKS.truth(CENTRES), atol=4 * PEAKS.noise_size)
    assert fit.r_squared > 0.9
