"""`harness reproduce` and `harness verdicts`. Heavy imports wait until they run, to keep `harness --help` quick."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from harness import ExitCode
from harness.cli import options, takes_selection

if TYPE_CHECKING:
    from harness.scoring import Evaluation, Selection

    from .cited import PaperTable

Out = Annotated[Path | None, Option(metavar="FILE", help="Default: <results>/report.html.")]
Tables = Annotated[
    list[str] | None,
    Option("--table", metavar="N", help="Only this table: TSDTrack's 2 to 7, headline, or siamcar:N. Repeatable."),
]


def reproduce(
    table: Tables = None,
    settings: options.Settings = None,
    results: options.Results = options.DEFAULT_RESULTS,
    out: Out = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would be run, for which tables.")] = False,
    workers: options.Workers = None,
    device: options.Device = "auto",
    ray: options.RayAddress = None,
) -> None:
    """Run what the papers' tables need, then report. Datasets are found under $HARNESS_DATA."""
    from harness import Registry, log
    from harness.cli import exit_if_failed
    from harness.running import Resources, Run, parse_settings, sharing_imports
    from harness.scoring import evaluate

    from .cited import chosen_tables
    from .instructions import Reproduction
    from .page import write_report
    from .reproduction import describe, plan

    registry, tables, evaluations = Registry(), chosen_tables(table or ()), []
    steps = plan(registry, tables, parse_settings(settings or ()), results)
    for line in describe(steps, results):
        log.info("%s", line)
    if dry_run:
        return
    unconfirmed = False
    with sharing_imports():
        for step in steps:
            protocol, resources = step.protocol, Resources(workers, device=device, ray=ray)
            stored = Run(list(step.fills), step.dataset, protocol, results, resources=resources).execute()
            unconfirmed |= len(stored) < len(step.fills)
            sets = [*stored, *step.added_results(results)]
            evaluations.append(evaluate(step.dataset, sets, protocol, registry=registry))
    _print_verdicts(tables, evaluations, options.Format.TABLE)
    out = out or results / "report.html"
    words = [*(f"--table={key}" for key in table or ()), *(f"--set={setting}" for setting in settings or ())]
    words += [f"--device={device}"] * (device != "auto") + [f"--ray={ray}"] * bool(ray)
    command = shlex.join(["harness", "reproduce", *words, "--results", str(results), "--out", str(out)])
    if data := os.environ.get("HARNESS_DATA"):
        command = f"HARNESS_DATA={shlex.quote(data)} {command}"
    print(f"Report: {write_report(evaluations, out, Reproduction(command, results, tables)).absolute()}")
    exit_if_failed(evaluations)
    if unconfirmed:
        raise Exit(ExitCode.TRACKER_FAILED)


@takes_selection("protocol", "attributes")
def verdicts(selection: Selection, table: Tables = None, layout: options.OutputFormat = options.Format.TABLE) -> None:
    """Say whether stored results support each gain that the TSDTrack paper claims. It runs nothing."""
    from harness import InputError
    from harness.cli import exit_if_failed

    from .cited import chosen_tables

    tables = chosen_tables(table or ())
    if table and (without := [each.title for each in tables if not each.claims]):
        raise InputError(f"'{without[0]}' has no verdicts: those are for --table 3, 4, 6 and 7.")
    evaluations = selection.evaluate()
    _print_verdicts(tables, evaluations, layout)
    exit_if_failed(evaluations)


def _print_verdicts(tables: Sequence[PaperTable], evaluations: Sequence[Evaluation], layout: options.Format) -> None:
    from harness.cli import print_tables

    from .ranking import Rescored
    from .verdict_tables import verdict_data, verdict_sheet
    from .verdicts import findings

    available = [Rescored(each) for each in evaluations]
    by_table = [findings(table, available) for table in tables if table.claims]
    if layout in (options.Format.CSV, options.Format.JSON):
        print_tables([verdict_data([finding for found in by_table for finding in found])], layout)
    else:
        print_tables(map(verdict_sheet, by_table), layout)
