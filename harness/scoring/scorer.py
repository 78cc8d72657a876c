"""What the three experiments' scorers have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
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


Measure = Callable[[ResultSet, list[str]], Measurement]
"""Measures one tracker's files, one for each repetition, on one sequence."""


class Scorer(ABC):
    metrics: list[Metric]
    """The first ranks the trackers."""
    axes: dict[str, Floats]
    """The thresholds of each curve that is worth plotting."""
    mean_of_rates = False

    @abstractmethod
    def prepare(self, sequence: Sequence) -> Measure:
        """Does the work that all trackers share."""
