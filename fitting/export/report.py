"""A report as one HTML file, which runs no script and asks for nothing outside itself."""

from __future__ import annotations

import base64
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from fitting.analysis import Analysis, reports
from fitting.analysis.cells import Rows, as_words, flattened
from fitting.errors import FittingError
from fitting.export import tables
from fitting.export.canvas import canvas, saved
from fitting.export.figure import figure_file
from fitting.export.methods_text import methods_text
from fitting.formula.printing import latex_name
from fitting.methods.base import Progress
from fitting.result import Fit
from fitting.tables.writer import to_csv

if TYPE_CHECKING:
    import pandas as pd

MOST_TYPESET, MOST_WRITTEN = 400, 4000
"""In characters: an equation that fits on a line, and one that is still worth reading."""
_PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{style}</style>
<h1>{title}</h1>
<p class="source">{source}</p>
{body}
</html>
"""


def html_report(analysis: Analysis, table: pd.DataFrame, fit: Fit, progress: Progress | None = None) -> str:
    figure = figure_file(analysis, table, fit, "svg", width=150)
    sections = {
        "Equation": _equation(fit),
        "Peaks": _table(reports.peak_rows(fit) if fit.peak_shape else [], "peaks"),
        "Parameters": _table([] if reports.is_spline(fit) else tables.parameter_rows(analysis, fit, progress)),
        "Derived values": _table(tables.derived_rows(analysis, fit), "derived"),
        "Statistics": _table(tables.statistic_rows(fit), "statistics"),
        "Notes": "".join(f'<p class="note">{escape(note.text)}</p>' for note in fit.notes),
        "Methods": f"<p>{escape(methods_text(analysis, fit))}</p>",
    }
    body = [_image(figure, "figure", "The data, the fitted curve and its residuals")]
    body += [f"<section><h2>{title}</h2>\n{content}</section>" for title, content in sections.items() if content]
    return _PAGE.format(
        title=escape(f"{fit.data.response} against {', '.join(fit.data.predictors)}"),
        source=escape(analysis.title),
        style=Path(__file__).with_suffix(".css").read_text(encoding="utf-8"),
        body="\n".join(body),
    )


def _equation(fit: Fit) -> str:
    """Typeset with the parameters' names, and as text with every digit."""
    shown = ""
    if len(fit.curve.names) < MOST_WRITTEN:
        with suppress(FittingError):
            text = fit.equation("text", numbers=True)
            shown = f"<pre>{escape(text)}</pre>" * (len(text) <= MOST_WRITTEN)
    latex = fit.equation("latex")
    if len(latex) > MOST_TYPESET and len(fit.parts) > 2:
        first = next(iter(fit.parts.values())).latex(fit.theta)
        latex = rf"{latex_name(fit.data.response)} = {first} + \dots"
    return _typeset(latex) + (shown or "<p>It is too long to write out. Export it as Python or C.</p>")


def _typeset(latex: str) -> str:
    """Nothing, where Matplotlib's subset of LaTeX falls short. It lacks the commands that escape \\, ^ and ~."""
    if len(latex) > MOST_TYPESET or r"\textbackslash" in latex or r"\textascii" in latex:
        return ""
    with (
        suppress(ValueError, RecursionError),
        canvas(settings={"svg.fonttype": "path", "mathtext.default": "normal"}) as it,
    ):
        it.text(0, 0, f"${latex}$".replace(r"\frac", r"\dfrac"), size=13, math_fontfamily="stix")
        return _image(saved(it, "svg", bbox_inches="tight", pad_inches=0.04), "equation", latex)
    return ""


def _table(rows: Rows, name: str = "parameters") -> str:
    """Rounded for reading, over a link to the same with every digit."""
    if not rows:
        return ""
    titles = [title for title in rows[0] if any(row[title] != "" for row in rows)]
    head = "".join(f"<th>{escape(title)}</th>" for title in titles)
    body = "".join(f"<tr>{''.join(f'<td>{escape(as_words(row[it]))}</td>' for it in titles)}</tr>\n" for row in rows)
    link = f'<a download="{name}.csv" href="{_inline(to_csv(flattened(rows)), "text/csv")}">Every digit, as CSV</a>'
    return f"<table><thead><tr>{head}</tr></thead>\n{body}</table>{link}"


def _image(svg: bytes, kind: str, description: str) -> str:
    return f'<img class="{kind}" alt="{escape(description)}" src="{_inline(svg, "image/svg+xml")}">'


def _inline(content: bytes, mime_type: str) -> str:
    return f"data:{mime_type};base64,{base64.b64encode(content).decode()}"
