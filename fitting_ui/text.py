"""Users' words stay text: column names, file names and formulas are never read as markup."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import streamlit as st

from fitting.errors import FittingError
from fitting.formula.tokens import FormulaError

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit makes links, emoji and arrows after the escapes are gone. An invisible joiner breaks their patterns.
_REWRITTEN = re.compile(r"[:@](?=\S)|www(?=\.)|[-<>~](?=[-=>])", re.IGNORECASE)


def as_text(words: object) -> str:
    """For whatever Streamlit renders as Markdown: labels, captions and messages."""
    joined = _REWRITTEN.sub("\\g<0>\u2060", " ".join(str(words).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", joined)


def as_chart_text(words: object) -> str:
    """For Plotly's titles and legends, which it reads as HTML."""
    return html.escape(str(words), quote=False)


def show_error(error: FittingError) -> None:
    st.error(as_text(error.reason if isinstance(error, FormulaError) else error))
    if isinstance(error, FormulaError):
        st.code(error.pointer, language=None)


@contextmanager
def shown_errors() -> Iterator[None]:
    """Bad input ends this part of the page with its sentence, and the rest goes on."""
    try:
        yield
    except FittingError as error:
        show_error(error)


def p_value(p: float) -> str:
    return "p < 0.0001" if p < 1e-4 else "p > 0.99" if p > 0.99 else f"p = {p:.2g}"


def show_numbers(head: Sequence[str], rows: Iterable[Sequence[str | tuple[str, str]]], style: str = "") -> None:
    """A compact table that scrolls when it is long. A cell is text, or text with a remark in small print."""

    def cell(content: str | tuple[str, str]) -> str:
        words, remark = (content, "") if isinstance(content, str) else content
        return f"<td>{html.escape(words)}{f' <small>{html.escape(remark)}</small>' if remark else ''}</td>"

    titles = "".join(f"<th>{html.escape(title)}</th>" for title in head)
    body = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in rows)
    st.html(f'<div class="numbers {style}" tabindex="0"><table><tr>{titles}</tr>{body}</table></div>')
