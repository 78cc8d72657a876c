"""What the three experiments' scorers have in common."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from ..arrays import Floats
from ..dataset import Sequence
from ..results.reading import ResultSet
from .tallies import Metric, Tallies


class Measurement(NamedTuple):
    tallies: Tallies
    nan_rows: int
    overlaps: Floats
    """Of the first repetition, for each of the sequence's last frames; NaN where none is scored."""
    boxes: Floats
    """Likewise."""
    cut_rows: int = 0


Entrant = tuple[ResultSet, list[str]]
"""A tracker's results, and its files for one sequence: one for each repetition."""


class Scorer(ABC):
    metrics: list[Metric]
    """The first ranks the trackers."""
    axes: dict[str, Floats]
    """The thresholds of each curve that is worth plotting."""
    mean_of_rates = False

    @abstractmethod
    def measure(self, sequence: Sequence, entrants: list[Entrant]) -> list[Measurement]:
        """Several trackers at once, since they share much of the work."""
