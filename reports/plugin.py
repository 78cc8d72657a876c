"""Registers the HTML report, and the commands `table`, `plot`, `report`, `reproduce` and `verdicts`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import harness
from harness.cli import exit_if_failed, takes_selection

from . import api
from .plot_command import plot
from .reproduce_command import Out, reproduce, verdicts
from .table_command import table

if TYPE_CHECKING:
    from harness.scoring import Evaluation, Selection


@takes_selection()
def report(selection: Selection, out: Out = None) -> None:
    """Write one self-contained HTML report."""
    from harness.scoring import keeping_parsed_files

    with keeping_parsed_files():
        evaluations = selection.evaluate()
        written = evaluations[0].registry.write_report(evaluations, out or selection.results / "report.html")
    print(f"Report: {written}")
    exit_if_failed(evaluations)


@harness.hookimpl
def harness_add_commands() -> list[harness.CommandSpec]:
    return [
        harness.CommandSpec("table", table, api.table),
        harness.CommandSpec("plot", plot, api.plot),
        harness.CommandSpec("report", report),
        harness.CommandSpec("reproduce", reproduce),
        harness.CommandSpec("verdicts", verdicts),
    ]


@harness.hookimpl(trylast=True)
def harness_write_report(evaluations: Sequence[Evaluation], out: Path) -> Path:
    from .page import write_report

    return write_report(evaluations, out)
