"""The guesses that a reader makes, each of which a person can make instead."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral

from fitting.errors import FittingError

SPACES = " "  # As a separator, it stands for any run of white space.
SEPARATORS = ("\t", ";", "|", ",", SPACES)  # Those that are least often part of a cell come first.
DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("dmy", "mdy", "ymd")


@dataclass(frozen=True)
class Options:
    """The keywords of `read_table`. None leaves the choice to the reader."""

    sheet: str | None = None
    first_row: int | None = None
    last_row: int | None = None
    names_row: int | None = None
    separator: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        for what, row, least in (
            ("first", self.first_row, 1),
            ("last", self.last_row, 1),
            ("names", self.names_row, 0),
        ):
            if row is not None and not (isinstance(row, Integral) and least <= row < 2**31):
                raise FittingError(f"The {what} row is {row!r}. Give a row number, {least} or more.")
        if self.first_row and self.last_row and self.first_row > self.last_row:
            raise FittingError(f"The first row ({self.first_row}) is below the last ({self.last_row}). Swap them.")
        if self.names_row and self.names_row >= (self.first_row or self.last_row or 2**31):
            raise FittingError(f"The names row ({self.names_row}) is not above the data. Choose an earlier row.")
        separator = self.separator
        if separator is not None and (
            not isinstance(separator, str) or len(separator) != 1 or separator.isalnum() or separator in '"\r\n'
        ):
            raise FittingError(f"The separator is {separator!r}. Give one character, such as a comma or a tab.")
        if self.decimal not in (None, *DECIMAL_MARKS):
            raise FittingError(f'The decimal mark is {self.decimal!r}. Choose "." or ",".')
        if self.date_order not in (None, *DATE_ORDERS):
            raise FittingError(f'The date order is {self.date_order!r}. Choose "dmy", "mdy" or "ymd".')
