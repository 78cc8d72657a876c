"""The tables that rank trackers: with intervals, and under other protocols."""

from collections.abc import Mapping
from dataclasses import replace
from math import isnan, nan

from harness import InputError
from harness.files import DASH, Cell, TextTable
from harness.scoring import Evaluation, ProtocolScores, ResultError, table

from . import uncertainty
from .blocks import Section, Table


def _interval_cell(low: float, high: float, layout: str) -> Cell:
    text = DASH if isnan(low) else f"{low:{layout}}{DASH if low >= 0 else ' to '}{high:{layout}}"
    return Cell(text, look="interval", interval=(low, high))


def ranking(evaluation: Evaluation) -> TextTable:
    plain, metrics = table.ranking(evaluation), evaluation.scorer.metrics
    columns, rows = list(plain.columns), [list(row) for row in plain.rows]
    for position, metric in reversed(list(enumerate(metrics, 2))):
        columns.insert(position, f"{metric.title} ({evaluation.protocol}), 95% interval")
        spans = uncertainty.intervals([each.scores for each in evaluation.trackers], metric)
        spans += [(nan, nan)] * (len(rows) - len(spans))  # for those that are not ranked
        for row, span in zip(rows, spans, strict=True):
            row.insert(position, _interval_cell(*span, ".0f" if metric.is_count else ".3f"))
    notes = [f"Intervals: {uncertainty.RESAMPLES:,} bootstrap samples of the sequences.", *plain.notes]
    notes += evaluation.scorer.explanations
    if len(plain.columns) > len(metrics) + 1:
        notes.append("FPS times the tracker's own calls, one sequence at a time, without reading or decoding frames.")
    return replace(plain, columns=columns, rows=rows, notes=notes)


class Rescored:
    """An evaluation's results under the other protocols, each computed once."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.original = evaluation
        self._done: dict[str, Evaluation | None] = {evaluation.protocol: evaluation}

    def under(self, name: str) -> Evaluation | None:
        if name not in self._done:
            self._done[name] = self._evaluate(name) if self.original.dataset.experiment.covers(name) else None
        return self._done[name]

    def _evaluate(self, name: str) -> Evaluation | None:
        sets = [each.results for each in self.original.trackers]
        while sets:
            try:
                return self.original.under(name, sets)
            except InputError as error:  # such as NaN boxes, which pytracking refuses
                refused = [error.results] if isinstance(error, ResultError) else sets
                sets = [each for each in sets if each not in refused]
        return None


def other_protocols(evaluation: Evaluation, protocols: Mapping[str, ProtocolScores]) -> Section:
    if len(protocols) < 2:
        why = "Only one toolkit scores this experiment." if protocols else "Every toolkit scores it in the same way."
        return Section("Other protocols", why)
    labels, tables = list(protocols[evaluation.protocol].values), list[Table]()
    for metric in evaluation.metrics:
        rows = []
        for label in labels:
            values = [each.values.get(label, {}).get(metric.name, nan) for each in protocols.values()]
            layouts = [".0f" if metric.is_count and value.is_integer() else ".4f" for value in values]
            rows.append([Cell.name(label), *map(Cell.number, values, layouts, strict=True)])
        notes = [] if tables else [f"{name}: {evaluation.protocols[name]}" for name in protocols]
        for name, (_, refused, titles) in protocols.items():
            if refused:
                notes.append(f"{name} refuses the files of {', '.join(refused)}.")
            if titles.get(metric.name, metric.title) != metric.title:
                notes.append(f"Under {name}, this is: {titles[metric.name]}.")
        title = f"{metric.title} under each protocol: {evaluation.dataset.folder}, {evaluation.dataset.coverage}"
        tables.append(Table(TextTable(title, ["Tracker", *protocols], rows, notes, metric.title), folded=bool(tables)))
    whose = "The same files" if len(labels) == len(evaluation.trackers) else f"The best {len(labels)} trackers' files"
    return Section("Other protocols", f"{whose}, as each toolkit scores them.", tables)
