"""A file's bytes, what kind of file they are, and their text."""

from __future__ import annotations

import math
import re
import unicodedata
from os import PathLike
from pathlib import Path

from fitting.errors import FittingError
from fitting.tables import limits

Source = str | PathLike[str] | bytes

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_SIGNATURES = {
    "a PDF": (b"%PDF-",),
    "an image": (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\x00", b"MM\x00*"),
    "a compressed archive": (b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!\x1a", b"\xfd7zXZ"),
    "a rich-text document": (b"{\\rtf",),
}
_CONTROL_CHARACTER = re.compile("[\x01-\x08\x0e-\x19]")
_FULL_WIDTH = re.compile("[０-９．＋－]+")
SAVE_AGAIN = "Save the numbers as CSV, text or a workbook, or paste them."


def load(source: Source) -> bytes:
    """The bytes of a file, unless it is plain already that they hold no table."""
    if isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    else:
        try:
            with Path(source).open("rb") as file:
                data = file.read(limits.MAX_FILE_BYTES + 1)
        except (OSError, ValueError) as error:
            raise FittingError(f"The file {str(source)[:200]!r} cannot be opened. Check its path.") from error
    limits.check_file_size(len(data))
    if not data or data.isspace():
        raise FittingError("The file is empty. Save it again, or choose another.")
    for what, signatures in _OTHER_SIGNATURES.items():
        if data.startswith(signatures):
            raise FittingError(f"The file is {what}, not a table. {SAVE_AGAIN}")
    return data


def is_workbook(data: bytes) -> bool:
    return data.startswith(_WORKBOOK_SIGNATURES)


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text of a file, and the name of its encoding."""
    if encoding is None:
        import charset_normalizer

        candidates = ["utf_8", "utf_16", "cp1252", "latin_1"]
        # A table full of symbols looks like mess to the detector. Shown next to none of it, it goes by what decodes.
        match = charset_normalizer.from_bytes(
            data, steps=1, chunk_size=1, cp_isolation=candidates, threshold=math.inf
        ).best()
        if match is None:
            raise FittingError(f"The file is not text. {SAVE_AGAIN}")
        text, encoding = str(match), match.encoding
    else:
        try:
            text = data.decode(encoding)
            text.encode()  # Some codecs give lone surrogates, which are not text.
        except (LookupError, TypeError) as error:
            raise FittingError(f"There is no encoding {encoding!r}. Try utf_8, cp1252 or shift_jis.") from error
        except ValueError as error:
            raise FittingError(f"The file is not in the encoding {encoding}. Choose another.") from error
    opening = text[:20_000]
    if len(_CONTROL_CHARACTER.findall(opening)) > 4 + len(opening) / 30:
        raise FittingError(f"The file is binary, not text or a workbook. {SAVE_AGAIN}")
    return text, encoding


def tidy(text: str) -> str:
    """Text with one kind of line ending and of digit, and without the invisible characters that loggers leave."""
    for invisible in "\x00\x02\x03\x1a\x1f\ufeff\u200b\u200e\u200f":
        text = text.replace(invisible, "")
    if _FULL_WIDTH.search(text):
        text = _FULL_WIDTH.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    if "\r" in text:
        # CR CR LF is what a CR LF becomes when it is written through a text-mode file on Windows.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text
