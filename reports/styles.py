"""One colour, dash and marker for each tracker, throughout a report."""

from collections.abc import Iterable
from typing import NamedTuple

from harness.drawing import PALETTE

_DASHES = ((), (4.0, 1.6), (1.0, 1.4), (5.0, 1.4, 1.0, 1.4))
_MARKERS = "osD^vP<X>*h"


class Style(NamedTuple):
    colour: str
    dashes: tuple[float, ...]
    """Lengths on and off, in line widths."""
    marker: str

    @property
    def linestyle(self) -> tuple[int, tuple[float, ...]]:
        return 0, self.dashes


def assign_styles(labels: Iterable[str]) -> dict[str, Style]:
    """Neighbours in the ranking differ in dash as well as colour, so that plots survive grey printing."""
    return {
        label: Style(
            PALETTE[n % len(PALETTE)], _DASHES[(n + n // len(PALETTE)) % len(_DASHES)], _MARKERS[n % len(_MARKERS)]
        )
        for n, label in enumerate(dict.fromkeys(labels))
    }
