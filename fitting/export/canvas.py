"""Matplotlib, set up for print and kept to one thread at a time."""

from __future__ import annotations

import io
import textwrap
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MIME_TYPES = {"png": "image/png", "svg": "image/svg+xml", "pdf": "application/pdf"}
DOTS_PER_INCH = 600
_FONTS = ("Arial", "Liberation Sans", "DejaVu Sans", "Noto Sans CJK JP", "Microsoft YaHei", "Hiragino Sans")
"""Each character comes from the first of these that is installed and has it."""
_STYLE: dict[str, Any] = {
    "font.size": 8,
    "axes.labelsize": 9,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.limits": (-4, 6),
    "axes.formatter.use_mathtext": True,
    "mathtext.default": "regular",
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
    "svg.fonttype": "none",  # Text stays editable.
    "svg.hashsalt": "fitboard",  # With no date either, the same figure gives the same bytes.
}
_UNDATED: dict[str, dict[str, Any]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_LOCK = threading.Lock()


@contextmanager
def canvas(settings: dict[str, Any] | None = None, **options: Any) -> Iterator[Figure]:
    """A figure to draw and save inside the block. Matplotlib's settings and parsers are global, hence the lock."""
    with _LOCK:
        from matplotlib import font_manager, style
        from matplotlib.figure import Figure

        installed = font_manager.get_font_names()
        fonts = [*(name for name in _FONTS if name in installed), "sans-serif"]
        with style.context(["default", _STYLE, {"font.family": fonts}, settings or {}]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from", UserWarning)
            yield Figure(**options)


def saved(figure: Figure, form: str, dpi: int = DOTS_PER_INCH, **options: Any) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=form, dpi=dpi, metadata=_UNDATED[form], **options)
    return file.getvalue()


def as_label(words: str, width: int) -> dict[str, Any]:
    """Keywords for a Matplotlib text that shows these words as they are, in lines of at most `width` characters."""
    printable = "".join(letter if letter.isprintable() else " " for letter in words)
    return {"text": textwrap.fill(printable, width, max_lines=3, placeholder="…"), "parse_math": False}
