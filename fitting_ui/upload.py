"""Files as they were dropped or pasted, with the reader's guesses that the user replaced."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from fitting.errors import FittingError
from fitting.tables.limits import MEGABYTE
from fitting.tables.reader import AmbiguousTable, RawLine, raw_lines, read_table, sheet_names
from fitting.tables.series import stack_files
from fitting.tables.timestamps import with_timestamps
from fitting_ui.cache import Cache

ROWS = ("names_row", "first_row", "last_row")
_LINES = Cache[list[RawLine]](20 * MEGABYTE, lambda lines: sum(100 + len(line.text) for line in lines) + 500)


@dataclass(frozen=True)
class File:
    name: str
    content: bytes

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @cached_property
    def sheets(self) -> tuple[str, ...]:
        try:
            return sheet_names(self.content)
        except FittingError:
            return ()

    def lines(self, first: int, count: int, sheet: str | None = None, encoding: str | None = None) -> list[RawLine]:
        """Empty for a file that is neither text nor a workbook."""

        def read() -> list[RawLine]:
            return raw_lines(self.content, sheet=sheet, encoding=encoding, first=first, count=count)

        try:
            return _LINES.get((self.digest, first, count, sheet, encoding), read)
        except FittingError:
            return []


@dataclass(frozen=True)
class Upload:
    files: tuple[File, ...]
    options: Mapping[str, Any] = field(default_factory=dict)
    """Keywords of `read_table`, for every file."""
    guesses: dict[str, Mapping[str, Any]] = field(default_factory=dict, init=False)
    """By file name, filled in by `read` for each file that it gets through."""

    @classmethod
    def of(cls, named: Iterable[tuple[str, bytes]]) -> Upload:
        files: dict[str, File] = {}
        for given, content in named:
            name, count = given, 1
            while name in files:
                count += 1
                name = f"{given} ({count})"
            files[name] = File(name, content)
        return cls(tuple(files.values()))

    @property
    def name(self) -> str:
        return self.files[0].name if len(self.files) == 1 else f"{len(self.files)} files"

    def with_options(self, **changes: Any) -> Upload:
        """None leaves a choice to the reader again. Row numbers do not carry over to another sheet."""
        merged = {**self.options, **dict.fromkeys(ROWS if "sheet" in changes else ()), **changes}
        return replace(self, options={name: value for name, value in merged.items() if value is not None})

    def read(self) -> pd.DataFrame:
        """Several files are stacked, with a last column that names them."""
        tables = {file.name: self._read(file) for file in self.files}
        return stack_files(tables) if len(tables) > 1 else tables[self.name]

    def _read(self, file: File) -> pd.DataFrame:
        try:
            table = read_table(file.content, **self.options)
        except FittingError as error:
            message = f"{file.name}: {error}"
            if isinstance(error, AmbiguousTable):
                raise AmbiguousTable(message, error.readings) from error
            raise FittingError(message) from error
        self.guesses[file.name] = table.attrs["guesses"]
        return with_timestamps(table)
