"""Thousands of near copies of one frozen dataclass, for less than it costs to construct each."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar

Record = TypeVar("Record")


def copier(record: Record) -> Callable[..., Record]:
    """Like `dataclasses.replace`, but without running `__init__`. Cached properties are dropped, and may be given."""
    kind: Any = type(record)
    values = {field.name: getattr(record, field.name) for field in fields(kind)}

    def copy(**changes: Any) -> Record:
        made: Record = object.__new__(kind)
        object.__setattr__(made, "__dict__", values | changes)
        return made

    return copy
