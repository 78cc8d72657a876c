"""Keeps what result files were parsed into, for a command that goes through them twice."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ..base.arrays import Floats, Whole
from ..geometry.masks import Masks
from .reading import ResultSet

MOST_BYTES = 256 * 2**20
BOX_BYTES = 32
OVERHEAD_BYTES = 400
"""Of the objects around one file's arrays."""

type File = tuple[ResultSet, str]


class Parsed(NamedTuple):
    regions: Floats
    codes: Whole | None = None
    """None in a layout without codes."""
    masks: Masks | None = None

    @property
    def size(self) -> int:
        arrays = (self.regions, self.codes, self.masks.runs if self.masks else None)
        return OVERHEAD_BYTES + sum(each.nbytes for each in arrays if each is not None)


class _Kept:
    def __init__(self) -> None:
        self.files: dict[File, Parsed] = {}
        self.room = 0

    def expect(self, rows: int) -> None:
        """Gives up at once if so many boxes cannot fit, since memory that is freed later seldom leaves the process."""
        if rows * BOX_BYTES > self.room:
            self.room = 0

    def add(self, file: File, parsed: Parsed) -> None:
        """If not all fit, none is kept: so large a job needs the memory for its scores."""
        if self.room > 0:
            self.room -= parsed.size
            self.files[file] = parsed
        else:
            self.files.clear()


kept = _Kept()


@contextmanager
def keeping_parsed_files() -> Iterator[None]:
    """Within it, each result file is parsed only once, if they all fit in `MOST_BYTES`."""
    kept.room = MOST_BYTES
    try:
        yield
    finally:
        kept.room = 0
        kept.files.clear()
