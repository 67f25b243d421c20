import numpy as np
import pytest

import fitting

x = np.linspace(0, 10, 80)
noise = np.random.default_rng(0).standard_normal(80)


def test_the_true_model_leads_and_results_arrive_one_by_one():
    updates = []

    ranking = fitting.rank(x, 4 * np.exp(-x / 3) * np.cos(5 * x + 1) + 2 + 0.05 * noise, on_result=updates.append)

    assert ranking[0].name == "Ring-down"
    assert ranking.rows[0].verdict == "Only noise left"
    assert [update.remaining for update in updates] == list(range(len(updates)))[::-1]
    assert "undefined" in ranking.failures["Logarithm"]
    assert {row.verdict for row in ranking.rows if row.fit.name == "Straight line"} == {"Pattern left"}


def test_the_simpler_of_two_that_cannot_be_told_apart_leads_and_a_note_says_so():
    curvature = x**2 - np.polyval(np.polyfit(x, x**2, 1), x)
    clean = noise - np.polyval(np.polyfit(x, noise, 2), x)
    # This much curvature lowers the sum of squares by 5%, which is a lead of about 2 in AICc.
    y = x + clean + curvature * np.sqrt(0.05 * (clean @ clean) / (curvature @ curvature))

    ranking = fitting.rank(x, y, [fitting.Polynomial(2), fitting.Line()])

    assert [fit.name for fit in ranking] == ["Straight line", "Polynomial of degree 2"]
    assert ranking[1].aicc < ranking[0].aicc
    assert [note.code for note in ranking.notes] == ["indistinct"]


def test_a_much_fuller_best_does_not_let_a_clearly_worse_model_lead():
    clean = noise - np.polynomial.Polynomial.fit(x, noise, 20)(x)
    wiggle = np.polynomial.Polynomial.fit(x, noise, 20)(x) - np.polynomial.Polynomial.fit(x, noise, 1)(x)
    offset = 1 - x * x.sum() / (x @ x)
    # The wiggle is 60% of what a line leaves, and the offset adds 30% to that without an intercept.
    left = clean + wiggle * np.sqrt(1.5 * (clean @ clean) / (wiggle @ wiggle))
    y = x + left + offset * np.sqrt(0.3 * (left @ left) / (offset @ offset))

    ranking = fitting.rank(x, y, ["a*x", fitting.Line(), fitting.Polynomial(20)])

    aicc = {fit.name: fit.aicc for fit in ranking}
    assert aicc["Polynomial of degree 20"] < aicc["Straight line"] < aicc["a*x"] - 10
    assert ranking[0].name == "Straight line"


@pytest.mark.parametrize(("model", "y"), [("a/(x - b)", 1 / (x - 4.01)), ("a*exp(x/9 + b)", np.exp(x / 9))])
def test_an_unsound_fit_does_not_lead(model, y):
    ranking = fitting.rank(x, y + 1e-3 * noise, [model, fitting.Line()])

    assert [fit.name for fit in ranking] == ["Straight line", model]


def test_a_spline_through_the_points_is_a_failure_with_a_reason():
    ranking = fitting.rank(x, x + noise, [fitting.ExtremaSpline(), fitting.Line()])

    assert len(ranking) == 1 and "no residuals" in "".join(ranking.failures.values())
