"""How an experiment's trajectories become scores. A scorer opens no file."""

from abc import ABC, abstractmethod
from collections import abc
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Floats
from .metric import Curve, Metric, Scatter
from .sequence import Sequence
from .tallies import Tallies
from .trajectory import Trajectory, check_length


class OddRows(NamedTuple):
    """Counts of the rows that a score's notes must mention."""

    nan: int = 0
    empty: int = 0
    """Boxes of zero or negative size."""
    infinite: int = 0
    cut: int = 0
    void: int = 0
    """Rows that follow a failure or a start on a frame without a target."""
    no_confidence: int = 0
    """Sequences that have none, where the scores are read from confidences."""
    nan_confidence: int = 0
    """Rows with a box whose confidence is NaN, likewise."""

    @classmethod
    def among(cls, boxes: Floats) -> OddRows:
        nan = np.isnan(boxes).any(-1)
        empty = ~nan & (boxes[..., 2:] <= 0).any(-1)
        infinite = ~nan & np.isinf(boxes).any(-1)
        return cls(int(nan.sum()), int(empty.sum()), int(infinite.sum()))

    @classmethod
    def total(cls, parts: abc.Iterable[OddRows]) -> OddRows:
        return cls(*map(sum, zip(*parts, strict=True)))


class Measurement(NamedTuple):
    """Of one tracker on one sequence."""

    tallies: Tallies
    overlaps: Floats | None = None
    """For each row of its first trajectory; NaN where none is scored. By default, those of the boxes."""
    boxes: abc.Sequence[Floats] = ()
    """Each trajectory's boxes as they were scored, where that is not as they are stored."""
    failures: NDArray[np.intp] | None = None
    """The rows of its first trajectory in which the target was lost, if the experiment marks those."""
    odd_rows: OddRows = OddRows()
    extra: Any = None
    """Whatever `Scorer.combine` needs of the sequence."""


class Scorer(ABC):
    metrics: abc.Sequence[Metric]
    """The first ranks the trackers. Those of plugins are added at the end."""
    curves: abc.Sequence[Curve] = ()
    scatters: abc.Sequence[Scatter] = ()
    notes: abc.Sequence[str] = ()
    """Sentences that go wherever its scores are shown."""
    explanations: abc.Sequence[str] = ()
    """Sentences that help a report's reader."""
    uses_confidence = False
    """Otherwise its trajectories come without, which saves reading them."""
    uses_tags = False
    """Whether it also tallies the frames of each tag, in a dataset whose attributes belong to frames."""
    mean_of_rates = False
    """FPS as the mean of 1/t; otherwise frames over total time."""

    @property
    def sequence_metric(self) -> Metric:
        """The one to show for a single sequence."""
        return self.metrics[0]

    @property
    def combines(self) -> bool:
        """Whether `combine` changes anything. If not, tallies can be added up as they come."""
        return type(self).combine is not Scorer.combine

    def without_curves(self) -> Scorer:
        """A quicker scorer, if there is one, for files that have been scored already. It need give only the metrics."""
        return self

    def fit(self, sequence: Sequence, trajectory: Trajectory) -> Trajectory:
        """A trajectory as it was read, with one row for each frame of its episode; or else an `InputError`."""
        check_length(len(trajectory), len(trajectory.episode), trajectory.origin)
        return trajectory

    @abstractmethod
    def measure(self, sequence: Sequence, trackers: list[list[Trajectory]]) -> list[Measurement]:
        """Several trackers at once, since they share much of the work. It may be called from several threads.

        Each tracker's trajectories have been through `fit`, and are in order of repetition and then episode.
        """

    def combine(self, measured: list[Measurement]) -> list[Tallies]:
        """One tracker's tallies for each sequence, for a score that depends on the whole dataset.

        By now the measurements have only `tallies`, `odd_rows` and `extra`.
        """
        return [each.tallies for each in measured]
