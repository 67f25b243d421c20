"""JSON records or columns as rows, with the names in row 1."""

from __future__ import annotations

import json
import re
from itertools import zip_longest
from typing import Any

from fitting.errors import FittingError
from fitting.tables import limits

_OPENING = re.compile(
    r"[\s\ufeff]*+(?:(?://|```).*\n\s*+)*+"  # A comment or a Markdown fence may come first.
    r'(?P<json>\[\s*[\[{]|\{\s*"|\[[-+\d\s.,eE]*\]\s*$)'
)
Rows = list[list[Any]]


def json_rows(text: str) -> Rows | None:
    """The rows of the largest table in a JSON document or in JSON lines. None if the text is neither."""
    opening = _OPENING.match(text)
    if not opening:
        return None
    text = text[opening.start("json") :].rstrip().removesuffix("```")
    try:
        document, end = json.JSONDecoder().raw_decode(text)
        if rest := text[end:].strip():
            if not rest.startswith(("{", "[")):
                return None  # A table under a line of settings in JSON.
            document = [document, *(json.loads(line) for line in rest.split("\n") if line.strip())]
        rows = _largest_table(document)
    except FittingError:
        raise
    except (ValueError, RecursionError) as error:
        raise FittingError("The JSON is damaged or cut off. Save it again.") from error
    if not rows:
        raise FittingError("The JSON holds no table. Give a list of records, or a list of values for each column.")
    return [[_printable(cell) for cell in row or [None]] for row in rows]


def _largest_table(node: Any) -> Rows:
    if isinstance(node, list):
        return _from_list(node)
    if not isinstance(node, dict):
        return []
    nested = [_largest_table(child) for child in node.values() if isinstance(child, dict) or not _is_flat(child)]
    tables = [_from_mapping(node), *nested]
    return max(tables, key=lambda rows: sum(map(len, rows[1:])))


def _from_list(items: list[Any]) -> Rows:
    if items and all(isinstance(item, dict) for item in items):
        records = [_flatten(item) for item in items]
        names = list(dict.fromkeys(name for record in records for name in record))
        limits.check_shape(len(records) + 1, len(names))
        rows: Rows = [names, *([record.get(name) for name in names] for record in records)]
        inner = _largest_table(items[0]) if len(items) == 1 else []
        return inner if len(inner) > len(rows) else rows
    rows = [item if isinstance(item, list) else [item] for item in items]
    limits.check_shape(len(rows), max(map(len, rows), default=0))
    named = rows and all(isinstance(cell, str) for cell in rows[0]) and not re.match(r"[-+]?\d", "".join(rows[0]))
    return rows if named or not rows else [[], *rows]


def _from_mapping(node: dict[str, Any]) -> Rows:
    names, data = node.get("columns"), node.get("data")
    if isinstance(names, list) and isinstance(data, list) and all(isinstance(row, list) for row in data):
        return [names, *data]
    if columns := {name: child for name, child in node.items() if isinstance(child, list) and _is_flat(child)}:
        limits.check_shape(max(map(len, columns.values())) + 1, len(columns))
        return [list(columns), *map(list, zip_longest(*columns.values()))]
    if len(node) > 1 and all(isinstance(child, dict) and _is_flat([*child.values()]) for child in node.values()):
        if all(key.isdigit() for key in node):  # {row: {name: value}}
            return _from_list(list(node.values()))
        labels = dict.fromkeys(label for child in node.values() for label in child)  # {name: {row: value}}
        limits.check_shape(len(labels) + 1, len(node))
        return [list(node), *([child.get(label) for child in node.values()] for label in labels)]
    return []


def _is_flat(node: Any) -> bool:
    return not isinstance(node, list) or not any(isinstance(item, list | dict) for item in node)


def _flatten(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in record.items():
        flat |= _flatten(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return flat


def _printable(cell: Any) -> Any:
    """JSON can spell lone surrogates, which are not text."""
    return cell.encode(errors="replace").decode() if isinstance(cell, str) else cell
