"""Imports run one way, and no text is ever executed."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = [
    "fitting.(arrays|errors|limits|extended|rounding|columns|copying)",
    "fitting.formula",
    "fitting.tables",
    "fitting.(data|checking|checking_many|curves|covariance|weighing|estimate|problem|working|result)",
    "fitting.solvers",
    "fitting.methods",
    "fitting.inference",
    "fitting.api",
    "fitting.drawing",
    "fitting.analysis",
    "fitting.export",
    "fitting(.__init__)?$",
    "fitting_ui|streamlit|plotly",
    "pages|dashboard",
]
SOURCES = [
    ROOT / "dashboard.py",
    *(f for top in ("fitting", "fitting_ui", "pages") for f in (ROOT / top).rglob("*.py")),
]
every_source = pytest.mark.parametrize("path", SOURCES, ids=lambda path: str(path.relative_to(ROOT)))


def layer(module):
    return next((k for k, pattern in enumerate(LAYERS) if re.match(rf"({pattern})\b", module)), None)


def nodes(path):
    return list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))


def imported(path):
    for node in nodes(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield node.module if layer(inner) is None else inner


@every_source
def test_imports_run_one_way(path):
    own = layer(".".join(path.relative_to(ROOT).with_suffix("").parts))

    assert own is not None, "Give this module a place in LAYERS."
    assert [module for module in imported(path) if (layer(module) or 0) > own] == []


@every_source
def test_nothing_executes_text(path):
    called = {ast.unparse(node.func) for node in nodes(path) if isinstance(node, ast.Call)}

    assert not {name for name in called if re.search(r"(^|\.)(eval|exec|sympify|query)$|^compile$", name)}
    assert not {"pickle", "marshal"} & set(imported(path))
