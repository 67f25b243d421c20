"""Named models. Each is a formula, and is fitted like any other."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from fitting.curves.formula import FormulaCurve
from fitting.data import Data
from fitting.errors import Note
from fitting.formula.binding import bind
from fitting.formula.tree import substitute, symbol
from fitting.methods.base import Method, Options, setting
from fitting.methods.catalogue import FIELDS, Entry
from fitting.methods.formula import fit_formula, variable_for
from fitting.result import Fit

ENTRIES = {entry.name: entry for entries in FIELDS.values() for entry in entries}
FAR = 5.0
"""x counts as far from 0 when it starts more than this many of its ranges away."""


def _plain(text: str) -> str:
    return re.sub(r"[\s\-–_]+", " ", text).strip().casefold()


_BY_NAME = {_plain(name): entry for entry in ENTRIES.values() for name in entry.names}


def find_model(name: str) -> Entry | None:
    return _BY_NAME.get(_plain(name))


def models(search: str = "") -> dict[str, list[Entry]]:
    """The library by field, or the part of it that mentions every word of `search`."""
    words = _plain(search).split()

    def matches(field: str, entry: Entry) -> bool:
        text = _plain(" ".join([field, *entry.names, entry.legend, *entry.derived]))
        return all(word in text for word in words)

    found = {field: [entry for entry in entries if matches(field, entry)] for field, entries in FIELDS.items()}
    return {field: entries for field, entries in found.items() if entries}


@dataclass(frozen=True)
class Model(Method):
    name: str = setting("Exponential decay", "Model", "Type to search the library.", choices=tuple(ENTRIES))

    title = "Library model"
    summary = "A named model, with its parameters explained."

    def __post_init__(self) -> None:
        if entry := find_model(str(self.name)):
            object.__setattr__(self, "name", entry.name)
        super().__post_init__()

    @property
    def label(self) -> str:
        return self.name

    @property
    def entry(self) -> Entry:
        return ENTRIES[self.name]

    def origin(self, data: Data) -> float:
        """Where x is measured from."""
        low, high = data.limits
        return low if self.entry.elapsed and abs(low) > FAR * (high - low) else 0.0

    def fit(self, data: Data, options: Options) -> Fit:
        entry, origin = self.entry, self.origin(data)
        curve = _curve(entry.formula, variable_for(data, bind(entry.formula).parameters), origin)
        bounds = {name: pair for name, pair in entry.bounds.items() if name not in (*options.fixed, *options.ties)}
        fit = fit_formula(self.name, curve, data, replace(options, bounds={**bounds, **options.bounds}))
        notes = (_moved(data.predictors[0], origin),) if origin else ()
        return replace(fit, meanings=entry.meanings, derived=entry.derived, own_notes=(*notes, *fit.own_notes))


@lru_cache(maxsize=256)
def _curve(formula: str, variable: str, origin: float) -> FormulaCurve:
    """Kept, since a curve holds what has been worked out about its tree."""
    bound = bind(formula)
    return FormulaCurve(substitute(bound.tree, {"x": symbol(variable) - origin}), (variable,), bound.parameters)


def _moved(predictor: str, origin: float) -> Note:
    place = np.format_float_positional(origin, trim="-")
    return Note("moved_origin", f"{predictor} is far from 0, so this model measures it from {place}.")
