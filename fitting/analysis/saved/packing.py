"""Bytes made small, and fit for an address. Unpacking stops at a limit, however much the bytes claim to hold."""

from __future__ import annotations

import base64
import zlib
from collections.abc import Sequence

import numpy as np

from fitting.errors import FittingError
from fitting.limits import SAVED_BYTES
from fitting.tables.limits import MEGABYTE

DAMAGED = "This link is damaged or cut short. Check that all of it was copied, or ask for it again."


def check_size(size: int) -> None:
    if size > SAVED_BYTES:
        raise FittingError(
            f"With its table, this analysis is over the limit of {SAVED_BYTES // MEGABYTE} MB. "
            "Share a part of the data, or send the data file itself."
        )


def pack(content: bytes) -> bytes:
    """Hard where every character of an address counts, and otherwise quickly."""
    return zlib.compress(content, level=9 if len(content) < 30_000 else 1)


def unpack(packed: bytes, most: int = SAVED_BYTES) -> bytes:
    """zlib's checksum catches damage."""
    stream = zlib.decompressobj()
    try:
        content = stream.decompress(packed, most + 1)
    except zlib.error:
        raise FittingError(DAMAGED) from None
    check_size(len(content))
    if not stream.eof:
        raise FittingError(DAMAGED)
    return content


def to_text(packed: bytes) -> str:
    return base64.urlsafe_b64encode(packed).decode().rstrip("=")


def from_text(text: str) -> bytes:
    try:
        return base64.urlsafe_b64decode(text + "==")
    except ValueError:
        raise FittingError(DAMAGED) from None


def pack_rows(rows: Sequence[int], count: int) -> str:
    """One bit for each of `count` rows, so that a lasso round a million points takes a few kilobytes."""
    chosen = np.zeros(count, bool)
    chosen[list(rows)] = True
    return to_text(zlib.compress(np.packbits(chosen).tobytes()))


def unpack_rows(text: str, count: int) -> tuple[int, ...]:
    bits = np.frombuffer(unpack(from_text(text), most=count // 8 + 1), np.uint8)
    return tuple(np.flatnonzero(np.unpackbits(bits, count=count)).tolist())
