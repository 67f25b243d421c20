import numpy as np
import pytest
from scipy.optimize import curve_fit

import fitting
from benchmarks.spectra import PROFILES, spectrum

x = np.linspace(0, 20, 600)
noise = np.random.default_rng(0).standard_normal(600)


def peaks(*rows, shape="gaussian"):
    return sum(height * PROFILES[shape]((x - centre) / width) for height, centre, width in rows)


def centres(fit):
    return [peak.centre.value for peak in fitting.peak_table(fit)]


@pytest.mark.parametrize("shape", PROFILES)
@pytest.mark.parametrize("count", [1, 3, 6, 10])
def test_the_count_and_the_centres_are_found(shape, count):
    case = spectrum(shape, count, np.random.default_rng(count), points=800)

    assert case.found_by(fitting.fit(case.x, case.y, fitting.Peaks(shape, baseline=1)))


def test_a_shoulder_with_no_maximum_of_its_own_is_found():
    y = peaks((100, 9, 2), (30, 10.6, 1.6))
    assert (np.diff(np.sign(np.diff(y[200:400]))) != 0).sum() == 1

    assert centres(fitting.fit(x, y + 0.5 * noise, fitting.Peaks())) == pytest.approx([9, 10.6], abs=0.05)


@pytest.mark.parametrize("true_shape", ["lorentzian", "emg"])
def test_a_wrong_shape_is_not_patched_with_more_peaks(true_shape):
    y = peaks((1000, 6, 1), (400, 13, 1.5), shape=true_shape) + noise

    assert centres(fitting.fit(x, y, fitting.Peaks(baseline=1))) == pytest.approx([6, 13], abs=0.2)


def test_a_small_peak_is_found_beside_a_huge_one_in_counting_noise():
    counts = np.random.default_rng(0).poisson(20 + peaks((60_000, 6, 0.6), (300, 15, 0.6)))

    assert centres(fitting.fit(x, counts, fitting.Peaks())) == pytest.approx([6, 15], abs=0.02)


def test_pure_noise_has_no_peaks():
    with pytest.raises(fitting.FittingError, match="No peak stands out"):
        fitting.fit(x, noise, fitting.Peaks())


def test_peaks_and_dips_can_be_mixed():
    fit = fitting.fit(x, peaks((30, 5, 1), (-50, 12, 2)) + noise, fitting.Peaks(direction="both"))

    assert [fit.params["height1"], fit.params["height2"]] == pytest.approx([30, -50], rel=0.05)


def test_given_places_add_and_remove_peaks():
    y = peaks((100, 4, 1), (50, 10, 1), (4, 16, 1)) + noise

    assert centres(fitting.fit(x, y, fitting.Peaks(at=(16.3, 9.8)))) == pytest.approx([10, 16], abs=0.3)


def test_tied_widths_match_a_fit_with_one_width():
    y = peaks((100, 9, 2), (60, 11.5, 2)) + noise

    fit = fitting.fit(x, y, fitting.Peaks(), ties={"fwhm2": "fwhm1"})

    def model(_, h1, c1, width, h2, c2, base):
        return peaks((h1, c1, width), (h2, c2, width)) + base

    found, covariance = curve_fit(model, x, y, [100, 9, 2, 60, 11.5, 0])
    assert fit.params["fwhm1"] == fit.params["fwhm2"] == pytest.approx(found[2])
    assert fit.stderr["fwhm2"] == pytest.approx(np.sqrt(covariance[2, 2]), rel=1e-4)


@pytest.mark.parametrize("shape", PROFILES)
def test_the_table_gives_what_is_measured_on_each_drawn_peak(shape):
    fit = fitting.fit(x, peaks((100, 6, 1), (50, 13, 2), shape=shape) + 0.3 * noise, fitting.Peaks(shape))
    wide = 10 + np.sinh(np.linspace(-14, 14, 400_001))

    table, drawn = fitting.peak_table(fit), fit.components(wide)

    for peak, y in zip(table, drawn.values()):
        measured = wide[y.argmax()], y.max(), np.ptp(wide[y > y.max() / 2]), np.trapezoid(y, wide)
        assert [each.value for each in (peak.centre, peak.height, peak.fwhm, peak.area)] == pytest.approx(
            measured, rel=1e-3
        )
    share = fitting.derive(fit, f"({fit.derived['area1']})/({fit.derived['area1']} + {fit.derived['area2']})")
    assert (table[0].share.value, table[0].share.stderr) == pytest.approx((share.value, share.stderr), rel=1e-3)
