"""A Plotly chart that keeps its zoom, drawn with the plotly.js of the installed `plotly` package."""

from __future__ import annotations

import base64
import hashlib
import json
from collections.abc import Callable
from importlib import metadata, resources
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

Figure = dict[str, Any]
"""Plotly's `data` and `layout` as plain dicts, which may hold NumPy arrays."""

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_PLOTLY_FILE = f"plotly-{metadata.version('plotly')}.min.js"


def plotly_route() -> Route:
    def serve(_: Request) -> FileResponse:
        path = resources.files("plotly") / "package_data" / "plotly.min.js"
        return FileResponse(str(path), headers={"Cache-Control": "public, max-age=31536000, immutable"})

    return Route(_plotly_address(), serve)


class Gesture(NamedTuple):
    """A click or a drag, in the axes' own coordinates."""

    path: list[list[float]]
    pixel: list[float]
    """The size of one pixel along x and y."""
    lower_panel: bool


def show(
    figure: Figure,
    *,
    key: str,
    height: int,
    description: str,
    tool: str = "",
    on_gesture: Callable[[Gesture], None] | None = None,
    on_zoom: Callable[[list[float] | None], None] | None = None,
) -> None:
    """With a `tool` ("click", "span" or "lasso"), the pointer makes gestures and does not zoom."""

    def gesture() -> None:
        if on_gesture and (made := st.session_state[key].get("gesture")):
            on_gesture(Gesture(**made))

    def zoom() -> None:
        if on_zoom and (made := st.session_state[key].get("zoom")):
            on_zoom(made["span"])

    text = json.dumps(figure, default=_typed_array)
    digest = hashlib.sha256(text.encode()).hexdigest()
    # Registered on each use, since the registry belongs to the runtime and a test starts several of those.
    mount = st.components.v2.component("chart", js=_SCRIPT, isolate_styles=False)
    data = {"figure": text, "digest": digest, "plotly": _plotly_address(), "height": height, "description": description}
    data |= {"key": key, "tool": tool, "reports_zoom": bool(on_zoom)}
    mount(key=key, data=data, height=height, on_gesture_change=gesture, on_zoom_change=zoom)


def _plotly_address() -> str:
    return "/".join(["", *filter(None, st.get_option("server.baseUrlPath").split("/")), _PLOTLY_FILE])


def _typed_array(values: Any) -> dict[str, str] | list[str | None]:
    """Plotly's binary form, which keeps every digit and, unlike JSON, can hold NaN."""
    if values.dtype.kind == "M":  # As numbers, Plotly would shift dates into the browser's time zone.
        return [None if date == "NaT" else date for date in np.datetime_as_string(values, "us").tolist()]
    return {"dtype": "f8", "bdata": base64.b64encode(np.asarray(values, "<f8").tobytes()).decode()}
