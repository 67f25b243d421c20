"""A cache that is bounded in bytes."""

from __future__ import annotations

import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import fields, is_dataclass
from itertools import islice
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

T = TypeVar("T")
SAMPLE, DEEPEST = 20, 8


def footprint(value: Any, depth: int = DEEPEST) -> int:
    """Roughly how many bytes a value holds. A long collection is judged by its first items."""
    if isinstance(value, np.ndarray):
        return value.nbytes + 100
    if isinstance(value, pd.DataFrame):
        return int(value.memory_usage(deep=True).sum())
    if is_dataclass(value) and not isinstance(value, type):
        value = [getattr(value, entry.name) for entry in fields(value)]
    size = sys.getsizeof(value)
    if depth and isinstance(value, list | tuple | set | frozenset | dict) and value:
        sample = list(islice(value.values() if isinstance(value, dict) else value, SAMPLE))
        size += sum(footprint(item, depth - 1) for item in sample) * len(value) // len(sample)
    return size


class Cache(Generic[T]):
    """Drops the least recently used values, but always keeps the newest.

    Visitors share it, so every key must hold the SHA-256 of the data: then only those who have the data can get a hit.
    """

    def __init__(self, most_bytes: int, size_of: Callable[[T], int] = footprint, most_entries: int = 128) -> None:
        """The limit on entries keeps a server that sees only small tables small."""
        self._most_bytes, self._size_of, self._most_entries = most_bytes, size_of, most_entries
        self._entries: OrderedDict[Hashable, tuple[T, int]] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key][0]
        value = compute()  # Outside the lock, so that one visitor's long fit holds up no one else.
        size = self._size_of(value) + footprint(key)  # A key can list a million excluded rows.
        with self._lock:
            if key not in self._entries:
                self._entries[key] = value, size
                self._bytes += size
            while len(self._entries) > (1 if self._bytes > self._most_bytes else self._most_entries):
                self._bytes -= self._entries.popitem(last=False)[1][1]
        return value
