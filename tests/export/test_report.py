import html
import re

import pytest

from fitting.export.methods_text import methods_text
from fitting.export.report import html_report
from tests.export import cases
from tests.export.cases import CASES, fitted


@pytest.mark.parametrize("case", CASES)
def test_the_report_holds_its_notes_and_refers_to_nothing_outside(case):
    analysis, table, fit = fitted(case)
    report = html_report(analysis, table, fit)

    assert {address[:5] for address in re.findall(r'(?:src|href)="([^"]*)', report)} == {"data:"}
    assert "<script" not in report and "<img src=x" not in report
    assert all(html.escape(text) in report for text in [analysis.title, *map(str, fit.notes)])


@pytest.mark.parametrize(
    ("case", "phrases"),
    [
        (cases.pendulum, ["orthogonal distance regression", "10 points; 1 left out", "not rescaled"]),
        (cases.doses, ["by least squares", "top fixed at 100", "n at least 0"]),
        (cases.logger, ["minutes since 2024-03-01 08:00", "AR(1)"]),
        (cases.triplicates, ["weighted least squares", "1/x²"]),
        (cases.hostile, ["Huber"]),
    ],
)
def test_the_methods_say_how_the_fit_was_made(case, phrases):
    analysis, _, fit = fitted(case)

    assert [phrase for phrase in phrases if phrase not in methods_text(analysis, fit)] == []
