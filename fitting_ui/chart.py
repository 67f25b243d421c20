"""A Plotly chart that keeps its zoom, drawn with the plotly.js of the installed `plotly` package."""

from __future__ import annotations

import base64
import hashlib
import json
from importlib import metadata, resources
from pathlib import Path
from typing import Any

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


def show(figure: Figure, *, key: str, height: int, description: str) -> None:
    text = json.dumps(figure, default=_typed_array)
    digest = hashlib.sha256(text.encode()).hexdigest()
    # Registered on each use, since the registry belongs to the runtime and a test starts several of those.
    mount = st.components.v2.component("chart", js=_SCRIPT, isolate_styles=False)
    data = {"figure": text, "digest": digest, "plotly": _plotly_address(), "height": height, "description": description}
    mount(key=key, data=data, height=height)


def _plotly_address() -> str:
    return "/".join(["", *filter(None, st.get_option("server.baseUrlPath").split("/")), _PLOTLY_FILE])


def _typed_array(values: Any) -> dict[str, str] | list[str]:
    """Plotly's binary form, which keeps every digit and, unlike JSON, can hold NaN."""
    if values.dtype.kind == "M":  # As numbers, Plotly would shift dates into the browser's time zone.
        return np.datetime_as_string(values, "us").tolist()
    return {"dtype": "f8", "bdata": base64.b64encode(np.asarray(values, "<f8").tobytes()).decode()}
