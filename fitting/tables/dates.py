"""Dates, times of day and durations. The patterns match shapes, in which every digit is a 9 (see `grid`)."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# English and German, by their first three letters.
_MONTHS = {
    name: number
    for number, names in enumerate(
        ("jan", "feb", "mar mär mrz", "apr", "may mai", "jun", "jul", "aug", "sep", "oct okt", "nov", "dec dez"), 1
    )
    for name in names.split()
}
_MONTH = rf"(?P<month>(?:{'|'.join(_MONTHS)})(?:r?uary?|ch|z|il|[eiy]|ust|t|t?ember|ober)?)\.?"
_DAY = r"(?P<day>99?)(?:st|nd|rd|th|\.)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?"
_SECONDS = r"(?P<second>99?)(?:[.,:](?P<fraction>9{1,15})9*)?"
_HALF = r"(?:\s?(?P<half>[ap])\.?m\.?)"
_CLOCK = rf"(?P<hour>99?)[:.-](?P<minute>99?)(?:[:.-]{_SECONDS})?{_HALF}?"
_ZONE = r"(?: ?(?:z|utc|gmt|[a-z]{1,2}[sde]t))?(?: ?(?P<zone_sign>[-+])(?P<zone_hour>99)(?::?(?P<zone_minute>99))?)?"
_TIME = rf"(?:(?:[t_:-]|,? +(?:- )?){_CLOCK}{_ZONE})?"
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<year>9999)(?P<mark>[-/.])(?P<month>99?)(?P=mark)(?P<day>99?){_TIME}",
        rf"{_WEEKDAY}(?P<first>99?)(?P<mark>[-/.]) ?(?P<middle>99?)(?P=mark) ?(?P<last>9999|99){_TIME}",
        rf"{_WEEKDAY}{_DAY}[-/ ]?{_MONTH}(?:[-/ ]|, )?(?P<year>9999|99){_TIME}",
        rf"{_WEEKDAY}{_MONTH}[-/ ]+{_DAY},?[-/ ](?P<year>9999|99){_TIME}",
        rf"(?P<year>9999)[-/ ]{_MONTH}[-/ ]{_DAY}{_TIME}",
        rf"{_WEEKDAY}{_MONTH} +{_DAY} {_CLOCK}{_ZONE} (?P<year>9999)",
        rf"(?P<year>9999)(?P<month>99)(?P<day>99)t(?P<hour>99)(?P<minute>99)(?P<second>99)?{_ZONE}",
        rf"(?P<year>9999)(?P<month>99)(?P<day>99)[t ](?=99:){_CLOCK}{_ZONE}",
        rf"(?P<year>9999)年(?P<month>99?)月(?P<day>99?)日{_TIME}",
        r"(?P<year>9999)-(?P<month>99)",
        rf"{_MONTH}[- ](?P<year>9999)",
    )
]
_DURATIONS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<minus>-)?(?:(?P<days>9{{1,6}})(?: days?,? |d ?|[.-]))?"
        rf"(?P<hour>9{{1,6}}):(?P<minute>99?):{_SECONDS}{_HALF}?",
        r"(?P<minus>-)?(?P<minute>9{1,6}):(?P<second>99)[.,](?P<fraction>9{1,15})",
        rf"(?P<minus>-)?(?P<hour>9{{1,6}}):(?P<minute>99){_HALF}?",
        r"(?P<hour>9{1,6}) ?h ?(?P<minute>99?) ?m(?:in)?(?: ?(?P<second>99?) ?s)?",
        r"(?P<minute>9{1,6}) ?m(?:in)? ?(?P<second>99?) ?s",
    )
]


def match_date(shape: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(shape) for pattern in _DATES)), None)


def match_duration(shape: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(shape) for pattern in _DURATIONS)), None)


class Fields:
    """The parts of cells that share a shape, and so have each part in the same place."""

    def __init__(self, cells: pa.Array, match: re.Match[str]) -> None:
        self.cells, self.match = cells, match

    def shape(self, part: str) -> str:
        return (self.match.groupdict().get(part) or "").lower()

    def number(self, part: str, default: int = 0) -> np.ndarray:
        shape = self.shape(part)
        if not shape.isdigit():
            return np.full(len(self.cells), _MONTHS.get(shape[:3], default), dtype=np.int64)
        return pc.utf8_slice_codeunits(self.cells, *self.match.span(part)).cast(pa.int64()).to_numpy()

    def clock(self) -> tuple[np.ndarray, np.ndarray]:
        """Whole seconds since midnight, and whether the minutes and seconds are below 60."""
        hour, minute, second = (self.number(part) for part in ("hour", "minute", "second"))
        if self.shape("half"):
            hour = np.where(hour > 12, hour, hour % 12 + 12 * (self.shape("half") == "p"))
        return 3600 * hour + 60 * minute + second, ((minute < 60) | (not self.shape("hour"))) & (second <= 60)


def fields_by_shape(
    cells: pa.Array, matches: Sequence[re.Match[str] | None], match_of: np.ndarray
) -> Iterator[tuple[np.ndarray, Fields]]:
    """For each shape that matched, which cells have it, and their parts."""
    for index, match in enumerate(matches):
        if match:
            chosen = match_of == index
            yield chosen, Fields(cells.filter(chosen), match)


def to_seconds(fields: Fields) -> np.ndarray:
    whole, valid = fields.clock()
    # One division of exact integers rounds as float("12.345") does, where a sum would round twice.
    scale = 10.0 ** len(fields.shape("fraction"))
    seconds = ((whole + 86400 * fields.number("days")) * scale + fields.number("fraction")) / scale
    return np.where(valid, -seconds if fields.shape("minus") else seconds, np.nan)


def to_moments(fields: Fields, order: str) -> np.ndarray:
    """Dates as their own clock shows them. One that is not in the calendar is NaT."""
    parts = {"d": "day", "m": "month", "y": "year"}
    if fields.shape("first"):
        parts = dict(zip(order, ("first", "middle", "last")))
    year, month, day = (fields.number(parts[letter], default=1) for letter in "ymd")
    if len(fields.shape(parts["y"])) <= 2:
        year = year + np.where(year < 69, 2000, 1900)  # The POSIX rule.
    months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    seconds, valid = fields.clock()
    valid &= (year > 0) & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months) & (seconds <= 86400)
    micro = np.rint(fields.number("fraction") * 10.0 ** (6 - len(fields.shape("fraction")))).astype(np.int64)
    return np.where(valid, days + (seconds * 10**6 + micro).astype("timedelta64[us]"), np.datetime64("NaT", "us"))


def zone_minutes(fields: Fields) -> np.ndarray:
    minutes = 60 * fields.number("zone_hour") + fields.number("zone_minute")
    return -minutes if fields.shape("zone_sign") == "-" else minutes
