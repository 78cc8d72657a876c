"""Prints tables to stdout."""

import json
import math
import textwrap
from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import TYPE_CHECKING

import typer

from ..base.errors import ExitCode, InputError
from ..files.text_table import Cell, TextTable, csv_text
from .options import Format

if TYPE_CHECKING:
    from ..scoring.by_frame import FrameRows
    from ..scoring.evaluation import Evaluation

MOST_PRINTED_FRAMES = 20_000
_DATA = (Format.CSV, Format.JSON)


def print_tables(tables: Iterable[TextTable], layout: Format = Format.TABLE) -> None:
    for number, table in enumerate(tables):
        if layout == Format.TABLE:
            _print_for_terminal(table)
        else:
            print("\n" if number else "", table_text(table, layout), sep="", end="")


def table_text(table: TextTable, layout: Format, label: str = "") -> str:
    """`label` is for LaTeX."""
    if layout == Format.JSON:
        names = table.headings if table.groups else table.columns
        return _json_text(names, ([cell.data for cell in row] for row in table.rows))
    if layout == Format.CSV:
        return table.csv()
    return table.markdown() if layout == Format.MARKDOWN else table.latex(label)


def _json_text(columns: Sequence[str], rows: Iterable[Iterable[str | float]]) -> str:
    plain = ([None if isinstance(value, float) and math.isnan(value) else value for value in row] for row in rows)
    return json.dumps([dict(zip(columns, row, strict=True)) for row in plain], indent=1) + "\n"


def _print_for_terminal(table: TextTable) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console()
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    if not console.is_terminal:
        console.width = 1000  # a pipe or a log should get whole lines
    groups = table.upper_headings
    for index, (name, numeric) in enumerate(zip(table.lower_headings, table.numeric, strict=True)):
        is_first = index == 0 or groups[index] != groups[index - 1]
        heading = (
            f"{textwrap.fill(groups[index], 12, break_long_words=False)}\n{name}"
            if is_first and groups[index]
            else name
        )
        grid.add_column(Text(heading), justify="right" if numeric else "left", overflow="fold")
    for index, row in enumerate(table.rows):
        cells = (Text(cell.text, "bold" if cell.best else "underline" if cell.second else "") for cell in row)
        grid.add_row(*cells, style="reverse" if index == table.highlighted else None)
    console.print(Text(table.title, "bold"), grid, *(Text(note, "dim") for note in table.all_notes), sep="\n")
    console.print()


def _print_rows(columns: Sequence[str], rows: Iterable[Iterable[str | float]], layout: Format) -> None:
    print(csv_text([columns, *rows]) if layout == Format.CSV else _json_text(columns, rows), end="")


def print_scores(evaluations: Sequence[Evaluation], layout: Format = Format.TABLE, *, attributes: bool = False) -> None:
    from ..scoring import notes, table

    if layout in _DATA:
        _print_rows(table.Row._fields, table.rows(evaluations), layout)
        for each in evaluations:
            notes.log_notes(each)
        return
    tables = []
    for each in evaluations:
        tables.append(table.ranking(each))
        if attributes:
            tables.append(table.with_caveats(table.by_attribute(each, each.metrics[0]), each))
    print_tables(tables, layout)


def print_by_sequence(evaluations: Sequence[Evaluation], layout: Format) -> None:
    from ..scoring import table

    if layout in _DATA:
        _print_rows(table.Row._fields, table.sequence_rows(evaluations), layout)
    else:
        ranked = (each for each in evaluations if each.trackers)
        print_tables((table.by_sequence(each, metric) for each in ranked for metric in each.metrics), layout)


def print_by_frame(evaluations: Sequence[Evaluation], layout: Format) -> None:
    from ..scoring.by_frame import COLUMNS, frame_rows

    if layout == Format.CSV:
        print(csv_text([COLUMNS]), end="")
        for part in frame_rows(evaluations):
            print(_csv_lines(part), end="")
        return
    rows = (row for part in frame_rows(evaluations) for row in part.rows())
    if layout == Format.JSON:
        _print_rows(COLUMNS, rows, layout)
        return
    count = sum(len(each.trackers) * len(one.boxes) for each in evaluations for one in each.dataset.sequences)
    if count > MOST_PRINTED_FRAMES:
        raise InputError(
            f"That is {count:,} rows, and --format {layout} takes {MOST_PRINTED_FRAMES:,}. "
            "Pass --format csv, or choose with --sequence and --tracker."
        )
    print_tables([TextTable("Frame by frame", COLUMNS, [list(map(_cell, row)) for row in rows])], layout)


def _cell(value: str | float) -> Cell:
    return Cell(value) if isinstance(value, str) else Cell.number(value, "d" if isinstance(value, int) else ".3f")


def _csv_lines(part: FrameRows) -> str:
    """Arrow writes numbers several times as fast as Python."""
    import pyarrow
    import pyarrow.csv

    numbers = {name: pyarrow.array(each, from_pandas=True) for name, each in part.columns.items()}
    text = BytesIO()
    pyarrow.csv.write_csv(pyarrow.table(numbers), text, pyarrow.csv.WriteOptions(include_header=False))
    names = csv_text([part.names]).removesuffix("\n")
    return "".join(f"{names},{line}" for line in text.getvalue().decode().splitlines(keepends=True))


def exit_if_failed(evaluations: Sequence[Evaluation]) -> None:
    """Once all that could be scored has been shown."""
    from ..scoring.faults import IncompleteError

    errors = (error for each in evaluations for error in each.left_out.values())
    if damaged := [str(error) for error in errors if not isinstance(error, IncompleteError)]:
        raise InputError("\n".join(damaged))
    if any(each.failed for each in evaluations):
        raise typer.Exit(ExitCode.TRACKER_FAILED)
