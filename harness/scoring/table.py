"""Evaluations as one tidy table, and the notes that must go with their scores."""

from collections.abc import Iterable, Iterator, Sequence
from math import nan
from typing import NamedTuple

import numpy as np

from ..errors import listing
from ..sheets import Cell, Sheet
from .evaluation import FPS, Evaluation, TrackerScores
from .tallies import ALL, Metric

UNTUNED = "untuned"
"""The subset of sequences that a tracker's weights and settings were not chosen on."""


class Row(NamedTuple):
    dataset: str
    tracker: str
    protocol: str
    subset: str
    metric: str
    value: float
    definition: str
    coverage: str
    note: str


def rows(evaluations: Iterable[Evaluation]) -> Iterator[Row]:
    for each in evaluations:
        dataset, protocol, coverage = each.dataset.folder, each.protocol.name, each.dataset.coverage
        for tracker in each.trackers:
            start, note = (dataset, tracker.label, protocol), "; ".join(remarks(each, tracker))
            for subset in (ALL, *each.attributes.names):
                mark = "derived attribute" if subset != ALL and each.attributes.derived else ""
                for metric in each.scorer.metrics:
                    value = tracker.scores.value(metric, subset)
                    yield Row(*start, subset, metric.name, value, metric.title, coverage, mark or note)
            if any(tuned := each.tuned(tracker)):
                others = f"{tuned.count(False)} of {each.dataset.total} sequences"
                for metric in each.scorer.metrics:
                    value = float(tracker.scores.values(metric, ALL, 1.0 - np.array(tuned)))
                    yield Row(*start, UNTUNED, metric.name, value, metric.title, others, "")
            if not np.isnan(tracker.fps):
                yield Row(*start, ALL, FPS.name, tracker.fps, FPS.title, coverage, "")
        for label, errors in each.failed.items():
            for metric in each.scorer.metrics:
                yield Row(dataset, label, protocol, ALL, metric.name, nan, metric.title, coverage, incomplete(errors))


def incomplete(errors: dict[str, str]) -> str:
    return f"incomplete, so not ranked: failed on {listing(errors)}"


def remarks(evaluation: Evaluation, tracker: TrackerScores) -> Iterator[str]:
    if tracker.nan_rows:
        yield f"{tracker.nan_rows:,} NaN rows"
    if tracker.cut_rows:
        yield f"{tracker.cut_rows:,} rows past the ends of sequences were cut"
    if any(tuned := evaluation.tuned(tracker)):
        lead = evaluation.scorer.metrics[0]
        rest = float(tracker.scores.values(lead, ALL, 1.0 - np.array(tuned)))
        others = f" ({lead.title} on the other {tuned.count(False)}: {rest:.3f})"
        yield f"tuned on {'all' if all(tuned) else sum(tuned)} of these sequences{'' if all(tuned) else others}"
    record = tracker.results.record
    if record and record.changed_since(each.record for each in evaluation.sets):
        yield "made with other code than a later run of the same tracker"
    if record and record.protocol != evaluation.protocol.name and record.experiment == "reset":
        yield f"run with the resets of the {record.protocol} protocol"


def notes(evaluation: Evaluation) -> Iterator[str]:
    if evaluation.common_only:
        yield f"Only the {len(evaluation.dataset.sequences)} sequences that all trackers have in common are scored."
    sharing: dict[str, list[str]] = {}
    for tracker in evaluation.trackers:
        for remark in remarks(evaluation, tracker):
            sharing.setdefault(remark, []).append(tracker.label)
    for remark, labels in sharing.items():
        yield f"{'Every tracker' if len(labels) == len(evaluation.trackers) > 2 else ', '.join(labels)}: {remark}."
    for label, errors in evaluation.failed.items():
        yield f"{label}: {incomplete(errors)}."


def heading(evaluation: Evaluation) -> str:
    return f"{evaluation.dataset.folder}, {evaluation.dataset.coverage}, {evaluation.protocol.name} protocol"


def score_cells(metric: Metric, values: Sequence[float]) -> list[Cell]:
    """A column of scores, with the best marked."""
    known = [value for value in values if not np.isnan(value)]
    best = (max if metric.higher_is_better else min)(known) if len(known) > 1 else None
    layout = ".1f" if metric.is_count or metric is FPS else ".3f"
    return [Cell.number(value, layout, best=value == best) for value in values]


def ranking(evaluation: Evaluation) -> Sheet:
    trackers, metrics = evaluation.trackers, list(evaluation.scorer.metrics)
    columns = [score_cells(metric, [each.scores.value(metric) for each in trackers]) for metric in metrics]
    if not np.isnan(speeds := [each.fps for each in trackers]).all():
        metrics.append(FPS)
        columns.append(score_cells(FPS, speeds))
    lines = [[Cell(each.label), *cells] for each, *cells in zip(trackers, *columns, strict=True)]
    lines += [[Cell(f"{label} (incomplete)"), *[Cell.number(nan)] * len(metrics)] for label in evaluation.failed]
    titles = ["Tracker", *(metric.title for metric in metrics)]
    return Sheet(heading(evaluation), titles, lines, list(notes(evaluation)), evaluation.protocol.name)


def by_attribute(evaluation: Evaluation, metric: Metric) -> Sheet:
    attributes, trackers = evaluation.attributes, evaluation.trackers
    columns = [score_cells(metric, [each.scores.value(metric, code) for each in trackers]) for code in attributes.names]
    lines = [[Cell(each.label), *cells] for each, *cells in zip(trackers, *columns, strict=True)]
    counts = {code: f" ({members.sum():.0f})" for code, members in attributes.members.items()}
    legend = "; ".join(f"{code}: {name.lower()}{counts.get(code, '')}" for code, name in attributes.names.items())
    said = [f"{legend}.{' In brackets: sequences.' if counts else ''}"]
    if attributes.derived:
        place = evaluation.dataset.spec.attribute_files
        said.append("These attributes are derived from the boxes by rule, since the dataset has no labels here.")
        said += [f"The official labels go in {place} under its root."] if place else []
    elif attributes.unlabelled:
        said.append(f"{attributes.unlabelled} sequences have no labels, and count under no attribute.")
    title = f"{metric.title} by {'derived ' * attributes.derived}attribute: {heading(evaluation)}"
    return Sheet(title, ["Tracker", *attributes.names], lines, said, f"{metric.title}, {evaluation.protocol.name}")
