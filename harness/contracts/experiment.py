"""What an experiment is, to the harness."""

from abc import ABC, abstractmethod
from collections import abc
from types import MappingProxyType
from typing import TYPE_CHECKING

from ..base.errors import InputError
from .layout import Layout

if TYPE_CHECKING:
    from .dataset_spec import DatasetSpec
    from .episode import Episode
    from .scorer import Scorer
    from .sequence import Sequence

DEFAULT_PROTOCOL = "official"


class Experiment(ABC):
    """How a tracker is driven, and what is measured. The first line of a subclass's docstring describes it."""

    name: str
    layout: Layout = Layout()
    protocols: abc.Mapping[str, str] = MappingProxyType({})
    """How each toolkit that has this experiment scores it. With none, every protocol is taken, and changes nothing."""
    protocol_decides = ""
    """What a protocol decides during a run, such as "resets", if runs under two protocols must not be mixed."""
    needs_labels = True
    """Whether it takes ground truth past the first frame to run it."""
    may_batch = True
    """False if every frame's own time is wanted."""
    depends_on_speed = False
    """True if a slower tracker gives other boxes. It then runs by itself, and is not expected to repeat them."""

    @abstractmethod
    def episodes(self, sequence: Sequence, protocol: str) -> list[Episode]:
        """Scoring calls this too, so it must work without the frames."""

    @abstractmethod
    def scorer(self, spec: DatasetSpec, sequences: abc.Sequence[Sequence], protocol: str) -> Scorer:
        """For the chosen sequences of a dataset."""

    def repetitions(self, protocol: str) -> int:
        """The most runs of each episode, for a tracker that draws random numbers. It stops at three if they agree."""
        return 1

    @property
    def description(self) -> str:
        return (type(self).__doc__ or "").strip().partition("\n")[0]

    def covers(self, protocol: str) -> bool:
        return not self.protocols or protocol in self.protocols

    def check_protocol(self, protocol: str) -> None:
        if not self.covers(protocol):
            *others, last = self.protocols
            choice = f"{', '.join(others)} or {last}" if others else last
            raise InputError(f"{protocol} has no {self.name} experiment: use --protocol {choice}.")
