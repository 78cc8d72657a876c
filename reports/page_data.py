"""Each block of the page as the JSON that its script reads. There, a tracker is its index in the page's list."""

import base64
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from harness import Floats
from harness.files import PALETTE, TextTable, escape_latex

from .blocks import Frame, Frames, Plots, Remarks, Sequences, Table, Timeline
from .charts import Chart
from .styles import assign_styles

type Json = dict[str, Any]
MOST_POINTS = 300
"""Of one curve. An EAO curve has one for each frame."""
MARKER_RADIUS = 5.5
BOX_DASHES = ((4, 1.6), (1.5, 1))
_MARKERS = {
    # Matplotlib's name: corners, the first one's angle from the top, and the radius between corners, if it dents.
    "o": (16, 0, None),
    "s": (4, 45, None),
    "D": (4, 0, None),
    "^": (3, 0, None),
    "v": (3, 180, None),
    "<": (3, 270, None),
    "P": (4, 0, 0.45),
    "X": (4, 45, 0.45),
    ">": (3, 90, None),
    "p": (5, 0, None),
    "h": (6, 0, None),
}


def to_base64(data: str | bytes) -> str:
    return base64.b64encode(data.encode(errors="replace") if isinstance(data, str) else data).decode()


def score_text(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.3f}"


def _marker_outline(name: str) -> list[list[float]]:
    corners, turn, dent = _MARKERS[name]
    radii = np.tile([1.2, dent] if dent else [1.2 if corners < 5 else 1], corners) * MARKER_RADIUS
    angles = np.radians(turn + np.linspace(0, 360, len(radii), endpoint=False))
    return list(np.column_stack([radii * np.sin(angles), -radii * np.cos(angles)]).round(1).tolist())


class Trackers:
    """All those on the page."""

    def __init__(self, labels: Iterable[str]) -> None:
        styles = assign_styles(labels)
        self.index = {label: index for index, label in enumerate(styles)}
        self.described = [
            {
                "label": label,
                "latex": escape_latex(label),
                "colour": style.colour,
                "dashes": style.dashes,
                # On a picture, a solid line shows its colour best. Dashes start where colours repeat.
                "boxDashes": () if index < len(PALETTE) else BOX_DASHES[(index // len(PALETTE) - 1) % len(BOX_DASHES)],
                "marker": _marker_outline(style.marker),
            }
            for index, (label, style) in enumerate(styles.items())
        ]

    def indexes(self, labels: Iterable[str]) -> list[int]:
        return [self.index[label] for label in labels if label in self.index]

    def remarks(self, remarks: Remarks) -> list[tuple[str, list[int]]]:
        """Each remark, with the trackers that it is about."""
        texts = dict.fromkeys(text for own in remarks.values() for text in own)
        return [(text, self.indexes(label for label, own in remarks.items() if text in own)) for text in texts]


def _numbers(values: Floats) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in values.round(6).tolist()]


def _latex(sheet: TextTable, trackers: Trackers) -> Json:
    parts = sheet.latex_parts()
    names = ("opening", "caption", "middle", "alignments", "groups", "headings", "rows", "closing")
    remarks = [(escape_latex(text), about) for text, about in trackers.remarks(sheet.remarks)]
    return {name: getattr(parts, name) for name in names} | {"remarks": remarks}


def table_data(table: Table, trackers: Trackers) -> Json:
    sheet = table.sheet
    return {
        "csv": (table.data or sheet).csv_parts(),
        "latex": _latex(sheet, trackers),
        "remarks": trackers.remarks(sheet.remarks),
        "rowTrackers": [trackers.indexes(cell.tracker for cell in row) for row in sheet.rows],
        "better": table.better,
        "asInPapers": table.as_in_papers,
    }


def thinned(chart: Chart, most: int) -> Chart:
    """Each curve within the limits of x, and at no more than `most` of its points."""
    low, high = chart.x.limits or (-math.inf, math.inf)
    series = []
    for each in chart.series:
        kept = np.flatnonzero((low <= each.x) & (each.x <= high))
        if len(kept) > most:
            kept = np.append(kept[: -1 : math.ceil(len(kept) / (most - 1))], kept[-1])
        series.append(replace(each, x=each.x[kept], y=each.y[kept]))
    return replace(chart, series=series)


def _chart(chart: Chart, trackers: Trackers) -> Json:
    series = thinned(chart, MOST_POINTS).series
    shared = series[0].x if series else np.empty(0)
    return {
        "shape": chart.shape,
        "title": chart.title,
        "scope": chart.scope,
        "x": chart.x._asdict(),
        "y": chart.y._asdict(),
        "band": chart.band and chart.band._asdict(),
        "spokes": chart.spokes,
        "scoreTitle": chart.score_title,
        "sharedX": _numbers(shared),
        "series": [
            {
                "tracker": trackers.index[each.label],
                "x": None if np.array_equal(each.x, shared) else _numbers(each.x),
                "y": _numbers(each.y),
                "score": score_text(each.score),
            }
            for each in series
        ],
        "remarks": trackers.remarks({each.label: each.remarks for each in series}),
    }


def plots_data(block: Plots, trackers: Trackers) -> Json:
    return {
        "charts": [_chart(chart, trackers) for chart in block.charts],
        "ranked": trackers.indexes(block.ranked),
        "remarks": trackers.remarks(block.remarks),
    }


def _timeline(timeline: Timeline) -> Json:
    return {
        "name": timeline.name,
        "frames": timeline.frames,
        "runs": timeline.runs,
        "step": timeline.step,
        "marksFailures": timeline.marks_failures,
        "lanes": [
            (to_base64(each.overlap), to_base64(each.confidence), to_base64(each.losses), *each.confidence_range)
            for each in timeline.lanes
        ],
    }


def sequences_data(block: Sequences, trackers: Trackers) -> Json:
    """The exports' rows hold only a sequence's name and length. The script adds the chosen trackers' scores."""
    sheet, known = block.table.sheet, block.scores[np.isfinite(block.scores)]
    names = replace(sheet, columns=sheet.columns[:2], rows=[row[:2] for row in sheet.rows])
    low, high = np.percentile(known, [2, 98]).tolist() if len(known) else (0, 0)
    return {
        "csv": [block.first_row.csv_parts()[0], *names.csv_parts()[1:]],
        "latex": _latex(block.first_row, trackers) | {"rows": names.latex_parts().rows},
        "remarks": trackers.remarks(block.first_row.remarks),
        "ranked": trackers.indexes(block.ranked),
        "scores": to_base64(block.scores.astype("<f8").tobytes()),
        "digits": block.digits,
        "better": 1 if block.higher_is_better else -1,
        "tint": (high, low) if block.higher_is_better else (low, high),
        "scope": block.scope,
        "sequences": list(map(_timeline, block.timelines)),
    }


def _outlines(outlines: Sequence[Floats]) -> list[Any]:
    return [each.round(1).tolist() for each in outlines]


def _frame(frame: Frame, trackers: Trackers) -> Json:
    boxes = [
        {"tracker": trackers.index[box.label], "outlines": _outlines(box.outlines), "state": box.state}
        for box in frame.boxes
    ]
    truth = _outlines(frame.truth)
    return {"title": frame.title, "size": frame.size, "view": frame.view, "truth": truth, "boxes": boxes}


def frames_data(block: Frames, trackers: Trackers) -> Json:
    return {
        "rows": [[_frame(frame, trackers) for frame in row] for row in block.rows],
        "ranked": trackers.indexes(block.ranked),
        "scope": block.scope,
        "remarks": trackers.remarks(block.remarks),
    }
