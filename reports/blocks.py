"""What a report is made of. The templates know how to show each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import isnan
from typing import NamedTuple

from harness import Floats
from harness.files import TextTable

from .charts import Chart

MOST_DRAWN = 15
"""Of the chosen trackers, figures show this many at most: the best."""
MOST_ROOMY_COLUMNS = 10

type Remarks = Mapping[str, Sequence[str]]
"""What a reader must know of each tracker, by label."""


@dataclass(frozen=True)
class Table:
    sheet: TextTable
    folded: bool = False
    data: TextTable | None = None
    """What to export as CSV instead, with columns for what the title and notes say."""
    as_in_papers: bool = False
    """The second best is underlined, and scores that print alike share their place."""

    @property
    def groups(self) -> list[tuple[str, int]]:
        """The upper row of headings, with the number of columns under each."""
        return [(name, len(list(run))) for name, run in groupby(self.sheet.groups)]

    @property
    def headings(self) -> list[str]:
        """A column of intervals stands beside its scores, so on screen it need not name them."""
        return [
            "95% interval" if any(row[index].interval for row in self.sheet.rows) else heading
            for index, heading in enumerate(self.sheet.lower_headings)
        ]

    @property
    def is_crowded(self) -> bool:
        return len(self.sheet.columns) > MOST_ROOMY_COLUMNS - bool(self.sheet.groups)

    @property
    def better(self) -> list[int]:
        """For each column, 1 if its highest value is marked as best, -1 if its lowest is, and 0 if none is."""
        directions = []
        for index in range(len(self.sheet.columns)):
            cells = [row[index] for row in self.sheet.rows]
            known = [cell.value for cell in cells if cell.value is not None and not isnan(cell.value)]
            best = [cell.value for cell in cells if cell.best]
            directions.append(0 if not best else 1 if max(known) in best else -1)
        return directions


@dataclass(frozen=True)
class Plots:
    charts: Sequence[Chart]
    ranked: Sequence[str]
    """The trackers' labels, best first."""
    share_legend: bool = False
    """Many small charts under one legend."""

    @property
    def remarks(self) -> Remarks:
        said = {label: dict[str, None]() for label in self.ranked}
        for series in (series for chart in self.charts for series in chart.series):
            said[series.label] |= dict.fromkeys(series.remarks)
        return {label: list(own) for label, own in said.items()}


class Lane(NamedTuple):
    """One tracker on one sequence. Its curves hold a percentage for each step, a byte each."""

    overlap: bytes
    confidence: bytes
    confidence_range: tuple[float, float]
    """What its 0 and 100 percent stand for."""
    losses: bytes
    """The first and last frame of each loss of the target, counted from 1, as little-endian 32-bit numbers."""


class Timeline(NamedTuple):
    name: str
    frames: int
    step: int
    """How many frames each value of a curve is the mean of."""
    lanes: Sequence[Lane]
    """In the order of the ranking. A very large report has them only for the best trackers."""
    marks_failures: bool
    """Whether the losses are failures that the experiment marked, and not just frames without overlap."""
    runs: int
    """The most episodes and repetitions that a tracker has. A lane shows the first."""


@dataclass(frozen=True)
class Sequences:
    """Every tracker's score on every sequence. That can be too many cells for a `Table`."""

    table: Table
    """With columns for the best trackers only. The page's script builds the others from `scores`."""
    first_row: TextTable
    """With a column for every tracker, for the headings of exports."""
    ranked: Sequence[str]
    scores: Floats
    """(sequences, trackers)"""
    digits: int
    higher_is_better: bool
    timelines: Sequence[Timeline]
    scope: str


class Box(NamedTuple):
    label: str
    outlines: Sequence[Floats]
    """(V, 2) each. There is none if the tracker gave no region, and several for a mask in pieces."""
    state: str
    """Its overlap, or why it has none."""


class Frame(NamedTuple):
    title: str
    jpeg: bytes
    size: tuple[int, int]
    view: Sequence[float]
    """The x, y, width and height of the part that is shown at first."""
    truth: Sequence[Floats]
    boxes: Sequence[Box]


@dataclass(frozen=True)
class Frames:
    rows: Sequence[Sequence[Frame]]
    ranked: Sequence[str]
    scope: str
    remarks: Remarks


type Block = Table | Plots | Sequences | Frames


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    blocks: Sequence[Block] = ()
    command: str = ""
    hint: str = ""
    """How to use it. Left out on paper and without JavaScript."""


class Lead(NamedTuple):
    """Who leads, for the top of the page."""

    benchmark: str
    sentence: str


@dataclass(frozen=True)
class Chapter:
    title: str
    badges: Sequence[str] = ()
    sections: Sequence[Section] = ()
    lead: Lead | None = None
