"""What a saved analysis holds. Nothing of another name or type gets in.

The choices are saved under the names of `Analysis`' fields. A new field needs a default that keeps old links as they
were, and a new VERSION. A field that is renamed or changes meaning needs the old form converted on reading.
"""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from fitting.analysis.whole import Analysis

FORMAT, VERSION = "fitboard-analysis", 1
Page = Literal["fit", "data", "compare", "predict", "batch"]


class Header(BaseModel, strict=True):
    """What every version will have."""

    format: str
    version: Annotated[int, Field(ge=1)]


class Part(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False)


class Numbers(Part):
    name: str
    type: Literal["number"] = "number"
    cells: Annotated[list[float | None], Field(fail_fast=True)]
    infinite: dict[int, Literal[-1, 1]] = {}
    """The sign in each row that holds an infinity, which JSON cannot write."""


class Integers(Part):
    name: str
    type: Literal["integer"] = "integer"
    cells: Annotated[list[int], Field(fail_fast=True)]


class Texts(Part):
    name: str
    type: Literal["text", "date[s]", "date[ms]", "date[us]", "date[ns]"]
    cells: Annotated[list[str | None], Field(fail_fast=True)]


class Table(Part):
    columns: Annotated[list[Annotated[Numbers | Integers | Texts, Field(discriminator="type")]], Field(fail_fast=True)]
    units: dict[str, str]
    notes: tuple[tuple[str, str], ...]
    """The code and text of what the reader had to say about the file."""


class Fitted(Part):
    """The minimum that the sender saw."""

    parameters: dict[str, float]
    """Empty for a spline."""
    curve: tuple[float, ...]
    """At a few points, evenly spread through the fitted rows."""


class Document(Part):
    format: str = FORMAT
    version: int = VERSION
    page: Page
    tab: str
    analysis: Analysis
    """Without its exclusions, and with an empty digest."""
    excluded: dict[str, str]
    """By y column, as `packing.pack_rows` gives them."""
    fitted: Fitted | None
    table: Table | None
    """None where the analysis' recipe makes it."""
