"""The closing chapter: how each result was made, and how to make the report again."""

import shlex
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from harness.files import Cell, TextTable, digest
from harness.scoring import Evaluation, RunRecord

from .blocks import Chapter, Section, Table

type Facts = dict[str, Any]


def report_command(evaluations: Sequence[Evaluation], out: Path) -> str:
    first = evaluations[0]
    paths = (
        f"{each.label}={path}" if each in scored.renamed else str(path)
        for scored in evaluations
        for each in scored.sets
        for path in each.paths
    )
    words = ["harness", "report", *dict.fromkeys(paths)]
    chosen = dict.fromkeys((each.dataset.spec.name, each.dataset.root) for each in evaluations)
    for name, root in sorted(chosen, key=lambda pair: pair[1] is None):  # roots go with datasets by position
        words += ["--dataset", name, *["--root", str(root)] * bool(root)]
    words += [*first.options, *["--common"] * any(each.not_in_common for each in evaluations)]
    return shlex.join([*words, "--protocol", first.protocol, "--out", str(out)])


def _described(facts: Facts) -> str:
    known = ((key, value) for key, value in facts.items() if value is not None)
    return "; ".join(f"{key}: {value:.6g}" if isinstance(value, float) else f"{key}: {value}" for key, value in known)


def _circumstances(record: RunRecord) -> Facts:
    return record.environment | {"protocol": record.protocol, "batched": "yes" if record.batched else "no"}


def _rows(evaluations: Sequence[Evaluation], shared: Facts) -> Iterator[list[Cell]]:
    for evaluation in evaluations:
        for each in evaluation.sets:
            details = ["", "", f"Another toolkit's files: {each.path}"]
            if record := each.record:
                known = (key for key in ("source", "weights") if record.identity[key] != digest(b""))
                digests = {f"{key} digest": record.identity[key][:8] for key in known}
                own = {key: value for key, value in _circumstances(record).items() if key not in shared}
                details = list(map(_described, (record.parameters, record.details | digests, own)))
            yield [
                Cell.name(each.label),
                Cell(evaluation.dataset.folder),
                *(Cell(text, look="quiet") for text in details),
            ]


def provenance_chapter(evaluations: Sequence[Evaluation], command: str) -> Chapter:
    runs = [_circumstances(each.record) for evaluation in evaluations for each in evaluation.sets if each.record]
    shared = {
        key: value for run in runs[:1] for key, value in run.items() if all(each.get(key) == value for each in runs)
    }
    columns, notes = ["Tracker", "Dataset", "Parameters", "Model", "Run"], [f"In every run: {_described(shared)}."]
    sheet = TextTable("How each result was made", columns, list(_rows(evaluations, shared)), notes * bool(shared))
    text = (
        f"Scored by tsdtrack-harness {version('tsdtrack-harness')} with NumPy {np.__version__}. This makes the "
        "report again:"
    )
    return Chapter("Provenance", [], [Section("Runs and versions", text, [Table(sheet)], command)])
