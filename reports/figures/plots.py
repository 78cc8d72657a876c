"""Draws charts: curves, points, radars and timelines."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from harness import Floats
from harness.files import PALETTE

from ..charts import Chart, Series, Shape
from ..styles import Style
from .canvas import LINE_SPACING, MARGIN, POINT, RULE, PaperFigure, add_notes, inches, wrapped
from .legends import Entry, add_legend, add_wide_legend

type Styles = Mapping[str, Style]
ASPECT = 0.84
TIMELINE_HEIGHT = 1.15
AXIS_ROOM = 0.5
"""Inches, about, that ticks, labels and a title take from a figure's width or height."""
LONGEST_COLUMN = 12
"""Of a legend that lies among the data. More entries get room of their own."""


def _entry(handle: Any, series: Series, style: Style) -> Entry:
    score = "" if math.isnan(series.score) else f" [{series.score:.3f}]"
    return Entry(handle, series.label + score, style.highlighted)


def _stroke(style: Style, rank: int, width: float) -> dict[str, Any]:
    """The highlighted tracker lies on top, then the best."""
    return {
        "color": style.colour,
        "linestyle": style.linestyle,
        "linewidth": 1.6 * width if style.highlighted else width,
        "zorder": 4 if style.highlighted else 2 + 1 / (rank + 2),
    }


def _add_lines(axes: Axes, chart: Chart, styles: Styles, width: float) -> list[Entry]:
    entries = []
    for rank, series in enumerate(chart.series):
        style = styles[series.label]
        (line,) = axes.plot(series.x, series.y, **_stroke(style, rank, width))
        entries.append(_entry(line, series, style))
    if chart.band:
        band = axes.axvspan(chart.band.low, chart.band.high, color=RULE, alpha=0.55, linewidth=0, zorder=0)
        entries.append(Entry(band, chart.band.label))
    return entries


def _add_failures(axes: Axes, chart: Chart, styles: Styles) -> list[Entry]:
    failed = [each for each in chart.series if len(each.marks)]
    cross: dict[str, Any] = {"marker": "x", "linestyle": "", "markersize": 4.5, "clip_on": False, "zorder": 5}
    for series in failed:
        axes.plot(series.marks, np.zeros(len(series.marks)), color=styles[series.label].colour, **cross)
    return [Entry(Line2D([], [], color="black", **cross), "Failure")] if failed else []


def _add_points(axes: Axes, chart: Chart, styles: Styles) -> list[Entry]:
    entries = []
    for series in chart.series:
        style = styles[series.label]
        marker, size = ("*", 10) if style.highlighted else (style.marker, 5.5)
        (point,) = axes.plot(series.x, series.y, color=style.colour, marker=marker, markersize=size, linestyle="")
        point.set(markeredgecolor="black", markeredgewidth=0.3, zorder=3 + style.highlighted)
        entries.append(_entry(point, series, style))
    axes.margins(0.1)
    return entries


def _set_axes(axes: Axes, chart: Chart) -> None:
    axes.set(xlabel=chart.x.title, ylabel=chart.y.title)
    if chart.x.log:
        axes.set_xscale("log")
    if chart.x.limits:
        axes.set_xlim(chart.x.limits)
    if chart.y.limits:
        axes.set_ylim(chart.y.limits)
    if chart.x.log:
        low, high = axes.get_xlim()
        axes.xaxis.set_major_locator(LogLocator(subs=(1,) if high / low > 200 else (1, 2, 5)))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.ticklabel_format(useOffset=False)


def _set_title(axes: Axes, title: str, width: float) -> None:
    axes.set_title(wrapped(title, width - AXIS_ROOM, 9), linespacing=LINE_SPACING)


def _lay_out(figure: Figure, height: float, foot: float) -> None:
    """Gives the axes `height` inches, with their labels, above `foot` inches that stay free."""
    figure.set_figheight(height + foot)
    rect = (0, foot / (height + foot), 1, height / (height + foot))
    ConstrainedLayoutEngine(w_pad=MARGIN, h_pad=MARGIN, rect=rect).execute(figure)


def _legend_room(legend: Legend) -> float:
    return inches(legend)[1] + 6 * POINT


def _extend(axes: Axes, room: float, *, upwards: bool) -> None:
    """Widens the y range, so that the data leave `room` inches free. The free part gets no ticks."""
    low, high = axes.get_ylim()
    ticks = [tick for tick in MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high) if low <= tick <= high + 1e-9]
    extra = (high - low) * room / (inches(axes)[1] - room)
    axes.set_yticks(ticks)
    axes.set_ylim((low, high + extra) if upwards else (low - extra, high))


def _hides_data(axes: Axes, legend: Legend, chart: Chart) -> bool:
    """Whether it covers a point, over a third of any curve, or a tenth of them all."""
    covered = legend.get_window_extent().padded(axes.figure.dpi * 4 * POINT).transformed(axes.transData.inverted())
    shares = []
    for series in chart.series:
        points = np.column_stack([series.x, series.y])[series.x <= axes.get_xlim()[1]]
        shares.append(covered.count_contains(points) / max(len(points), 1))
    return bool(max(shares) > 0.35 or np.mean(shares) > 0.1)


def _draw_cartesian(figure: Figure, chart: Chart, styles: Styles, title: str, foot: float) -> None:
    width = figure.get_figwidth()
    axes, height = figure.add_subplot(), ASPECT * width
    is_curve = chart.shape == Shape.LINES
    entries = _add_lines(axes, chart, styles, 1.1) if is_curve else _add_points(axes, chart, styles)
    _set_axes(axes, chart)
    _set_title(axes, title, width)
    heading = chart.score_title or None
    if len(chart.series) <= LONGEST_COLUMN:
        _lay_out(figure, height, foot)
        legend = add_legend(axes, entries, 0.6 * width, loc="best", title=heading)
        if inches(legend)[1] < inches(axes)[1] and not _hides_data(axes, legend, chart):
            return
        legend.remove()
    legend = add_wide_legend(axes, entries, width - AXIS_ROOM - 6 * POINT, loc="lower center", title=heading)
    room = _legend_room(legend)
    _lay_out(figure, max(height, 0.7 * width + room), foot)
    _extend(axes, room, upwards=False)
    _lay_out(figure, figure.get_figheight() - foot, foot)


def _set_rings(axes: Axes, chart: Chart) -> None:
    """They span only the scores, since from zero all the trackers would lie in one narrow band."""
    values = np.array([each.y for each in chart.series])
    low, high = np.nanmin(values), np.nanmax(values)
    spread = max(high - low, 0.02)
    inner, outer = max(low - 0.25 * spread, min(low, 0)), high + 0.05 * spread
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(inner, outer)
    rings = [ring for ring in ticks if inner + 0.1 * spread < ring <= outer]
    axes.set_yticks(rings, [""] * len(rings))
    axes.set_ylim(inner, outer)
    # Tick labels would lie under the lines.
    ground = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 0.3}
    for ring in rings:
        angle = np.pi / len(chart.spokes)
        axes.text(angle, ring, f"{ring:g}", fontsize=7, ha="center", va="center", zorder=5, bbox=ground)


def _set_spokes(axes: Axes, chart: Chart, angles: Floats, label_width: float) -> None:
    axes.tick_params(axis="x", pad=-5)
    axes.set_xticks(angles, [wrapped(each, label_width, 8) for each in chart.spokes], linespacing=LINE_SPACING)
    for label, across, up in zip(axes.get_xticklabels(), np.sin(angles), np.cos(angles), strict=True):
        label.set_horizontalalignment("left" if across > 0.1 else "right" if across < -0.1 else "center")
        label.set_verticalalignment("bottom" if up > 0.7 else "top" if up < -0.7 else "center")


def _draw_radar(figure: Figure, chart: Chart, styles: Styles, title: str, foot: float) -> None:
    width = figure.get_figwidth()
    axes = figure.add_subplot(projection="polar", theta_offset=np.pi / 2, theta_direction=-1)
    angles, entries = np.linspace(0, 2 * np.pi, len(chart.spokes) + 1), []
    for rank, series in enumerate(chart.series):
        style = styles[series.label]
        (line,) = axes.plot(angles, [*series.y, series.y[0]], **_stroke(style, rank, 1.1))
        entries.append(_entry(line, series, style))
    _set_rings(axes, chart)
    _set_spokes(axes, chart, angles[:-1], 0.22 * width)
    axes.spines["polar"].set_color("#999999")
    _set_title(axes, title, width)
    anchor = {"bbox_to_anchor": (width / 2, foot), "bbox_transform": figure.dpi_scale_trans, "borderaxespad": 0}
    legend = add_wide_legend(figure, entries, width, loc="lower center", frameon=False, **anchor)
    _lay_out(figure, 0.8 * width, foot + inches(legend)[1])


def draw(chart: Chart, styles: Styles, width: float, title: str, notes: Sequence[str]) -> Figure:
    """`width` is in inches. Call it within `canvas.drawing`."""
    figure = PaperFigure((width, width))
    foot = add_notes(figure, notes)
    (_draw_radar if chart.shape == Shape.RADAR else _draw_cartesian)(figure, chart, styles, title, foot)
    return figure


def draw_timelines(
    charts: Sequence[Chart], styles: Styles, width: float, titles: Sequence[str], notes: Sequence[str]
) -> Figure:
    """One below the other, each with its legend along its top."""
    figure = PaperFigure((width, width))
    foot, rooms = add_notes(figure, notes), []
    grid = figure.add_gridspec(len(charts), 1)
    if len(styles) <= len(PALETTE):  # dashes are lost in a jagged line, so they are only for colours that repeat
        styles = {label: style._replace(dashes=()) for label, style in styles.items()}
    for index, (chart, title) in enumerate(zip(charts, titles, strict=True)):
        axes = figure.add_subplot(grid[index])
        entries = _add_lines(axes, chart, styles, 0.7) + _add_failures(axes, chart, styles)
        _set_axes(axes, chart)
        _set_title(axes, title, width)
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        rooms.append(
            _legend_room(
                add_wide_legend(
                    axes, entries, width - AXIS_ROOM - 6 * POINT, loc="upper center", title=chart.score_title
                )
            )
        )
    grid.set_height_ratios([TIMELINE_HEIGHT + room for room in rooms])
    height = sum(TIMELINE_HEIGHT + AXIS_ROOM + room for room in rooms)
    _lay_out(figure, height, foot)
    for axes, room in zip(figure.axes, rooms, strict=True):
        _extend(axes, room, upwards=True)
    _lay_out(figure, height, foot)
    return figure
