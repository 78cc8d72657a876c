"""The papers' tables, read from `cited.toml`, and which datasets can stand in for theirs."""

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from harness.dataset import RESET_SUFFIX

ONE_PASS = ("otb100", "uav123", "uav123-10fps", "lasot", "uav20l", "folder", "demo")
NEAREST = {
    "otb100": ("otb100",),
    "uav123": ("uav123", "uav123-10fps", "uav20l"),
    "lasot": ("lasot",),
    "got10k-test": ("got10k-val",),
    "vot2019": ("vot2019", "vot2018"),
}


@dataclass(frozen=True)
class Column:
    title: str
    metric: str
    dataset: str = ""
    """Empty for a figure of the tracker itself, such as its speed."""


@dataclass(frozen=True)
class Row:
    name: str
    tracker: str = ""
    cited: Sequence[str] = ()
    lite: bool = False


@dataclass(frozen=True)
class PaperTable:
    paper: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    protocol: str = "official"
    percent: bool = False
    headline: bool = False
    """It is about one benchmark, so only another version of that can stand in."""
    lite: bool = False
    notes: Sequence[str] = ()
    breakdowns: Sequence[dict[str, Any]] = ()

    @property
    def all_rows(self) -> list[Row]:
        small = [Row(f"{row.name} (lite)", f"{row.tracker}-lite", lite=True) for row in self.rows if self.lite]
        return [*self.rows, *small]

    def nearest(self, column: Column, at_hand: Iterable[str]) -> str | None:
        """The best of the results folders `at_hand` to measure a column on."""
        own = column.dataset or next((each.dataset for each in self.columns if each.dataset), "got10k-test")
        folders, resets = list(at_hand), own.startswith("vot")
        others = [name + RESET_SUFFIX * resets for name in ONE_PASS]
        others += [
            name for name in folders if name.endswith(RESET_SUFFIX) == resets and not name.startswith(("vot", "got10k"))
        ]
        if not any(each.dataset for each in self.columns):  # speed and size can be had from any run
            others += folders
        # One set of results should not fill the columns of two datasets.
        taken = {name for each in self.columns if each.dataset not in ("", own) for name in NEAREST[each.dataset]}
        others = [name for name in others if name not in taken]
        return next((name for name in (*NEAREST[own], *others * (not self.headline)) if name in folders), None)


@cache
def _document() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "cited.toml").read_text("utf-8"))


def papers() -> dict[str, dict[str, str]]:
    return dict(_document()["papers"])


def tables() -> list[PaperTable]:
    return [
        PaperTable(
            **each | {"columns": [Column(**c) for c in each["columns"]], "rows": [Row(**r) for r in each["rows"]]}
        )
        for each in _document()["tables"]
    ]
