"""`harness table`. Heavy imports wait until it runs, to keep `harness --help` quick."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from harness import InputError
from harness.cli import options, takes_selection

if TYPE_CHECKING:
    from harness.files import TextTable
    from harness.scoring import Selection

    from .comparison import Comparison

Format = options.Format
_SUFFIXES = {".tex": Format.LATEX, ".md": Format.MARKDOWN, ".csv": Format.CSV, ".json": Format.JSON}


@takes_selection()
def table(
    selection: Selection,
    metric: Annotated[
        list[str] | None,
        Option(metavar="[DATASET:]NAME", help="A column, such as success or fps. Repeatable. Default: all but fps."),
    ] = None,
    sort: Annotated[
        str | None,
        Option(metavar="METRIC", help="Put the best first. Default: the order of --tracker, or of the RESULT_DIRs."),
    ] = None,
    highlight: Annotated[str | None, Option(metavar="NAME", help="The tracker whose row stands out.")] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="The caption's first sentence.")] = None,
    layout: Annotated[Format | None, Option("--format", help="Default: by --out's ending, or else table.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write a .tex, .md, .csv or .json file.")] = None,
) -> None:
    """A paper's table: trackers down, benchmarks and metrics across."""
    from harness.cli import exit_if_failed, print_tables
    from harness.scoring import notes

    layout = file_format(out, layout) if out else layout or Format.TABLE
    comparison = compare(selection, metric or (), sort)
    printed = comparison.table(highlight, title)
    if out:
        write_table(printed, out, layout)
        print(out)
    else:
        print_tables([printed], layout)
    for each in comparison.evaluations:
        notes.log_notes(each, shown=() if layout in (Format.CSV, Format.JSON) else printed.all_notes)
    exit_if_failed(comparison.evaluations)


def compare(selection: Selection, metrics: Sequence[str], sort: str | None) -> Comparison:
    from .comparison import Comparison

    evaluations = selection.evaluate()
    names = [name.strip() for given in metrics for name in given.split(",")]
    return Comparison(evaluations, names, selection.positions(evaluations), sort)


def file_format(out: Path, given: Format | None) -> Format:
    layout = given or _SUFFIXES.get(out.suffix.lower())
    if layout is None or layout == Format.TABLE:
        raise InputError(f"--out {out} must end in .tex, .md, .csv or .json, or have one of those as --format.")
    return layout


def write_table(printed: TextTable, out: Path, layout: Format) -> None:
    from harness.cli import table_text
    from harness.files import write_atomically

    label = "tab:" + re.sub(r"[^A-Za-z0-9]+", "-", out.stem)
    write_atomically(out.expanduser(), table_text(printed, layout, label).encode(errors="replace"))
