"""Numbers as people write them. The patterns match shapes, in which every digit is a 9 (see `grid`)."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fitting.tables.units import is_unit

CURRENCIES = "$€£¥₹"
_MINUS = "−–‒﹣－"
_GAP = " \u00a0\u202f\u2009"
_SIGN = f"[-+{_MINUS}]"
_NUMERAL = re.compile(
    rf"(?P<bracket>\()?(?P<sign>{_SIGN}?)(?:(?P<currency>[{CURRENCIES}])[{_GAP}]*(?P<late_sign>{_SIGN}?))?"
    rf"(?P<digits>[.,]?9(?:[.,'’{_GAP}]?9)*\.?)"
    rf"(?P<exponent>[eEdD]{_SIGN}?9+|(?<=9999)[-+]999$)?"  # Fortran drops the E of a three-digit exponent.
    rf"(?P<suffix>[{_GAP}]*(?P<unit>[^9()][^()]*)?(?(bracket)\)))"
)
_DIGITS = {
    mark: re.compile(rf"(?:9*|9{{1,3}}(?:[{other}'’{_GAP}]999)+|{lakhs})(?:[{mark}]9*)?")
    for mark, other, lakhs in ((".", ",", "99?(?:,99)+,999"), (",", ".", ""))
}
_INFINITY = re.compile(r"[-+]?inf(?:inity)?", re.IGNORECASE)


@dataclass(frozen=True)
class Numeral:
    """How a number is spelled."""

    marks: str = ""  # The decimal marks that it can have: none for 12, "." for 1.5, and both for 1,234.
    written: str = ""  # The points and commas in it.
    unit: str = ""
    suffix_length: int = 0
    plain: bool = True  # Whether `float` reads it, but for the decimal mark.
    footnoted: bool = False  # As in "12.5*".

    @property
    def ambiguous(self) -> bool:
        return len(self.marks) == 2


def numeral(shape: str) -> Numeral | None:
    """The spelling of a cell, or None if it is no number."""
    match = _NUMERAL.fullmatch(shape)
    if not match:
        return Numeral() if _INFINITY.fullmatch(shape) else None
    digits, unit = match["digits"], match["unit"] or ""
    footnoted = unit in ("*", "**", "†") or (unit == "#" and not digits.isdigit())  # "3#" is a label.
    unit = "" if footnoted else unit
    if (unit and (match["currency"] or not is_unit(unit))) or (match["sign"] and match["late_sign"]):
        return None
    unit = unit or match["currency"] or ""
    written = "".join(mark for mark in ".," if mark in digits)
    # Accounts put a loss in brackets, but "(1)" is a label.
    if match["bracket"] and (match["sign"] or match["late_sign"] or not (written or match["currency"])):
        return None
    marks = "".join(mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(digits))
    if match["exponent"]:  # Nobody groups thousands before an exponent.
        marks = "".join(mark for mark in marks if written in ("", mark))
    if not marks or (match["exponent"] and match["exponent"][0] in "+-" and written != "."):
        return None
    plain = re.fullmatch(r"-?9*[.,]?9*(?:[eE][-+]?9+)?", shape) is not None
    return Numeral(marks if written else "", written, unit, len(match["suffix"]), plain, footnoted)


def to_floats(cells: pa.Array, spellings: Sequence[Numeral | None], spelling_of: np.ndarray, mark: str) -> np.ndarray:
    """Read cells exactly as `float` would. `mark` settles the ambiguous ones, and a cell with no spelling is NaN."""
    recipes: dict[tuple[str, int, bool], list[int]] = {}
    for index, spelling in enumerate(spellings):
        if spelling:
            own = spelling.marks if len(spelling.marks) == 1 else mark
            plain = spelling.plain and spelling.written in ("", own)
            recipes.setdefault((own, spelling.suffix_length, plain), []).append(index)

    values = np.full(len(cells), np.nan)
    for (own, suffix_length, plain), indices in recipes.items():
        chosen = np.isin(spelling_of, indices)
        text = cells.filter(chosen)
        if suffix_length:
            text = pc.utf8_slice_codeunits(text, 0, -suffix_length)
        if not plain:
            for pattern, standard in (
                (f"[{_MINUS}(]", "-"),
                ("[dD]", "e"),
                (f"[^-0-9eE+{own}]", ""),
                (r"(\d)([-+])", r"\1e\2"),
            ):
                text = pc.replace_substring_regex(text, pattern, standard)
        if own == ",":
            text = pc.replace_substring(text, ",", ".")
        values[chosen] = text.cast(pa.float64()).to_numpy()
    return values
