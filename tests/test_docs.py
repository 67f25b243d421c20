"""The manual's examples run, its links lead somewhere, and its lists are complete."""

import re
import tomllib
from pathlib import Path

import pytest

from fitting.formula.functions import FUNCTIONS, SHORTHANDS
from fitting.methods.library import ENTRIES
from fitting.methods.registry import METHODS

ROOT = Path(__file__).parent.parent
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def examples(path):
    return re.findall(r"```python\n(.*?)```", PAGES[path], re.DOTALL)


@pytest.mark.parametrize("path", filter(examples, PAGES), ids=lambda path: path.name)
def test_the_examples_run(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run7.csv").write_text("t,V\n0,6.02\n1,4.03\n2,2.81\n3,2.14\n4,1.66\n6,1.26\n9,1.05\n")
    namespace = {"__name__": "manual"}

    for example in examples(path):
        exec(example, namespace)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_to_files_and_headings(path):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[path]):
        linked = (path.parent / target).resolve() if target else path
        assert linked.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_every_model_function_and_method_is_listed():
    formulas, methods = PAGES[ROOT / "docs/formulas.md"], PAGES[ROOT / "docs/methods.md"]
    functions = [name for name in [*FUNCTIONS, *SHORTHANDS] if not re.fullmatch(r"a(cos|tan)h?", name)]

    assert [name for name in [*ENTRIES, *(f"`{name}" for name in functions)] if name not in formulas] == []
    assert [method for method in METHODS if method.__name__ not in methods] == []


def test_requirements_hold_the_packages_dependencies():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]

    assert set(declared) <= set((ROOT / "requirements.txt").read_text().splitlines())
