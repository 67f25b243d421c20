import numpy as np
import pytest
from scipy.optimize import brentq

import fitting
from fitting.formula.binding import bind
from fitting.formula.parser import parse
from fitting.formula.program import evaluate
from fitting.methods.library import ENTRIES

x = np.linspace(0.05, 10, 200)
TYPICAL = {
    "c": 0.7, "k": 0.9, "x0": 4.3, "centre": 4.3, "delay": 1.5, "tau1": 0.3, "tau2": 1.6, "tau3": 7, "zeta": 0.3,
    "k1": 0.1, "k2": 4, "ka": 3, "ke": 0.4, "f1": 0.5, "f2": 1.3, "eta": 0.4, "top": 5, "x1": 3, "x2": 7, "b1": 3,
    "b3": 4, "p0": 14, "Ea": 20, "logec50": 5, "d": 0.2, "ki": 6, "s": 0.6, "phi": 1, "bottom": 0.5,
}  # fmt: skip
SPECIAL = {"Hyperbola": {"x0": -1}, "Inverse square": {"x0": -1}, "BET isotherm": {"c": 50}}


def typical(entry):
    values = {name: TYPICAL.get(name, 1.3 + k / 4) for k, name in enumerate(entry.meanings)}
    return values | SPECIAL.get(entry.name, {})


def curve(entry, at=x):
    return evaluate(parse(entry.formula).tree, {"x": at, **typical(entry)})


def exact_fit(name):
    entry = ENTRIES[name]
    return fitting.fit(x, curve(entry), name, start=typical(entry), search=False)


def test_there_are_at_least_fifty_models_and_no_name_is_used_twice():
    names = [name.lower() for entry in ENTRIES.values() for name in entry.names]

    assert len(ENTRIES) >= 50 and len(set(names)) == len(names)


@pytest.mark.parametrize("entry", ENTRIES.values(), ids=lambda entry: entry.name)
def test_every_model_explains_its_parameters_and_recovers_its_own_curve(entry):
    fit = fitting.fit(x, curve(entry), entry.name)

    assert set(entry.meanings) == set(bind(entry.formula).parameters)
    assert abs(fit.residuals).max() < 1e-6 * np.ptp(curve(entry))
    assert all(np.isfinite(fitting.derive(fit, label).value) for label in entry.derived)


@pytest.mark.parametrize("entry", [e for e in ENTRIES.values() if "area" in e.derived], ids=lambda entry: entry.name)
def test_named_areas_are_the_curves_areas(entry):
    from scipy.integrate import quad

    base, start = (typical(entry)["c"], -np.inf) if "centre" in entry.meanings else (0, 0)
    area = sum(quad(lambda t: curve(entry, t) - base, *limits)[0] for limits in ((start, 4), (4, np.inf)))

    assert fitting.derive(exact_fit(entry.name), "area").value == pytest.approx(area)


@pytest.mark.parametrize(
    ("name", "label", "share"),
    [
        ("Exponential decay", "half-life", 0.5),
        ("Stretched exponential", "half-life", 0.5),
        ("Second-order decay", "half-life", 0.5),
        ("Weibull", "median", 0.5),
        ("Five-parameter logistic", "EC50", 0.5),
        ("Four-parameter logistic", "EC90", 0.9),
        ("Hill", "EC90", 0.9),
    ],
)
def test_named_places_are_where_the_curve_has_gone_that_share_of_its_way(name, label, share):
    first, last = curve(ENTRIES[name], np.array([0, 1e12]))

    place = brentq(lambda t: curve(ENTRIES[name], t) - first - share * (last - first), 0, 1e3)

    assert fitting.derive(exact_fit(name), label).value == pytest.approx(place)


def test_the_library_is_searchable_by_name_alias_field_and_quantity():
    def found(words):
        return {entry.name for entries in fitting.models(words).values() for entry in entries}

    assert "Four-parameter logistic" in found("ic50") & found("4pl") & found("sigmoid")
    assert "Ring-down" in found("quality factor")
    assert fitting.Model("4PL") == fitting.Model("four parameter logistic")


def test_a_decay_on_timestamps_is_measured_from_its_first_point():
    fit = fitting.fit(1.7e9 + x, 3 * np.exp(-(x - x[0]) / 2) + 1, "Exponential decay")

    assert fit.params == pytest.approx({"a": 3, "tau": 2, "c": 1}, rel=1e-6)
    assert "moved_origin" in {note.code for note in fit.notes}
