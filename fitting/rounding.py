"""Numbers as a report would give them: the error to two digits, and the value to the same place."""

from __future__ import annotations

import math
from decimal import Context, Decimal

MOST_DIGITS = 15


def rounded(value: float, error: float) -> tuple[str, str]:
    """The value and its error as text. They share a power of ten, where they need one."""
    if not (math.isfinite(value) and math.isfinite(error) and error > 0):
        return f"{value:.6g}", "0" if error == 0 else "unknown"
    shown_error = Decimal(f"{error:.1e}")
    leading = max(Decimal(value).adjusted() if value else -400, shown_error.adjusted())
    if leading - shown_error.adjusted() + 2 > MOST_DIGITS:
        return f"{value:.{MOST_DIGITS}g}", f"{error:.1e}"
    shown_value = Decimal(value).quantize(shown_error, context=Context(prec=40))
    shown_value = shown_value or abs(shown_value)
    if -4 <= leading < 6:
        return f"{shown_value:f}", f"{shown_error:f}"
    return f"{shown_value.scaleb(-leading):f}e{leading}", f"{shown_error.scaleb(-leading):f}e{leading}"


def plus_minus(value: float, error: float) -> str:
    return " ± ".join(rounded(value, error))
