import numpy as np
import pytest
from numpy.testing import assert_allclose

import fitting
from benchmarks.families import HARD, ORDINARY, cases

x = np.linspace(0, 20, 101)
noise = np.random.default_rng(0).standard_normal(101)


def codes(fit):
    return {note.code for note in fit.notes}


@pytest.mark.parametrize("family", ORDINARY + HARD, ids=lambda family: family.name)
def test_the_minimum_is_reached_with_no_start(family):
    for case in cases(family, 2 if family in ORDINARY else 1, seed=0):
        assert case.solved_by(fitting.fit(case.x, case.y, family.formula).params)


def test_several_predictors_need_no_start():
    rng = np.random.default_rng(0)
    substrate, inhibitor = rng.uniform(0, 5e-6, 80), rng.choice([0, 1e3, 5e3, 2e4], 80)

    fit = fitting.fit(
        {"S": substrate, "I": inhibitor},
        3e8 * substrate / (4e-7 * (1 + inhibitor / 2e3) + substrate),
        "V*S/(Km*(1 + I/Ki) + S)",
    )

    assert fit.params == pytest.approx({"V": 3e8, "Km": 4e-7, "Ki": 2e3})


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
@pytest.mark.parametrize("bounds", [(0, None), (-1e12, 1e12), (0, 1e12)])
def test_idle_bounds_change_nothing(unit, bounds):
    y = 5 * np.exp(-x / 2) + 1 + 0.05 * noise

    bounded = fitting.fit(x * unit, y, "a*exp(-x/tau) + c", bounds={"tau": bounds, "a": bounds})

    assert bounded.params["tau"] / unit == pytest.approx(fitting.fit(x, y, "a*exp(-x/tau) + c").params["tau"])


def test_bounds_choose_between_minima():
    y = 3 * np.exp(-((x - 5) ** 2)) + np.exp(-((x - 14) ** 2))

    assert fitting.fit(x, y, "a*exp(-(x - m)^2)").params["m"] == pytest.approx(5)
    assert fitting.fit(x, y, "a*exp(-(x - m)^2)", bounds={"m": (10, 20)}).params["m"] == pytest.approx(14)


def test_a_start_is_a_hint_unless_the_search_is_off():
    y = 3 * np.exp(-((x - 5) ** 2)) + np.exp(-((x - 14) ** 2))

    hinted, kept = (fitting.fit(x, y, "a*exp(-(x - m)^2)", start={"m": 13}, search=on) for on in (True, False))

    assert hinted.params["m"] == pytest.approx(5) and "better_minimum" in codes(hinted)
    assert kept.params["m"] == pytest.approx(14) and "better_minimum" not in codes(kept)


def test_a_start_wins_ties_and_like_terms_are_otherwise_in_order():
    formula, y = "a*exp(-x/s) + b*exp(-x/t)", 3 * np.exp(-x / 8) + np.exp(-x)

    assert fitting.fit(x, y, formula).params == pytest.approx({"a": 1, "s": 1, "b": 3, "t": 8})
    assert fitting.fit(x, y, formula, start={"s": 5, "t": 2}).params == pytest.approx({"a": 3, "s": 8, "b": 1, "t": 1})


@pytest.mark.parametrize(
    ("formula", "y", "expected"),
    [
        ("a*sin(w*x + p)", -2 * np.sin(-5.3 * x + 9), {"a": 2, "w": 5.3, "p": 2 * np.pi - 9}),
        ("a*cos(2*pi*x/T + p*pi/180)", -np.cos(x + 1), {"a": 1, "T": 2 * np.pi, "p": np.degrees(1) - 180}),
        ("a*sin(w*x)", np.sin((2 + 10 * np.pi) * x), {"a": 1, "w": 2}),
        ("a*exp(-(x - m)^2/(2*s^2))", -np.exp(-((x - 4) ** 2) / 2), {"a": -1, "m": 4, "s": 1}),
        ("a*tanh((x - m)/w)", np.tanh(4 - x), {"a": -1, "m": 4, "w": 1}),
        ("lo + (hi - lo)/(1 + (x/m)^h)", 1 + 4 * x**2 / (9 + x**2), {"lo": 1, "hi": 5, "m": 3, "h": -2}),
    ],
)
def test_of_equal_minima_the_expected_one_is_returned(formula, y, expected):
    assert fitting.fit(x, y, formula).params == pytest.approx(expected)


def test_a_rival_minimum_is_noted_and_its_remedy_shows_it():
    y = np.exp(-((x - 5) ** 2)) + 0.999 * np.exp(-((x - 14) ** 2))

    fit = fitting.fit(x, y, "a*exp(-(x - m)^2)")

    (note,) = (note for note in fit.notes if note.code == "rival_minimum")
    assert fitting.fit(x, y, "a*exp(-(x - m)^2)", **note.remedy.options).params["m"] == pytest.approx(14)


@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        ("a*sin(w*x + p)", {"a": 1, "w": 3e5, "p": 1}),
        ("a*exp(-((x - m)/w)^2) + b*x", {"a": 3, "m": 0.31, "w": 3e-5, "b": 2}),
    ],
)
def test_thinning_large_data_hides_no_fast_wave_and_no_needle(formula, truth):
    from fitting.formula.parser import parse
    from fitting.formula.program import evaluate

    many = np.linspace(0, 1, 300_000)
    curve = evaluate(parse(formula).tree, {"x": many, **truth})

    fit = fitting.fit(many, curve + 0.1 * np.random.default_rng(0).standard_normal(len(many)), formula)

    assert_allclose(fit.predict(many), curve, atol=0.15)


def test_a_formula_that_no_parameters_define_names_the_row():
    with pytest.raises(fitting.FittingError, match=r"x = 0 \(row 1\)"):
        fitting.fit(x, noise, "a*exp(b/x)*ln(x)")


def test_an_amplitude_beyond_a_float_is_not_passed_off_as_a_fit():
    with pytest.raises(fitting.FittingError, match=r"write \(x - 100000\) for x"):
        fitting.fit(x + 1e5, 5 * np.exp(-x / 2) + 0.01 * noise, "a*exp(-x/tau)")


def test_an_exponent_with_its_own_origin_is_never_refused():
    fit = fitting.fit(x + 1e5, np.tanh(x - 10) + 0.1 * np.sin(7 * x), "a/(1 + exp(-(x - m)/w)) + c")

    assert fit.params["m"] == pytest.approx(1e5 + 10, abs=0.1)
