"""The look of every chart: its colours, marks and axes."""

from __future__ import annotations

from typing import Any

from fitting.arrays import Array
from fitting.drawing import Points
from fitting_ui.text import as_chart_text

# After Okabe and Ito's colours for the colour-blind, at a lightness that suits both themes. Lines differ by dash too.
BLUE, ORANGE, GREEN, PURPLE = "#3489c9", "#e0690a", "#009e73", "#c56fa0"
GREY = "#8c8c8c"
GRID, RULE, CLEAR = "rgba(128,128,128,0.15)", "rgba(128,128,128,0.6)", "rgba(0,0,0,0)"
HOVER = "%{x:.6~g}, %{y:.6~g}<extra></extra>"
STYLES = (
    (ORANGE, "solid"),
    (GREEN, "dash"),
    (PURPLE, "dot"),
    ("#c9a000", "dashdot"),
    ("#8a7fe0", "longdash"),
    ("#888888", "longdashdot"),
)
"""A colour and a dash for each of several curves."""


def marker_size(count: int) -> float:
    return 7 if count <= 60 else 5.5 if count <= 500 else 3.5


def markers(name: str, points: Points) -> dict[str, Any]:
    marker = {"color": BLUE, "size": marker_size(len(points.x)), "opacity": 0.8}
    return {"name": name, **points._asdict(), "mode": "markers", "marker": marker, "hovertemplate": HOVER}


def line(name: str, points: Points, colour: str, dash: str = "solid", width: float = 2.2) -> dict[str, Any]:
    # Plotly's own simplification would drop vertices that a zoom then misses.
    style = {"color": colour, "dash": dash, "width": width, "simplify": False}
    return {"name": as_chart_text(name), **points._asdict(), "mode": "lines", "line": style, "hovertemplate": HOVER}


def band(name: str, outline: Points, strength: float = 0.22) -> dict[str, Any]:
    look = {"mode": "none", "fill": "toself", "fillcolor": f"{ORANGE}{round(255 * strength):02x}"}
    return {"name": name, **outline._asdict(), **look, "hoverinfo": "skip", "hovertemplate": ""}


def error_bars(sizes: Array, colour: str) -> dict[str, Any]:
    return {"array": sizes, "color": f"{colour}80", "thickness": 1, "width": 2 * (len(sizes) <= 100)}


def bars(name: str, points: Points) -> dict[str, Any]:
    marker = {"color": BLUE, "opacity": 0.8}
    return {"name": name, **points._asdict(), "type": "bar", "marker": marker, "hovertemplate": HOVER}


def axis(title: str, log: bool = False) -> dict[str, Any]:
    return {
        "title": {"text": as_chart_text(title), "standoff": 10, "font": {"size": 14}},
        "type": "log" if log else "linear",
        "gridcolor": GRID,
        "linecolor": RULE,
        "showline": True,
        "zeroline": False,
        "automargin": True,
        "exponentformat": "power",
        "minexponent": 4,
        "minorloglabels": "complete",
        "nticks": 8,
    }


def layout(**more: Any) -> dict[str, Any]:
    return {
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "margin": {"l": 60, "r": 10, "t": 28, "b": 45},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "modebar": {"bgcolor": CLEAR, "color": RULE, "activecolor": BLUE},
        **more,
    }
