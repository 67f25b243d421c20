"""Lists as people type or paste them."""

from __future__ import annotations

import math
import re

import numpy as np

from fitting.arrays import Array, Indices
from fitting.columns import Clock
from fitting.errors import FittingError

MOST_NUMBERS = 10_000
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?")


def numbers(text: str, clock: Clock | None = None) -> Array:
    """Numbers between spaces, line ends, semicolons or commas. With a clock, ISO dates too."""
    if clock:
        text = _DATE.sub(lambda date: repr(float(clock.elapsed([date[0]])[0])), text)
    words = [word for word in re.split(r",?\s+|;|,$", text.replace("−", "-")) if word]
    if commas := [word for word in words if "," in word]:
        if all(map(_THOUSANDS.fullmatch, commas)) or (len(words) == 1 and re.fullmatch(r"[^,.]*,[^,.]*", words[0])):
            raise FittingError(
                f'"{commas[0][:40]}" can be read in more than one way. Write decimals with a point, leave out '
                "thousands separators, and put a space between numbers."
            )
        decimal = "." not in text and all(word.count(",") == 1 for word in commas)
        words = [part for word in words for part in word.replace(",", "." if decimal else " ").split()]
    if len(words) > MOST_NUMBERS:
        raise FittingError(f"There are {len(words):,} numbers, and the limit is {MOST_NUMBERS:,}. Paste fewer.")
    return np.array([_number(word) for word in words], float)


def _number(word: str) -> float:
    try:
        if math.isfinite(value := float(word)):
            return value
    except ValueError:
        pass
    raise FittingError(f'"{word[:40]}" is not a number. Correct or remove it.')


def row_numbers(text: str, count: int) -> Indices:
    """From "3, 7-9", among `count` rows."""
    chosen = np.zeros(count + 1, bool)
    for word in re.sub(r"\s*[-–]\s*", "-", text).replace(",", " ").replace(";", " ").split():
        match = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", word)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= count:
            raise FittingError(f'"{word[:40]}" names no rows. Give numbers from 1 to {count:,}, as in 3, 7-9.')
        chosen[int(match[1]) : int(match[2] or match[1]) + 1] = True
    return np.flatnonzero(chosen)


def row_list(rows: Indices) -> str:
    """The text that `row_numbers` reads back."""
    firsts, lasts = rows[np.diff(rows, prepend=-1) > 1], rows[np.diff(rows, append=np.inf) > 1]
    return ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in zip(firsts, lasts))
