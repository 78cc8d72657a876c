"""Tables whose header says which columns hold x, y, w and h."""

import csv
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..base.errors import InputError

_NAMES = {
    "x": {"x", "x0", "x1", "xmin", "xtl", "left"},
    "y": {"y", "y0", "y1", "ymin", "ytl", "top"},
    "w": {"w", "width"},
    "h": {"h", "height"},
}
_CORNERS_OR_CENTRES = re.compile(r"[xy](2|max|br|c|cent(er|re))|(c|cent(er|re))[xy]|right|bottom")
_FRAME = re.compile(r"frame(id|no|num|number|idx|index)?")
_NOT_COORDINATES = re.compile(_FRAME.pattern + "|(track)?id|index|time|score|conf(idence)?|class|label|visible")

type Cells = tuple[int, list[str]]
"""A row's line number and its cells."""


class Header(NamedTuple):
    words: list[str]
    separator: str
    columns: list[int]
    """Where x, y, w and h are."""

    def is_comment(self, line: str) -> bool:
        """A whole row may start with `#` where the first column is text."""
        starts_with_text = 0 not in self.columns and not _FRAME.fullmatch(self.words[0])
        is_row = starts_with_text and self.separator != " " and line.count(self.separator) >= len(self.words) - 1
        return is_comment(line) and not is_row


def is_comment(line: str) -> bool:
    """A spreadsheet's `#N/A` or `#DIV/0!` is a cell."""
    return bool(re.match(r"\s*#(?!N/A|[A-Z/0]+[!?])", line))


def separator_of(line: str) -> str:
    unquoted = re.sub(r'"[^"]*"', "", line)
    return next((mark for mark in "\t;,|" if mark in unquoted), " ")


def split(lines: Sequence[str], separator: str, first: int, name: object) -> Iterator[Cells]:
    """Each row's cells, counting lines from `first`."""
    lines = [line.strip() for line in lines] if separator == " " else lines
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield first + reader.line_num - 1, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(f"{name}, line {first + reader.line_num - 1} cannot be split into cells: {error}.") from error


def _word(cell: str) -> str:
    """`BBox Width (px)` is `width`."""
    bare = re.sub(r"[\W_]", "", re.sub(r"[(\[](px|pixels?)[)\]]", "", cell.lower()))
    return re.sub(r"^(bbox|bb|box|gt)(?=.)|(?<=.)px$", "", bare)


def read_header(line: str, number: int, name: object) -> Header | None:
    """None for a line that does not name the box's columns, such as a title."""
    separator, place = separator_of(line), f"{name}, line {number}"
    words = [_word(cell) for _, cells in split([line.lstrip("#% ")], separator, number, name) for cell in cells]
    if all(words.count(letter) == 1 for letter in _NAMES):
        return Header(words, separator, [words.index(letter) for letter in _NAMES])
    found = [[at for at, word in enumerate(words) if word in names] for names in _NAMES.values()]
    named = sum(map(len, found))
    others = sum(bool(_CORNERS_OR_CENTRES.fullmatch(word)) for word in words)
    if "x4" in words or named + others < 2:  # a polygon's vertices, or no header at all
        return None
    said = f"{place}: the header says {','.join(words)}"
    if others or {"x0", "x1"} <= set(words):
        raise InputError(f"{said}, but boxes must be x,y,w,h (top-left and size).")
    if doubled := [letter for letter, places in zip(_NAMES, found, strict=True) if len(places) > 1]:
        raise InputError(f"{said}, so two columns could be {doubled[0]}. Name only the box's own x,y,w,h.")
    if all(found):
        return Header(words, separator, [places[0] for places in found])
    # Names in another language are harmless, if those that are known stand where x,y,w,h would.
    in_order = all(places in ([], [at]) for at, places in enumerate(found))
    if in_order and not any(map(_NOT_COORDINATES.fullmatch, words)):
        return None
    missing = [letter for letter, places in zip(_NAMES, found, strict=True) if not places]
    raise InputError(f"{said}, with no column for {' or '.join(missing)}. Boxes must be x,y,w,h.")


def box_cells(header: Header, rows: list[Cells], name: object) -> list[Cells]:
    """Each row's x, y, w and h, in the order of the frames."""
    _check_widths(header, rows, name)
    padded = [(number, cells + [""] * (len(header.words) - len(cells))) for number, cells in rows]
    frame = next((at for at, word in enumerate(header.words) if _FRAME.fullmatch(word)), None)
    if frame is not None and all(cells[frame].isdecimal() for _, cells in padded):
        padded.sort(key=lambda row: float(row[1][frame]))
        seen: set[str] = set()
        for number, cells in padded:
            if cells[frame] in seen:
                raise InputError(
                    f"{name}, line {number}: a second box for frame {cells[frame]}. Give each target a file of its own."
                )
            seen.add(cells[frame])
    return [(number, [cells[at] for at in header.columns]) for number, cells in padded]


def _check_widths(header: Header, rows: list[Cells], name: object) -> None:
    """A row that does not fit its header may have its box in other columns."""
    count, box_leads = len(header.words), max(header.columns) == 3
    # R and pandas can write row numbers with no heading above them.
    numbered = any([cells[0] for _, cells in rows] == [str(at + start) for at in range(len(rows))] for start in (0, 1))
    may_have_more = box_leads and not numbered and len({len(cells) for _, cells in rows}) == 1
    for number, cells in rows:
        too_many = any(cells[count:]) and not may_have_more
        too_few = (
            len(cells) < count and not box_leads and (header.separator == " " or len(cells) <= max(header.columns))
        )
        if too_many or too_few:
            raise InputError(
                f"{name}, line {number} has {len(cells)} cells, but the header names {count}. "
                "Give each column a heading, and put quotes around text that holds the separator."
            )
