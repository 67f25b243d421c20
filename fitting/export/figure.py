"""The data and their curve as a figure for print."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fitting import drawing
from fitting.analysis import Analysis, reports
from fitting.analysis.scene import Scene
from fitting.arrays import Array, Indices
from fitting.errors import FittingError, listed
from fitting.export.canvas import DOTS_PER_INCH, MIME_TYPES, as_label, canvas, saved
from fitting.inference.goodness import replicates
from fitting.result import Fit
from fitting.tables.roles import axis_label
from fitting.tables.units import unit_in_name

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

# Okabe and Ito's colours for the colour-blind. Lines differ by dash too, for print in grey.
BLUE, ORANGE, GREEN, PURPLE, GREY = "#0072b2", "#d55e00", "#009e73", "#b8608f", "#8c8c8c"
BAND_STRENGTHS = {"prediction": 0.1, "confidence": 0.25}
NARROWEST, WIDEST = 60, 300
"""In millimetres."""
MILLISECONDS_A_DAY = 86_400_000


def figure_file(
    analysis: Analysis,
    table: pd.DataFrame,
    fit: Fit,
    form: str = "pdf",
    width: float = 120,
    residuals: bool = True,
    dpi: int = DOTS_PER_INCH,
) -> bytes:
    """As "png", "svg" or "pdf", `width` millimetres wide. Several predictors are drawn as observed against fitted."""
    if form not in MIME_TYPES:
        raise FittingError(f'There is no figure format "{form}". The formats are {listed(MIME_TYPES)}.')
    if not NARROWEST <= width <= WIDEST:
        raise FittingError(f"The figure would be {width:g} mm wide. Choose from {NARROWEST} to {WIDEST} mm.")
    plot, inches = _Plot(Scene.of(analysis, table, fit), fit), width / 25.4
    height = 0.6 + inches * (0.66 if residuals else 0.52)
    with canvas(figsize=(inches, height), layout="constrained") as figure:
        heights = [3.2, 1][: 1 + residuals]
        panels = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
        main, bottom = panels[0], panels[-1]
        plot.set_scales(main, bottom)
        plot.observed(main)
        plot.left_out(main)
        shown = main.dataLim.intervaly.copy()
        plot.curves(main)
        plot.limit_y(main, shown)
        if residuals:
            plot.residuals(bottom)
        plot.mark_zero(panels)
        x, y, misfit = plot.titles(table)
        bottom.xaxis.label.set(**as_label(x, int(width / 2)))
        main.yaxis.label.set(**as_label(y, int(width / 3.2)))
        if residuals:
            bottom.yaxis.label.set(**as_label(misfit, 14))
        _add_legend(main, columns=int(width // 24))
        figure.align_ylabels()
        return saved(figure, form, dpi)


def _add_legend(axes: Axes, columns: int) -> None:
    """Above the panels, where it hides no point. The components share one entry."""
    handles = dict(zip(*reversed(axes.get_legend_handles_labels())))
    spacing = {"columnspacing": 1.2, "handlelength": 1.5, "handletextpad": 0.5, "borderaxespad": 0.2}
    axes.figure.legend(handles.values(), handles, loc="outside upper center", ncols=columns, **spacing)


@dataclass(frozen=True)
class _Plot:
    scene: Scene
    fit: Fit

    @property
    def several(self) -> bool:
        return len(self.fit.data.x) > 1

    @property
    def across(self) -> Array:
        return self.fit.fitted if self.several else self.fit.data.x[0]

    @property
    def log_y(self) -> bool:
        return self.scene.analysis.view.log_y

    def placed(self, x: Array) -> Array:
        """Matplotlib counts dates in days since 1970."""
        scale = self.scene.scale
        return scale.position(x) / MILLISECONDS_A_DAY if scale.clock else scale.placed(x)

    def titles(self, table: pd.DataFrame) -> tuple[str, str, str]:
        """Of x, y and the residuals."""
        analysis = self.scene.analysis
        x, y = axis_label(table, analysis.x), axis_label(table, analysis.y)
        if self.several:
            x, y = f"Fitted {y}", f"Observed {y}"
        elif analysis.x in table and getattr(table[analysis.x].dtype, "tz", None):
            x += " (UTC)"
        unit = table.attrs.get("units", {}).get(analysis.y) or unit_in_name(analysis.y)
        return x, y, f"Residual ({unit})" if unit else "Residual"

    def set_scales(self, main: Axes, bottom: Axes) -> None:
        from matplotlib import dates

        if self.scene.scale.log and (self.scene.x > 0).any():
            main.set_xscale("log")
        if self.log_y and (self.scene.data.y > 0).any():
            main.set_yscale("log")
        if self.scene.scale.clock:
            locator = dates.AutoDateLocator(minticks=3, maxticks=8)
            bottom.xaxis.set(major_locator=locator, major_formatter=dates.ConciseDateFormatter(locator))

    def observed(self, axes: Axes) -> None:
        data, analysis = self.fit.data, self.scene.analysis
        spread = analysis.view.replicates
        if spread != "points" and reports.has_replicates(self.fit):
            means = replicates(data)
            self._points(axes, means.x, means.mean, getattr(means, spread), label=f"Mean ± {spread.upper()}")
        else:
            x_sigma = None if data.x_sigma is None or self.several else data.x_sigma[0]
            self._points(axes, self.across, data.y, self._sigma(), x_sigma, label="Data")

    def left_out(self, axes: Axes) -> None:
        scene = self.scene
        for name, chosen, look in (
            ("Outside the range", scene.outside & ~scene.excluded, {"alpha": 0.4}),
            ("Excluded", scene.excluded, {"marker": "x", "markersize": 4.5, "markeredgewidth": 0.9}),
        ):
            if chosen.any():
                self._points(axes, scene.x[chosen], scene.data.y[chosen], label=name, color=GREY, **look)

    def curves(self, axes: Axes) -> None:
        fit, analysis, scale = self.fit, self.scene.analysis, self.scene.scale
        line: dict[str, Any] = {"color": ORANGE, "linewidth": 1.2, "zorder": 3 if len(fit.data) > 100 else 1.8}
        if self.several:
            diagonal = drawing.traced(np.copy, np.array([fit.fitted.min(), fit.fitted.max()]), scale.log, self.log_y)
            axes.plot(*diagonal, label="Observed = fitted", **line)
            return
        x, y = drawing.fitted_curve(fit, scale.log, self.log_y)
        axes.plot(self.placed(x), y, label="Fit", **line)
        if scale.zero:
            axes.plot(scale.zero * np.array([0.7, 1.4]), fit.predict([0, 0]), **line)
        for kind, strength in BAND_STRENGTHS.items():
            if kind in analysis.view.bands and fit.covariance and len(x):
                edge = drawing.outline(x, *fit.band(x, kind, analysis.intervals.level), self.log_y)
                label = f"{analysis.intervals.percent} {kind}"
                axes.fill(self.placed(edge.x), edge.y, color=ORANGE, alpha=strength, linewidth=0, label=label)
        for part in drawing.components(fit, x).values():
            axes.plot(self.placed(part.x), part.y, "--", color=PURPLE, linewidth=0.8, zorder=1.5, label="Components")
        if analysis.view.show_truth and analysis.truth:
            truth = drawing.traced(analysis.truth.truth, x, scale.log, self.log_y)
            axes.plot(self.placed(truth.x), truth.y, "-.", color=GREEN, linewidth=1, label="True curve")

    def limit_y(self, axes: Axes, shown: Array) -> None:
        """So that a pole or a wild swing does not flatten the data."""
        if self.log_y:
            shown = np.maximum(shown, np.min(self.scene.data.y, where=self.scene.data.y > 0, initial=np.inf))
        if np.isfinite(shown).all() and (limits := drawing.y_limits(shown, self.log_y)):
            axes.dataLim.intervaly = np.clip(axes.dataLim.intervaly, *limits)
            axes.autoscale_view()

    def residuals(self, axes: Axes) -> None:
        axes.axhline(0, color=GREY, linewidth=0.6)
        self._points(axes, self.across, drawing.residuals(self.fit), self._sigma())
        axes.margins(y=0.12)
        axes.locator_params(axis="y", nbins=4)

    def mark_zero(self, panels: Any) -> None:
        """Label the place of x = 0 on a log axis, and rule it off from the rest."""
        scale = self.scene.scale
        if scale.zero:
            highest = self.scene.x.max()
            ticks = [tick for tick in scale.ticks(highest) if tick <= 1.2 * highest]
            ticks = ticks[:: len(ticks) // 9 + 1]
            panels[-1].set_xticks([scale.zero, *ticks], ["0", *(f"{tick:g}" for tick in ticks)])
            panels[-1].set_xticks([], minor=True)
            for axes in panels:
                axes.axvline(2 * scale.zero, color=GREY, linewidth=0.6, linestyle=":")

    def _sigma(self) -> Array | None:
        """Relative weights have no size to draw."""
        weight = self.fit.data.weight
        return 1 / weight if weight is not None and "sigma" in self.scene.analysis.applied_errors.asked else None

    def _points(
        self, axes: Axes, x: Array, y: Array, sigma: Array | None = None, x_sigma: Array | None = None, **look: Any
    ) -> None:
        scale, count = self.scene.scale, len(self.scene.data)
        rows: Indices = drawing.drawn_rows(scale.placed(x), y, scale.log, axes.get_yscale() == "log")
        size = 3.6 if count <= 60 else 2.6 if count <= 500 else 1.5
        dots: dict[str, Any] = {
            "color": BLUE,
            "marker": "o",
            "markersize": size,
            "markeredgewidth": 0,
            "linestyle": "none",
        }
        at = self.placed(x[rows])
        if sigma is not None:
            x_reach = None if x_sigma is None else x_sigma[rows]
            if x_reach is not None and scale.clock:
                x_reach = self.placed(x[rows] + x_reach) - at
            bars: dict[str, Any] = {"elinewidth": 0.6, "capthick": 0.6, "capsize": 1.5 * (count <= 100)}
            axes.errorbar(at, y[rows], sigma[rows], x_reach, "none", ecolor=BLUE, alpha=1 - 0.7 * (count > 100), **bars)
        axes.plot(at, y[rows], zorder=2.5, **dots | look)
