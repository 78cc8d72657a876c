"""What a report is made of. The template knows how to show each."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from harness.sheets import Sheet


@dataclass(frozen=True)
class Picture:
    title: str
    svg: str
    pdf: bytes
    wide: bool = False


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    folded: bool = False
    timelines: str = ""
    """The key of the data that its rows open to."""


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    blocks: Sequence[Picture | Table] = ()
    command: str = ""


@dataclass(frozen=True)
class Chapter:
    title: str
    badges: Sequence[str] = ()
    sections: Sequence[Section] = field(default_factory=list)
