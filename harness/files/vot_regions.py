"""VOT's files of regions, as text and as `.bin`. A row is a code, a box, a polygon or a mask."""

import re
import struct
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..base import limits
from ..base.arrays import Flags, Floats, Runs, Whole
from ..base.errors import InputError
from ..geometry.masks import Masks
from .box_files import numbered_rows
from .disk import decode, read_bytes

REGION = -1
"""In place of a code, for a row that holds a region."""
_NOT_SEPARATORS = bytes(set(range(256)).difference(b",\n"))
_MASK_ROW = re.compile(rb'\s*"?[mM]\s*(?=-?\d)')
_EXPECTED = f"expected a code (0, 1 or 2), a box, a polygon of up to {limits.POLYGON_VERTICES} vertices, or a mask"

type Place = Callable[[int], str]
"""From an index to the file and line, for messages."""


class RegionRows(NamedTuple):
    codes: Whole
    regions: Floats
    """(N, 8 or more) x, y, w, h or a polygon's vertices, padded with NaN. A mask's row has its enclosing box."""
    masks: Masks | None
    """None if no row is a mask."""


def read_regions(file: Path) -> RegionRows:
    return parse_text(read_bytes(file), file)


def parse_text(data: bytes, name: object) -> RegionRows:
    if not data.isascii():
        data = decode(data, name).encode()
    lines = data.splitlines()
    mask_lines, is_mask = [], np.zeros(len(lines), bool)
    for at, line in enumerate(lines):
        if opening := _MASK_ROW.match(line):
            mask_lines.append(line[opening.end() :])
            lines[at], is_mask[at] = b"0", True  # a code holds the row's place, and keeps the other lines' numbers
    numbers, counts, values = _numbers(lines, name)

    def place(row: int) -> str:
        return f"{name}, line {numbers[row]}"

    codes, regions = _codes_and_regions(counts, values, place)
    if not mask_lines:
        return RegionRows(codes, regions, None)
    present = is_mask[numbers - 1]
    ends, integers = _integers(mask_lines, lambda at: place(int(np.flatnonzero(present)[at])))
    grids = integers[ends[:-1, None] + np.arange(4)].astype(np.int64)
    masks = Masks.at_rows(present, grids, ends[:-1] + 4, ends[1:], integers)
    return _with_masks(codes, regions, replace(masks, from_text=True), place)


def _numbers(lines: list[bytes], name: object) -> tuple[Whole, Whole, Floats]:
    """Each row's line number and count of values, and all the values."""
    with suppress(ValueError):  # a file that needs no tidying
        text = b"\n".join([*lines, b""])
        values = np.array(text[:-1].replace(b"\n", b",").split(b","), float)
        separators = np.frombuffer(text.translate(None, _NOT_SEPARATORS), np.uint8)
        return np.arange(1, len(lines) + 1), np.diff(np.flatnonzero(separators == ord("\n")), prepend=-1), values
    rows = dict(numbered_rows(b"\n".join(lines), name))
    numbers = np.array(list(rows), np.int64)
    counts = np.array(list(map(len, rows.values())), np.int64)
    return numbers, counts, np.array([value for row in rows.values() for value in row])


def _integers(lines: list[bytes], place: Place) -> tuple[Whole, Runs]:
    """All the masks' numbers, and the bounds between one mask's and the next's."""
    from .integers import parse_integers

    parsed = parse_integers(lines) or parse_integers([_tidied(line, place, at) for at, line in enumerate(lines)])
    assert parsed
    if (short := np.diff(parsed[0]) < 4).any():
        raise InputError(f"{place(int(short.argmax()))}: a mask is m, then x,y,w,h, then the lengths of its runs.")
    return parsed


def _tidied(line: bytes, place: Place, at: int) -> bytes:
    """With single commas. A spreadsheet adds quotes, and empty cells at the end of a row."""
    fields = re.split(rb"\s*[,;]\s*|\s+", line.replace(b'"', b"").rstrip(b",; \t"))
    if bad := [field for field in fields if not field.removeprefix(b"-").isdigit()]:
        raise InputError(f"{place(at)}: a mask holds whole numbers, not '{bad[0][:40].decode(errors='replace')}'.")
    return b",".join(fields)


def _are_codes(values: Floats) -> Flags:
    return np.asarray((values == 0) | (values == 1) | (values == 2))


def _codes_and_regions(counts: Whole, values: Floats, place: Place) -> tuple[Whole, Floats]:
    first = values[counts.cumsum() - counts]
    is_code = counts == 1
    is_region = (counts % 2 == 0) & (counts >= 4) & (counts <= 2 * limits.POLYGON_VERTICES)
    if not (known := is_region | (is_code & _are_codes(first))).all():
        raise InputError(f"{place(int(known.argmin()))}: {_EXPECTED}.")
    regions = np.full((len(counts), counts.max(initial=8)), np.nan)
    regions[np.arange(regions.shape[1]) < counts[:, None]] = values
    codes = np.where(is_code, first, REGION)
    # The first VOT toolkits wrote a code as NaN,NaN,NaN,-code.
    old_code = (counts == 4) & np.isnan(first) & _are_codes(-regions[:, 3])
    codes[old_code] = -regions[old_code, 3]
    incomplete = (~np.isnan(regions)).sum(1) < counts
    regions[is_code | incomplete] = np.nan
    return codes.astype(np.int64), regions


def _with_masks(codes: Whole, regions: Floats, masks: Masks, place: Place) -> RegionRows:
    _check_masks(masks, place)
    codes[masks.present] = REGION
    regions[masks.present, :4] = masks.boxes[masks.present]
    return RegionRows(codes, regions, masks)


def _check_masks(masks: Masks, place: Place) -> None:
    def refuse(rows: Flags, cause: str) -> None:
        if rows.any():
            raise InputError(f"{place(int(rows.argmax()))}: the mask {cause}.")

    grids, side = masks.table[:, :4], limits.MASK_SIDE
    refuse(grids[:, 2:].min(1) < 0, "has a negative width or height")
    refuse(np.abs(grids).max(1) > side, f"has a size or position past the limit of {side:,} pixels")
    areas = grids[:, 2] * grids[:, 3]
    refuse(areas > limits.IMAGE_PIXELS, f"has a grid past the limit of {limits.IMAGE_PIXELS:,} pixels")
    counts = masks.table[:, 5] - masks.table[:, 4]
    refuse(counts > limits.MASK_RUNS, f"has more runs than the limit of {limits.MASK_RUNS:,}")
    covered, shortest = masks.measures[:, 4:].T
    refuse(shortest < 0, "has a run of negative length")
    refuse(covered > areas, "has runs that add up to more than its width times its height")


def parse_binary(data: bytes, name: object) -> RegionRows:
    """Little-endian: int16 1, the row count, and for each row a byte that gives its type, and then its numbers."""

    def place(row: int) -> str:
        return f"{name}, row {row + 1}"

    counts: list[int] = []
    values: list[float] = []
    mask_rows = []
    heads = []
    runs = []
    try:
        (version, length), at = struct.unpack_from("<hI", data), 6
        if version != 1:
            raise InputError(f"{name} is not one of vot-toolkit's .bin files, which start with the version 1.")
        for row in range(length):
            kind = data[at]
            at = at + 1
            numbers = (0,)
            if kind == 0:
                numbers, at = struct.unpack_from("<I", data, at), at + 4
            elif kind == 1:
                numbers, at = struct.unpack_from("<4f", data, at), at + 16
            elif kind == 2:
                (vertices,) = struct.unpack_from("<H", data, at)
                if not 3 <= vertices <= limits.POLYGON_VERTICES:
                    raise InputError(f"{place(row)}: {_EXPECTED}.")
                numbers, at = struct.unpack_from(f"<{2 * vertices}f", data, at + 2), at + 2 + 8 * vertices
            elif kind == 3:
                mask_rows.append(row)
                heads.append(struct.unpack_from("<hhHHH", data, at))
                runs.append(data[at + 10 : at + 10 + 2 * heads[-1][4]])
                at += 10 + 2 * heads[-1][4]
            else:
                found = "a point, which has no overlap" if kind == 4 else f"of the unknown type {kind}"
                raise InputError(f"{place(row)} is {found}: {_EXPECTED}.")
            counts.append(len(numbers))
            values += numbers
    except (struct.error, IndexError) as error:
        raise InputError(f"{name} is cut short, or is not a vot-toolkit result.") from error
    if at != len(data):
        fault = "is cut short in its last row" if at > len(data) else f"goes on past the {length} rows that it declares"
        raise InputError(f"{name} {fault}.")
    codes, regions = _codes_and_regions(np.array(counts, np.int64), np.array(values, float), place)
    if not mask_rows:
        return RegionRows(codes, regions, None)
    table, present = np.array(heads, np.int64), np.zeros(length, bool)
    present[mask_rows] = True
    lengths = np.frombuffer(b"".join(runs), "<u2").astype(np.int32)
    stops = table[:, 4].cumsum()
    return _with_masks(codes, regions, Masks.at_rows(present, table[:, :4], stops - table[:, 4], stops, lengths), place)


def _frame_lines(text: str) -> list[str]:
    """If the only blank lines are at the end, they are left out: they could make up for a missing first line."""
    filled = text.rstrip().splitlines()
    return filled if filled and all(line.strip() for line in filled) else text.splitlines()


def parse_line_values(data: bytes, name: object) -> Floats:
    """A `.value` file: one number on each line. A blank line is a frame too, and gives 0."""
    lines = _frame_lines(decode(data, name))
    with suppress(ValueError):
        return np.array([line or "0" for line in lines], float)
    values = []
    for number, line in enumerate(lines, 1):
        try:
            values.append(float(line.strip(' \t",;') or 0))
        except ValueError:
            raise InputError(f"{name}, line {number}: expected one number, not '{line[:40]}'.") from None
    return np.array(values)
