"""Columns of text to columns of numbers and dates, with a note of whatever is lost or assumed on the way."""

from __future__ import annotations

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from fitting.errors import Note, listed
from fitting.tables.columns import Column, name_rows, quote
from fitting.tables.date_order import choose_order, read_dates
from fitting.tables.dates import fields_by_shape, match_date, match_duration, to_seconds, zone_minutes
from fitting.tables.decimal_mark import choose_marks, doubtful_cells
from fitting.tables.grid import Kind, is_word
from fitting.tables.numerals import CURRENCIES, to_floats
from fitting.tables.options import Options

_OPENS_WITH_NUMBER = re.compile(r"[-+<>~ ]*9+(?:[.,:(]9| ?±|[-/]99?[-/]99)")
_ORDER_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


class Converter:
    """Converts the columns of one table, and gathers its `notes`, its `units` and the guesses that were needed."""

    def __init__(
        self, columns: Mapping[str, Column], units: Mapping[str, str], options: Options, preamble: str
    ) -> None:
        self.notes: list[Note] = []
        self.units = dict(units)
        numeric = {name: column for name, column in columns.items() if column.kind == Kind.NUMBER}
        self._marks = (
            dict.fromkeys(numeric, options.decimal) if options.decimal else choose_marks(numeric, options.separator)
        )
        # Only ambiguous cells heed the mark. If their columns disagree, no one mark would give this table again.
        marks = {self._marks[name] for name in numeric if doubtful_cells(numeric[name]).any()}
        marks = marks or {"," if "," in self._marks.values() else "."}
        self.decimal = marks.pop() if len(marks) == 1 else None

        self.date_order = options.date_order
        if self.date_order is None:
            dated = {name: column for name, column in columns.items() if column.kind == Kind.DATE}
            self.date_order, reason = choose_order(dated, preamble, self.decimal == ",")
            if self.date_order and reason:
                self._note("date-order", f"Dates were read {_ORDER_WORDS[self.date_order]}, because {reason}.")

    def convert(self, name: str, column: Column) -> np.ndarray | pd.Series:
        if column.kind == Kind.TEXT:
            return self._text(name, column)
        read = {Kind.NUMBER: self._numbers, Kind.DATE: self._dates, Kind.DURATION: self._durations}[column.kind]
        values = read(name, column)
        lost = pd.isna(values) & (column.kinds >= Kind.TEXT)
        if lost.any():
            words = pc.unique(column.cells.filter(lost)).to_pylist()
            self._note(
                "words-in-numbers",
                f'"{name}" holds {quote(words)} in {name_rows(column.row_numbers[lost])}. '
                f"What is not a {column.kind.name.lower()} was read as missing."
                + ("" if "".join(words).isascii() else " If this text looks garbled, choose another encoding."),
            )
        return column.spread(values, "NaT" if column.kind == Kind.DATE else np.nan)

    def _note(self, code: str, text: str) -> None:
        self.notes.append(Note(code, text))

    def _text(self, name: str, column: Column) -> pd.Series:
        if len(column.units) > 1 and (column.kinds == Kind.QUANTITY).mean() > 0.5:
            self._note("mixed-units", f'"{name}" mixes {listed(column.units)}, so it is text. Give it one unit.')
        else:
            numeric = np.array([_OPENS_WITH_NUMBER.match(shape) is not None for shape in column.shapes])
            words = is_word(column.kinds)
            if words.any() and (numeric[column.shape_of] | (column.kinds >= Kind.CRAMMED)).mean() > 0.2:
                example, row = column.first(words)
                self._note("text-column", f'"{name}" was read as text, for cells like {quote([example])} in row {row}.')
        cells = pc.if_else(pc.equal(column.cells, ""), None, column.cells)
        places = np.cumsum(column.present) - 1
        return pd.Series(pd.array(cells, dtype="str").take(np.where(column.present, places, -1), allow_fill=True))

    def _numbers(self, name: str, column: Column) -> np.ndarray:
        spellings, mark = column.spellings, self._marks[name]
        if column.units:
            unit = column.units[0]
            usual = 2 * np.count_nonzero(column.kinds == Kind.QUANTITY) >= np.count_nonzero(column.kinds >= Kind.NUMBER)
            if len(column.units) == 1 and (usual or unit in f"%{CURRENCIES}" or unit == self.units.get(name)):
                self.units[name] = unit
            else:  # "5 mV" among plain numbers may be on another scale.
                spellings = [None if spelling and spelling.unit else spelling for spelling in spellings]
        values = to_floats(column.cells, spellings, column.shape_of, mark)

        grouped = np.array([bool(s and s.ambiguous and s.written != mark) for s in spellings])[column.shape_of]
        if grouped.any():
            text, row = column.first(grouped)
            self._note("thousands", f'"{text}" in row {row} of "{name}" was read as {values[grouped][0]:.0f}.')
        footnoted = np.array([bool(s and s.footnoted) for s in spellings])[column.shape_of]
        if footnoted.any():
            example, rows = column.first(footnoted)[0], name_rows(column.row_numbers[footnoted])
            self._note("footnotes", f'"{name}" has marked numbers such as "{example}" in {rows}. They were kept.')
        if {".", ","} <= {s.marks for s, stored in zip(spellings, column.shape_is_stored) if s and not stored}:
            self._note("mixed-decimals", f'"{name}" has both decimal points and decimal commas. Check its values.')
        return values

    def _dates(self, name: str, column: Column) -> np.ndarray:
        moments = read_dates(column, self.date_order or "dmy")
        offsets = np.zeros(len(moments), dtype=np.int64)
        for chosen, fields in fields_by_shape(column.cells, [*map(match_date, column.shapes)], column.shape_of):
            offsets[chosen] = zone_minutes(fields)
        if len(np.unique(offsets[~np.isnat(moments)])) > 1:
            self._note("time-zones", f'"{name}" has several time zones, so its times were converted to UTC.')
            return moments - offsets.astype("timedelta64[m]")
        return moments

    def _durations(self, name: str, column: Column) -> np.ndarray:
        seconds = np.full(len(column.cells), np.nan)
        short = np.zeros(len(column.cells), dtype=bool)  # "1:30" can be hours and minutes, or minutes and seconds.
        for chosen, fields in fields_by_shape(column.cells, [*map(match_duration, column.shapes)], column.shape_of):
            seconds[chosen] = to_seconds(fields)
            short[chosen] = re.fullmatch("-?9+:99", fields.match[0]) is not None
        if short.any():
            heading = f"{name} {self.units.get(name, '')}".lower()
            named = re.search(r"\bm+(?:in)?:s|(?<!:)\bmin", heading)
            in_minutes = named or any(re.fullmatch("-?9+:99[.,]9+", shape) for shape in column.shapes)
            seconds[short] /= 60 if in_minutes else 1
            parts = "minutes and seconds" if in_minutes else "hours and minutes"
            self._note("duration", f'"{column.first(short)[0]}" in "{name}" was read as {parts}.')
        if np.nanmax(seconds, initial=0) < 86400 and (wraps := np.diff(seconds, prepend=0) < -43200).any():
            self._note(
                "midnight", f'"{name}" passes midnight in row {column.first(wraps)[1]}, and starts again from 0.'
            )
        self.units[name] = "s"
        return seconds
