"""Text files of numbers: boxes, polygons, labels and times, however people saved them."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .arrays import Flags, Floats
from .errors import InputError
from .files import decode, read_bytes

_COLUMN_NAMES = ({"x", "x0", "x1", "xmin", "left"}, {"y", "y0", "y1", "ymin", "top"}, {"w", "width"}, {"h", "height"})
_OTHER_CONVENTIONS = {"x2", "xmax", "xbr", "right", "cx", "xc", "xcenter", "centerx", "xcentre", "centrex"}
# Below this, Arrow's start-up costs more than its speed saves.
_ARROW_FROM_BYTES = 4096


def _fields(line: str) -> list[str]:
    if ";" in line.rstrip("; "):  # a spreadsheet that separates with semicolons writes decimal commas
        line = line.replace(",", ".").replace(";", ",")
    elif re.fullmatch(r"\s*-?\d+(,\d+)?(\t-?\d+(,\d+)?){3}\s*", line):
        line = line.replace(",", ".")
    return line.translate(_SEPARATORS).split()


_SEPARATORS = str.maketrans(dict.fromkeys(",;\"'[]()", " ") | {"\N{MINUS SIGN}": "-"})


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def numbered_rows(data: bytes, name: object) -> Iterator[tuple[int, list[float]]]:
    """Each line's number and values, past any blank lines, comments and header."""
    columns: list[int] | None = None
    started, empty_line = False, 0
    for number, line in enumerate(decode(data, name).splitlines(), 1):
        try:
            values = list(map(float, line.split(","))) if columns is None else None
        except ValueError:
            values = None
        if values is None:
            fields, place = _fields(line), f"{name}, line {number}"
            if not fields or (started and line.lstrip().startswith("#")):
                empty_line = empty_line or number * (started and not fields and "," in line)
                continue
            if not started and not _is_number(fields[0]) and sum(map(_is_number, fields)) < 3:
                columns = _named_columns(line, place) or columns
                continue
            values = _numbers([fields[at] for at in columns if at < len(fields)] if columns else fields, place)
        if empty_line:
            raise InputError(
                f"{name}, line {empty_line}: its fields are empty. Write NaN for no box, or delete the line."
            )
        started = True
        yield number, values


def _numbers(fields: list[str], place: str) -> list[float]:
    if bad := [field for field in fields if not _is_number(field)]:
        raise InputError(f"{place}: '{bad[0][:40]}' is not a number.")
    return list(map(float, fields))


def _named_columns(header: str, place: str) -> list[int] | None:
    """Where x, y, w and h are."""
    cells = re.split(r"[,;\t]", header) if re.search(r"[,;\t]", header) else header.lstrip("#% ").split()
    words = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    if "x4" not in words and (_OTHER_CONVENTIONS & set(words) or {"x0", "x1"} <= set(words)):
        raise InputError(f"{place}: the header says {','.join(words)}, but boxes must be x,y,w,h (top-left and size).")
    found = [next((at for at, word in enumerate(words) if word in names), -1) for names in _COLUMN_NAMES]
    return None if -1 in found else found


def _parse_plain(data: bytes) -> Floats | None:
    """(N, 4) from a file that needs no tidying, at Arrow's speed; None for any other."""
    import pyarrow as pa
    from pyarrow import csv

    first_line = data[: data.find(b"\n")]
    try:
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(column_names=list("xywh"), use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(delimiter="," if b"," in first_line else "\t" if b"\t" in first_line else " "),
            csv.ConvertOptions(column_types=dict.fromkeys("xywh", pa.float64()), null_values=[]),
        )
    except pa.ArrowInvalid:
        return None
    # Through the buffers, because Arrow's own to_numpy imports pandas.
    columns = [np.frombuffer(column.chunk(0).buffers()[1], count=len(table)) for column in table.columns]
    return np.array(columns).T


def parse_boxes(data: bytes, name: object) -> Floats:
    """(N, 4) x, y, w, h."""
    if unnamed := re.match(rb"(,?)0,1,2,3(?=\r?\n)", data):  # pandas' header for an array
        data = unnamed[1] + b"x,y,w,h" + data[unnamed.end() :]
    if len(data) > _ARROW_FROM_BYTES and data[:1].isdigit() and (boxes := _parse_plain(data)) is not None:
        return boxes
    rows = []
    for number, values in numbered_rows(data, name):
        if len(values) != 4:
            raise InputError(f"{name}, line {number}: expected 4 numbers (x,y,w,h), found {len(values)}.")
        rows.append(values)
    if not rows:
        raise InputError(f"{name} holds no boxes.")
    return np.array(rows)


def read_boxes(file: Path) -> Floats:
    """(N, 4) x, y, w, h from a text file, with any usual separator, header or blank lines."""
    return parse_boxes(read_bytes(file), file)


def parse_values(data: bytes, name: object) -> Floats:
    """Every number in a file, whether in a row or a column."""
    digits = data.translate(None, b", \t\r\n")
    characters = np.frombuffer(data, np.uint8) >= ord("0")
    if digits.isdigit() and not (characters[1:] & characters[:-1]).any():  # labels: one digit each
        return np.frombuffer(digits, np.uint8) - 48.0
    try:
        return np.array(data.replace(b",", b" ").split(), dtype=float)
    except ValueError:
        return np.array([value for _, values in numbered_rows(data, name) for value in values])


def read_flags(file: Path, length: int) -> Flags:
    """One label for each of `length` things; any but 0 is true."""
    values = parse_values(read_bytes(file), file)
    if len(values) != length:
        raise InputError(f"{file} has {len(values)} values, but {length} are expected.")
    return values.astype(bool)


def format_rows(rows: Floats, decimals: int) -> bytes:
    """Comma-separated, which every toolkit reads."""
    line = ",".join([f"%.{decimals}f"] * rows.shape[1]) + "\n"
    return ((line * len(rows)) % tuple(rows.ravel().tolist())).replace("nan", "NaN").encode()
