"""A table of text and numbers, and its CSV, Markdown and LaTeX forms. Names stay text in each."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from io import StringIO

from . import latex
from .latex import LatexParts, escape_latex

DASH = "\N{EN DASH}"
COLUMN_LETTERS = 62
"""About how much of a table fits into one column of a two-column page."""


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None
    """At full precision, for sorting and CSV; None for words."""
    best: bool = False
    look: str = ""
    """How a report sets it: `quiet`, `interval`, `cited`, `command` or `trace`."""
    second: bool = False
    interval: tuple[float, float] | None = None
    """In CSV, these two numbers take the place of the text."""
    tracker: str = ""
    """The label of the tracker that it names."""

    @classmethod
    def number(cls, value: float, layout: str = ".3f", *, best: bool = False) -> Cell:
        return cls(DASH if math.isnan(value) else format(value, layout), value, best)

    @classmethod
    def name(cls, label: str) -> Cell:
        return cls(label, tracker=label)

    @property
    def data(self) -> str | float:
        return self.text if self.value is None else self.value


def by_remark(said: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """A line for each remark, with the trackers that it is about."""
    sharing: dict[str, list[str]] = {}
    for label, own in said.items():
        for remark in own:
            sharing.setdefault(remark, []).append(label)
    for remark, labels in sharing.items():
        yield f"{'Every tracker' if len(labels) == len(said) > 2 else ', '.join(labels)}: {remark}."


def _csv_value(value: str | float) -> str:
    if isinstance(value, str):  # a spreadsheet would run these as formulas
        return f"'{value}" if value.startswith(("=", "+", "-", "@", "\t", "\r")) else value
    if isinstance(value, int):
        return str(value)
    return "" if math.isnan(value) else repr(float(value))


def csv_text(rows: Iterable[Iterable[str | float]]) -> str:
    text = StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_csv_value, row) for row in rows)
    return text.getvalue()


def _csv_fields(*values: str | float) -> str:
    # The writer quotes a lone empty field, so the row gets one more, which is cut off with its comma.
    return csv_text([[*values, ""]]).removesuffix(",\n")


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", text.replace("\n", " "))


def _joined(group: str, name: str, separator: str) -> str:
    return f"{group}{separator}{name}" if group else name


@dataclass(frozen=True)
class TextTable:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    protocol: str = ""
    """Added to the heading of each numeric column when the table leaves the harness."""
    unscored: Sequence[str] = ()
    """Numeric columns, or groups of them, that the protocol has no bearing on."""
    remarks: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What a reader must know of each tracker, by label. CSV has no notes, so there it goes beside the scores."""
    groups: Sequence[str] = ()
    """If there are two rows of headings, each column's upper one, or an empty string."""
    short_columns: Sequence[str] = ()
    """If given, the headings in print, which `notes` must then explain."""
    highlighted: int | None = None
    """A row's index."""
    caption: str = ""
    """LaTeX's title, if `title` will not do after its own "Table 1:"."""

    @property
    def all_notes(self) -> list[str]:
        return list(dict.fromkeys([*self.notes, *by_remark(self.remarks)]))

    @property
    def numeric(self) -> list[bool]:
        return [any(row[index].value is not None for row in self.rows) for index in range(len(self.columns))]

    @property
    def upper_headings(self) -> Sequence[str]:
        return self.groups or [""] * len(self.columns)

    @property
    def lower_headings(self) -> Sequence[str]:
        return self.short_columns or self.columns

    @property
    def _with_protocol(self) -> list[str]:
        names = []
        for group, name, numeric in zip(self.upper_headings, self.columns, self.numeric, strict=True):
            is_score = numeric and (group or name) not in self.unscored
            names.append(f"{name} ({self.protocol})" if is_score and self.protocol else name)
        return names

    @property
    def headings(self) -> list[str]:
        """Each says all that there is to say of its column."""
        return [_joined(*pair, ", ") for pair in zip(self.upper_headings, self._with_protocol, strict=True)]

    def csv_parts(self) -> list[list[str]]:
        """The headings, then the rows, with one quoted string for each column. An interval's holds two fields."""
        said = {label: "; ".join(own) for label, own in self.remarks.items() if own}
        headings = [
            f"{heading}; {said[name]}" if name in said else heading
            for name, heading in zip(self.columns, self.headings, strict=True)
        ]
        columns = []
        for index, heading in enumerate(headings):
            cells = [row[index] for row in self.rows]
            if any(cell.interval for cell in cells):
                bounds = [_csv_fields(*(cell.interval or ("", ""))) for cell in cells]
                columns.append([_csv_fields(f"{heading}, low", f"{heading}, high"), *bounds])
            else:
                columns.append([_csv_fields(heading), *(_csv_fields(cell.data) for cell in cells)])
        named = ([label for cell in row if (label := cell.tracker or cell.text) in said] for row in self.rows)
        notes = ["; ".join(f"{label}: {said[label]}" for label in labels) for labels in named]
        if any(notes):
            columns.append(["Note", *map(_csv_fields, notes)])
        return [list(row) for row in zip(*columns, strict=True)]

    def csv(self) -> str:
        return "".join(",".join(row) + "\n" for row in self.csv_parts())

    def _marked(self, texts: Sequence[Sequence[str]], bold: str, underlined: str) -> list[list[str]]:
        """`bold` and `underlined` are templates. A highlighted row has its name in bold."""
        rows = []
        for index, (cells, row) in enumerate(zip(self.rows, texts, strict=True)):
            marked = [
                bold % text if cell.best else underlined % text if cell.second else text
                for cell, text in zip(cells, row, strict=False)
            ]
            if index == self.highlighted:
                marked[0] = bold % row[0]
            rows.append(marked)
        return rows

    def markdown(self) -> str:
        names = zip(self.upper_headings, self.short_columns or self._with_protocol, strict=True)
        texts = [[_markdown(cell.text) for cell in row] for row in self.rows]
        rows = [
            [_markdown(_joined(*pair, " ")) for pair in names],
            ["--:" if numeric else ":--" for numeric in self.numeric],
            *self._marked(texts, "**%s**", "<ins>%s</ins>"),  # GitHub drops <u>
        ]
        table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return "\n\n".join([_markdown(self.title), table, *map(_markdown, self.all_notes)]) + "\n"

    def latex_parts(self) -> LatexParts:
        """Without the column of commands, the remarks, or any cell in bold or underlined."""
        count = len(self.columns) - any(row[-1].look == "command" for row in self.rows)
        widths = [max((len(row[index].text) for row in self.rows), default=0) for index in range(count)]
        numeric, names = self.numeric[:count], (self.short_columns or self._with_protocol)[:count]
        alignments = [
            "r" if is_numeric else "p{16em}" if width > 40 else "l"
            for is_numeric, width in zip(numeric, widths, strict=True)
        ]
        letters = sum(max(width, min(len(name), 12)) + 2 for width, name in zip(widths, names, strict=True))
        title = (self.caption or self.title).rstrip(".")
        return LatexParts(
            escape_latex(" ".join(dict.fromkeys([f"{title}.", *self.notes]))),
            alignments,
            latex.group_lines(self.upper_headings[:count]),
            list(map(latex.heading, names, numeric, strict=True)),
            [[escape_latex(cell.text) for cell in row[:count]] for row in self.rows],
            wide=letters > COLUMN_LETTERS,
        )

    def latex(self, label: str = "") -> str:
        parts = replace(self, notes=self.all_notes).latex_parts()
        rows = self._marked(parts.rows, r"\textbf{%s}", r"\underline{%s}")
        if self.highlighted is not None:
            rows[self.highlighted][0] = latex.SHADE + rows[self.highlighted][0]
        return replace(parts, rows=rows, label=label).text()
