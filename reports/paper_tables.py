"""The papers' tables, with each cited value beside the one measured here."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isnan, nan
from pathlib import Path

from harness.dataset import RESET_SUFFIX, name_key, usual_root
from harness.scoring import table as score_tables
from harness.scoring.evaluation import Evaluation, TrackerScores
from harness.scoring.tallies import Metric
from harness.sheets import Cell, Sheet

from . import cited
from .blocks import Chapter, Section, Table
from .cited import Column, PaperTable, Row
from .ranking import Rescored

TUNED, SCRATCH = "\N{DAGGER}", "\N{DOUBLE DAGGER}"
CITED_ONLY = "cited only"
_DETAILS = {"hours": "training hours", "parameters": "parameters", "gflops": "gflops"}
SAME_METHOD = {"weights", "backbone_dir", "calibration", "search_below"}
"""Parameters whose change leaves a tracker the paper's own."""
_EMPTY = Cell("", nan)


def _results_for(row: Row, evaluation: Evaluation | None) -> TrackerScores | None:
    """The row's tracker with the user's own weights if it was run so, and otherwise as it is shipped."""
    names, fitting = {name_key(row.tracker or row.name), name_key(row.name)}, []
    for each in evaluation.trackers if evaluation else []:
        name, _, changes = each.label.partition("@")
        keys = {change.partition("=")[0] for change in changes.split(",") if change}
        if name_key(name) in names and keys <= SAME_METHOD:
            fitting.append((("weights" in keys, len(keys)), each))
    return max(fitting, key=lambda pair: pair[0])[1] if fitting else None


def _metric(column: Column, evaluation: Evaluation) -> Metric:
    """Where GOT-10k is absent, success stands in for its average overlap."""
    metrics = evaluation.scorer.metrics
    return next((each for each in metrics if each.name == column.metric), metrics[0])


class Filled:
    """One of the papers' tables, filled from the results at hand."""

    def __init__(self, table: PaperTable, available: Sequence[Rescored]) -> None:
        self.table, self.marks = table, dict[str, None]()
        self.everywhere = [each.original for each in available]
        own = Row("", "tsdtrack")
        useful = {
            e.original.dataset.folder: e for e in available if any(_results_for(r, e.original) for r in table.all_rows)
        }
        if table.paper == "tsdtrack":  # prefer a dataset on which the paper's own tracker ran
            useful = {name: each for name, each in useful.items() if _results_for(own, each.original)} or useful
        folders = {column: table.nearest(column, useful) for column in table.columns}
        self.sources = {
            column: useful[name].under(table.protocol) if name else None for column, name in folders.items()
        }

    def comparable(self, column: Column) -> bool:
        dataset = source.dataset if (source := self.sources[column]) else None
        return bool(dataset and dataset.folder == column.dataset and len(dataset.sequences) == dataset.total)

    def _value(self, row: Row, column: Column) -> float:
        source = self.sources[column]
        if column.metric in _DETAILS:
            records = (found.results.record for each in self.everywhere if (found := _results_for(row, each)))
            known = (record.details.get(_DETAILS[column.metric]) for record in records if record)
            return float(next((value for value in known if value is not None), nan))
        if not source or not (tracker := _results_for(row, source)):
            return nan
        if column.metric == "fps":
            return tracker.fps
        return tracker.scores.value(_metric(column, source)) * (100 if self.table.percent else 1)

    def _cells(self, row: Row, index: int, column: Column) -> Iterator[Cell]:
        printed, value, source = (row.cited[index] if row.cited else "", self._value(row, column), self.sources[column])
        number = float(printed) if printed[:1].isdigit() else None
        yield Cell(printed, number if printed else nan, look="cited")
        layout = (
            ".2f" if column.metric in _DETAILS else ".1f" if self.table.percent or column.metric == "fps" else ".3f"
        )
        tracker, mark = _results_for(row, source), ""
        if source and tracker and column.dataset and any(tuned := source.tuned(tracker)):
            mark = TUNED
            self.marks[
                f"{TUNED} Its weights or settings were chosen on {sum(tuned)} of the {len(tuned)} "
                f"sequences of {source.dataset.folder}."
            ] = None
        yield _EMPTY if isnan(value) else Cell(f"{value:{layout}}{mark}", value)
        if self.comparable(column):
            record = tracker.results.record if tracker else None
            same_run = not record or record.experiment != "reset" or record.protocol == self.table.protocol
            yield (
                Cell.number(value - number, f"+{layout}")
                if number is not None and not isnan(value) and same_run
                else _EMPTY
            )

    def _name(self, row: Row) -> Cell:
        found = next(filter(None, (_results_for(row, each) for each in self.sources.values())), None)
        details = found.results.record.details if found and found.results.record else {}
        if found and "@" in found.label:
            self.marks[f"{row.name} is measured with {found.label}."] = None
        if "training hours" in details and any(column.metric == "hours" for column in self.table.columns):
            self.marks[
                f"{row.name} here: {details['pairs seen']:,} pairs on {details['training hardware']}, "
                f"in a run that trained {details['trained together']} networks at once."
            ] = None
        if details.get("backbone weights") != "scratch":
            return Cell(row.name)
        self.marks[f"{SCRATCH} This backbone had no ImageNet weights: it was trained from scratch."] = None
        return Cell(f"{row.name} {SCRATCH}")

    def _how_to_fill(self, row: Row) -> Cell:
        missing = [column for column in self.table.columns if isnan(self._value(row, column))]
        if not missing or (not missing[0].dataset and _results_for(row, self.sources[missing[0]])):
            return Cell("")
        if not row.tracker:
            return Cell(CITED_ONLY, look="quiet")
        source = self.sources[missing[0]]
        folder = source.dataset.folder if source else cited.NEAREST.get(missing[0].dataset, ("demo",))[0]
        words = ["harness", "run", "--tracker", row.tracker, "--dataset", folder.removesuffix(RESET_SUFFIX)]
        words += ["--reset"] * folder.endswith(RESET_SUFFIX) + ["--protocol", self.table.protocol] * (
            self.table.protocol != "official"
        )
        if source and source.dataset.root and source.dataset.root != usual_root(source.dataset.spec):
            words += ["--root", str(source.dataset.root)]
        if stored := next((each.path.parent.parent for each in self.everywhere[0].sets if each.record), None):
            words += ["--results", str(stored)] * (stored != Path("results"))
        words += ["--set", "weights=FILE"] * (row.tracker.startswith("siam") and not row.lite)
        return Cell(shlex.join(words), look="command")

    def _where(self) -> Iterator[str]:
        for column, source in self.sources.items():
            if source and column.dataset:
                place = score_tables.heading(source)
                if self.comparable(column):
                    yield f"Measured on {place}."
                else:
                    yield f"Cited on all of {column.dataset}, but measured on {place}: the two cannot be subtracted."
                if (metric := _metric(column, source)).name != column.metric or metric.name == "eao":
                    yield f"Measured here: {metric.title}."
            elif source and column.metric == "fps":
                runs = (each.results.record for row in self.table.all_rows if (each := _results_for(row, source)))
                machines = {
                    f"{r.environment.get('device', 'cpu')}, {r.environment['threads']}-thread workers on "
                    f"{r.environment['hardware']}"
                    for r in runs
                    if r
                }
                yield (
                    f"FPS measured on {source.dataset.folder}, one sequence at a "
                    f"time{''.join(f'; {each}' for each in sorted(machines))}."
                )

    def sheet(self) -> Sheet:
        table, columns = self.table, ["Tracker"]
        for column in table.columns:
            unit = " (%)" * (table.percent and bool(column.dataset))
            source = self.sources[column]
            where = ""
            if source and column.dataset and not self.comparable(column):
                part = len(source.dataset.sequences) < source.dataset.total
                where = f" on {'part of ' * part}{source.dataset.folder}"
            columns += [f"{column.title}{unit}, cited", f"{column.title}{unit}, measured{where}"]
            columns += [f"{column.title}, difference"] * self.comparable(column)
        rows = [
            [
                self._name(row),
                *(cell for each in enumerate(table.columns) for cell in self._cells(row, *each)),
                self._how_to_fill(row),
            ]
            for row in table.all_rows
        ]
        if any(row[-1].text for row in rows):
            columns.append("To fill the empty cells")
        if example := next((row[0].text for row in rows if row[-1].text == CITED_ONLY), None):
            self.marks[f"Cited only: give results in a folder with the row's name, such as {example}, to fill it."] = (
                None
            )
        notes = [*dict.fromkeys(self._where()), *self.marks, *table.notes]
        return Sheet(table.title, columns, [row[: len(columns)] for row in rows], notes, table.protocol)

    def breakdowns(self) -> Iterator[Sheet]:
        for each in self.table.breakdowns:
            column = self.table.columns[each["column"]]
            if source := self.sources[column]:
                shown = [found for row in self.table.all_rows if (found := _results_for(row, source))]
                sheet = score_tables.by_attribute(replace(source, trackers=shown), _metric(column, source))
                gain = f"Cited, on all of {column.dataset}: Model D gains {each['cited']} over SiamCAR."
                yield replace(sheet, title=f"{each['title']}: {sheet.title}", notes=[*sheet.notes, gain])


def paper_chapters(available: Sequence[Rescored]) -> list[Chapter]:
    chapters = []
    for key, paper in cited.papers().items():
        tables = [table for table in cited.tables() if table.paper == key]
        # Published baselines appear in both papers, so only a paper's own trackers call up its tables.
        own = [
            row
            for table in tables
            for row in table.all_rows
            if row.lite or row.tracker.startswith(key + "-" * (key != "tsdtrack"))
        ]
        if any(_results_for(row, each.original) for row in own for each in available):
            filled = [Filled(table, available) for table in tables]
            sections = [Section("Sources", f"Cited values are in italics, from {paper['source']}. {paper['caution']}")]
            sections += [
                Section(each.table.title, "", [Table(each.sheet(), grouped=True), *map(Table, each.breakdowns())])
                for each in filled
                if not each.table.headline
            ]
            if headlines := [Table(each.sheet(), grouped=True) for each in filled if each.table.headline]:
                sections.append(Section("Headline figures", "", headlines))
            chapters.append(Chapter(paper["title"], ["cited beside measured"], sections))
    return chapters
