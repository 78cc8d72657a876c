"""Text files of numbers: boxes, polygons, labels and times, however people saved them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from . import limits
from .arrays import Flags, Floats
from .errors import InputError
from .files import decode, read_bytes

_COLUMN_NAMES = ({"x", "x0", "x1", "xmin", "left"}, {"y", "y0", "y1", "ymin", "top"}, {"w", "width"}, {"h", "height"})
_OTHER_CONVENTIONS = {"x2", "xmax", "xbr", "right", "cx", "xc", "xcenter", "centerx", "xcentre", "centrex"}
_PANDAS_HEADER = re.compile(rb"(,?)0,1,2,3(?=\r?\n)")
# Below this, a call to Arrow costs more than its speed saves.
_ARROW_FROM_BYTES = 2048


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


def _parse_plain(files: Sequence[bytes], delimiter: str, kind: str) -> list[Floats] | None:
    """Files that need no tidying, in one call to Arrow, whose cost is much for each call and little for each row."""
    import pyarrow as pa
    from pyarrow import csv

    ended = [data if data.endswith(b"\n") else data + b"\n" for data in files]
    joined = b"".join(ended)
    try:
        table = csv.read_csv(
            pa.BufferReader(joined),
            csv.ReadOptions(column_names=list("xywh"), use_threads=False, block_size=len(joined) + 1),
            csv.ParseOptions(delimiter=delimiter, quote_char=False, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=dict.fromkeys("xywh", kind), null_values=[]),
            memory_pool=pa.system_memory_pool(),
        )
    except pa.ArrowInvalid:
        return None
    ends = np.cumsum([np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")) for data in ended]).tolist()
    if ends[-1] != len(table):
        return None
    # Through the buffers, because Arrow's own to_numpy imports pandas.
    rows = np.array([np.frombuffer(each.chunk(0).buffers()[1], kind, len(table)) for each in table.columns], float).T
    return [rows[start:end] for start, end in pairwise([0, *ends])]


def _dialect(data: bytes) -> tuple[str, str]:
    """The delimiter, and the type of number. Many trackers write whole pixels, which parse four times as fast."""
    whole = not any(mark in data for mark in (b".", b"n", b"N", b"e", b"x"))
    return "," if b"," in data[:40] else "\t" if b"\t" in data[:40] else " ", "int64" if whole else "float64"


def _looks_plain(data: bytes) -> bool:
    return len(data) > _ARROW_FROM_BYTES and data[:1].isdigit() and not _PANDAS_HEADER.match(data)


def parse_many(files: Sequence[tuple[bytes, object]]) -> list[Floats]:
    """`parse_boxes` of each file's data and name, but faster."""
    parsed: dict[int, Floats] = {}
    groups: dict[tuple[str, str], dict[int, bytes]] = {}
    for at, (data, _) in enumerate(files):
        if _looks_plain(data):
            groups.setdefault(_dialect(data), {})[at] = data
    for dialect, alike in groups.items():
        if len(alike) > 1 and sum(map(len, alike.values())) < limits.FILE_BYTES:
            parsed |= zip(alike, _parse_plain(list(alike.values()), *dialect) or (), strict=False)
    return [parsed[at] if at in parsed else parse_boxes(*file) for at, file in enumerate(files)]


def parse_boxes(data: bytes, name: object) -> Floats:
    """(N, 4) x, y, w, h."""
    if _looks_plain(data) and (plain := _parse_plain([data.rstrip()], *_dialect(data))):
        return plain[0]
    if unnamed := _PANDAS_HEADER.match(data):
        data = unnamed[1] + b"x,y,w,h" + data[unnamed.end() :]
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
