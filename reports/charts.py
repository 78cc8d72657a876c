"""What each figure shows, as plain data. `harness plot` and the page both draw from these."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

import harness
from harness import Floats
from harness.scoring import ALL, Evaluation, Metric, Scatter, by_remark, caveats, quantities, timing

FEWEST_SPOKES = 3
LONGEST_CODE = 4
TIMELINES = {"overlap": "Overlap", "center_error": "Centre error (px)", "confidence": "Confidence"}


class Shape(StrEnum):
    LINES = "lines"
    POINTS = "points"
    RADAR = "radar"


class Axis(NamedTuple):
    title: str
    limits: tuple[float, float] | None = None
    log: bool = False


class Band(NamedTuple):
    """A shaded range of x."""

    low: float
    high: float
    label: str


@dataclass(frozen=True, eq=False)
class Series:
    """One tracker's line or point."""

    label: str
    x: Floats
    y: Floats
    score: float = math.nan
    """For the legend."""
    remarks: Sequence[str] = ()
    """What a reader must know of this tracker's scores."""
    marks: Sequence[float] = ()
    """The x of each failure."""


@dataclass(frozen=True, eq=False)
class Chart:
    kind: str
    """Its name for `harness plot`."""
    shape: Shape
    title: str
    scope: str
    """The dataset, how much of it, and the protocol."""
    x: Axis
    y: Axis
    series: Sequence[Series]
    """Best first."""
    score_title: str = ""
    band: Band | None = None
    spokes: Sequence[str] = ()
    """A radar's attributes."""

    @property
    def notes(self) -> list[str]:
        return list(by_remark({each.label: list(each.remarks) for each in self.series}))

    def only(self, labels: Collection[str]) -> Chart:
        return replace(self, series=[each for each in self.series if each.label in labels])


def scope(evaluation: Evaluation) -> str:
    dataset = evaluation.dataset
    part = f" ({len(dataset.sequences)} of {dataset.total})" if len(dataset.sequences) < dataset.total else ""
    synthetic = ", synthetic" if dataset.spec.synthetic else ""
    return f"{dataset.folder}{part}{synthetic}, {evaluation.protocol}"


def _best_first(series: list[Series], metric: Metric) -> list[Series]:
    sign = -1 if metric.higher_is_better else 1
    return sorted(series, key=lambda each: (math.isnan(each.score), sign * each.score))


def _title(evaluation: Evaluation, subset: str, overall: str) -> str:
    if subset == ALL:
        return overall
    name, members = evaluation.attributes.names[subset], evaluation.attributes.members.get(subset)
    return name if members is None else f"{name} ({members.sum():.0f})"


def curve(evaluation: Evaluation, name: str, subset: str = ALL) -> Chart:
    declared = next(each for each in evaluation.scorer.curves if each.name == name)
    metric, band = declared.metric, None
    if declared.band:
        low, high = declared.band
        band = Band(low, high, f"{metric.short} is the mean over {low:g}-{high:g} frames")
    series = [
        Series(
            each.label,
            *each.scores.points(declared, subset),
            each.scores.value(metric, subset),
            list(caveats(evaluation, each)),
        )
        for each in evaluation.trackers
    ]
    is_share = not any(((each.y < 0) | (each.y > 1 + 1e-9)).any() for each in series)
    limits = declared.x_limits or (float(declared.x[0]), float(declared.x[-1]))
    title, axes = (
        _title(evaluation, subset, declared.title),
        (Axis(declared.x_label, limits), Axis(declared.y_label, (0, 1) if is_share else None)),
    )
    score_title = metric.short if band else metric.title  # the band's label says the rest
    return Chart(name, Shape.LINES, title, scope(evaluation), *axes, _best_first(series, metric), score_title, band)


def scatter(evaluation: Evaluation, declared: Scatter, subset: str = ALL) -> Chart:
    lead, series = evaluation.metrics[0], []
    for each in evaluation.trackers:
        x, y, score = (each.scores.value(metric, subset) for metric in (declared.x, declared.y, lead))
        series.append(Series(each.label, np.array([x]), np.array([y]), score, list(caveats(evaluation, each))))
    title, axes = _title(evaluation, subset, declared.title), (Axis(declared.x.title), Axis(declared.y.title))
    return Chart(declared.name, Shape.POINTS, title, scope(evaluation), *axes, _best_first(series, lead), lead.title)


def speed(evaluation: Evaluation, metric: Metric | None = None, subset: str = ALL) -> Chart | None:
    """None if no tracker was timed. The speed is that on all sequences."""
    metric, series = metric or evaluation.metrics[0], []
    for each in evaluation.trackers:
        if each.fps > 0:
            score, remarks = each.scores.value(metric, subset), [*caveats(evaluation, each), *timing(evaluation, each)]
            series.append(Series(each.label, np.array([each.fps]), np.array([score]), score, remarks))
    if not series:
        return None
    rates, title = [float(each.x[0]) for each in series], _title(evaluation, subset, "Speed against accuracy")
    axes = Axis("FPS (single stream)", (min(rates) / 2, max(rates) * 2), log=True), Axis(metric.title)
    return Chart("speed", Shape.POINTS, title, scope(evaluation), *axes, _best_first(series, metric), metric.title)


def timeline(evaluation: Evaluation, sequence: harness.Sequence, quantity: str, span: tuple[int, int] | None) -> Chart:
    """One of `TIMELINES` from the first to the last frame number of `span`. The legend has its mean there."""
    first, last = span or (1, len(sequence.boxes))
    x, series = np.arange(first, last + 1.0), []
    for each, results in zip(evaluation.trackers, evaluation.frames(sequence), strict=True):
        y = quantities(sequence, results)[quantity][first - 1 : last]
        failures = [] if results.failures is None else (results.failures + 1).tolist()
        if (known := np.isfinite(y)).any():
            marks = [number for number in failures if first <= number <= last]
            series.append(Series(each.label, x, y, float(y[known].mean()), list(caveats(evaluation, each)), marks))
    axes = (
        Axis("Frame", (first, max(last, first + 1))),
        Axis(TIMELINES[quantity], (0, 1) if quantity == "overlap" else None),
    )
    series.sort(key=lambda each: each.score, reverse=quantity != "center_error")
    return Chart("timeline", Shape.LINES, sequence.name, scope(evaluation), *axes, series, "Mean")


def scored_attributes(evaluation: Evaluation) -> list[str]:
    lead, scores = evaluation.scorer.metrics[0], evaluation.trackers[0].scores
    return [code for code in evaluation.attributes.names if not np.isnan(scores.value(lead, code))]


def radar(evaluation: Evaluation, metric: Metric | None = None, codes: Sequence[str] = ()) -> Chart | None:
    """By default, of the first metric and every attribute. None if there are too few."""
    metric, codes = metric or evaluation.metrics[0], codes or scored_attributes(evaluation)
    if len(codes) < FEWEST_SPOKES:
        return None
    series = [
        Series(
            each.label,
            np.arange(len(codes), dtype=float),
            np.array([each.scores.value(metric, code) for code in codes]),
            each.scores.value(metric),
            list(caveats(evaluation, each)),
        )
        for each in evaluation.trackers
    ]
    name = metric.short if metric.title.startswith(metric.short + " ") else metric.title
    title, axes = f"{name} by attribute", (Axis("Attribute"), Axis(metric.title))
    spokes = [code if len(code) <= LONGEST_CODE else evaluation.attributes.names[code] for code in codes]
    return Chart(
        "radar", Shape.RADAR, title, scope(evaluation), *axes, _best_first(series, metric), metric.title, spokes=spokes
    )


def overview(evaluation: Evaluation) -> list[Chart]:
    """The plots over all sequences that this experiment has."""
    charts = [curve(evaluation, each.name) for each in evaluation.scorer.curves]
    charts += [scatter(evaluation, each) for each in evaluation.scorer.scatters]
    if timed := speed(evaluation):
        charts.append(timed)
    return charts


def by_attribute(evaluation: Evaluation) -> list[Chart]:
    """The first curve, for each attribute."""
    names = [each.name for each in evaluation.scorer.curves[:1]]
    return [curve(evaluation, name, code) for name in names for code in scored_attributes(evaluation)]
