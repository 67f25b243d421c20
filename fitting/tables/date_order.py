"""Whether 03/04/2026 is in April or in March."""

from __future__ import annotations

import re
from collections.abc import Mapping

import numpy as np

from fitting.tables.ambiguity import AmbiguousTable, Reading
from fitting.tables.columns import Column
from fitting.tables.dates import fields_by_shape, match_date, to_moments
from fitting.tables.options import DATE_ORDERS

_SPELLED_OUT = {"dmy": r"dd?\Wmm?\W[yja]{2}|tt\Wmm\Wjj", "mdy": r"mm?\Wdd?\Wyy", "ymd": r"yy\Wmm\Wdd"}
_CLEARLY_MORE_EVEN = 4


def read_dates(column: Column, order: str) -> np.ndarray:
    moments = np.full(len(column.cells), np.datetime64("NaT", "us"))
    for chosen, fields in fields_by_shape(column.cells, [*map(match_date, column.shapes)], column.shape_of):
        moments[chosen] = to_moments(fields, order)
    return moments


def choose_order(columns: Mapping[str, Column], preamble: str, decimal_comma: bool) -> tuple[str | None, str]:
    """The order of day, month and year, or None if no date needs one, and the reason if it is less than proof."""
    marks = {
        name: {match["mark"] for match in map(match_date, column.shapes) if match and "first" in match.groupdict()}
        for name, column in columns.items()
    }
    columns = {name: column for name, column in columns.items() if marks[name]}
    if not columns:
        return None, ""
    readings = {order: [read_dates(column, order) for column in columns.values()] for order in DATE_ORDERS}
    joined = {order: np.concatenate(read) for order, read in readings.items()}
    invalid = {order: np.isnat(dates).sum() for order, dates in joined.items()}
    first = {order: read[0] for order, read in readings.items()}
    orders = [order for order in DATE_ORDERS if invalid[order] == min(invalid.values())]

    stated = [order for order in orders if re.search(_SPELLED_OUT[order], preamble, re.IGNORECASE)]
    if len(stated) == 1:
        return stated[0], ""
    # Two-digit years rarely come first. That order stays in the running only if it gives a far shorter record.
    if "ymd" in orders[1:] and 20 * _span(first["ymd"]) >= min(_span(first[order]) for order in orders[:-1]):
        orders.pop()
    if all(np.array_equal(joined[orders[0]], joined[order], equal_nan=True) for order in orders):
        return orders[0], ""

    orders.sort(key=lambda order: _unevenness(first[order]))
    if _CLEARLY_MORE_EVEN * _unevenness(first[orders[0]]) < _unevenness(first[orders[1]]):
        return orders[0], "that order gives the most even steps"
    if set(orders) == {"dmy", "mdy"}:
        if shown := _order_in_preamble(preamble):
            return shown, "a date above the table is written so"
        if decimal_comma or set().union(*marks.values()) == {"."}:
            return "dmy", f"that goes with {'decimal commas' if decimal_comma else 'points in dates'}"
    raise _ambiguity(columns, {order: readings[order] for order in sorted(orders[:2])})


def _span(dates: np.ndarray) -> float:
    known = dates[~np.isnat(dates)].astype(np.int64)
    return float(np.ptp(known)) if len(known) else 0.0


def _unevenness(dates: np.ndarray) -> float:
    """The longest step over the usual one. With day and month swapped, a log leaps at every midnight or month's end."""
    steps = np.abs(np.diff(dates[~np.isnat(dates)].astype(np.int64)))
    steps = steps[steps > 0]
    return float(steps.max() / np.median(steps)) if len(steps) >= 3 else 1.0


def _order_in_preamble(preamble: str) -> str | None:
    pairs = [(int(a), int(b)) for a, b in re.findall(r"(?<![\d/])([0-3]?\d)/([0-3]?\d)/\d{4}", preamble)]
    shown = {"dmy" if first > 12 else "mdy" for first, second in pairs if (first > 12) != (second > 12)}
    return shown.pop() if len(shown) == 1 else None


def _ambiguity(columns: Mapping[str, Column], readings: Mapping[str, list[np.ndarray]]) -> AmbiguousTable:
    differences = [one.astype(np.int64) != other.astype(np.int64) for one, other in zip(*readings.values())]
    place = int(np.argmax([differs.any() for differs in differences]))
    name, differs = list(columns)[place], differences[place]
    text, row = columns[name].first(differs)
    text = re.split(r"[\sT_,]+(?=\d+:)", text)[0]
    days = {order: read[place][differs.argmax()].item() for order, read in readings.items()}
    spelled = {order: f"{day.day} {day:%B %Y}" if day else "no date" for order, day in days.items()}
    return AmbiguousTable(
        f'"{text}" in row {row} of "{name}" can be {" or ".join(spelled.values())}, and nothing in the file says '
        "which. Choose the date order.",
        tuple(Reading(f"{text} is {day}", {"date_order": order}) for order, day in spelled.items()),
    )
