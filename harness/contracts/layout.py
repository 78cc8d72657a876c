"""Where an experiment's results go within a tracker's folder."""

from collections import abc
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .episode import Episode
    from .sequence import Sequence
    from .trajectory import Trajectory


class Bundle(NamedTuple):
    """One `.mat` or `.json` file with all of a sequence's episodes, as OTB's toolkits keep them.

    It is written once the episodes' own files are whole, and read where there are none of those.
    """

    file: str
    """Its path, with `{sequence}` and `{tracker}`."""
    encode: Callable[[Sequence, abc.Sequence[Trajectory]], bytes]
    decode: Callable[[bytes, str, Sequence, abc.Sequence[Episode]], list[Trajectory]]
    """From the file's data and name, and the episodes expected. Each trajectory has the episode that it really is."""


class RunFiles(NamedTuple):
    regions: str
    times: str
    confidence: str
    masks: str


@dataclass(frozen=True)
class Layout:
    """Paths as templates. The default is that of one pass: `<sequence>.txt`."""

    run: str = "{sequence}"
    """What `{run}` stands for below: `{sequence}`, then `_{episode}` and `_{repetition:03d}` where they vary."""
    regions: str = "{run}.txt"
    times: str = "times/{run}_time.txt"
    """Without `{run}`, a sequence has one file, with a column for each repetition."""
    confidence: str = "confidence/{run}_confidence.value"
    masks: str = "masks/{run}_mask.txt"
    """For the masks of an episode that started from a box. Otherwise they are its regions."""
    has_codes: bool = False
    """VOT's form: a row may be a polygon, a mask, or a code for a start, a failure or a skipped frame."""
    exact_confidence: bool = False
    """Confidences are written in full, with a blank line for none, which is read as 0."""
    workspace_folder: str = "unsupervised"
    """The folder to read, where a tracker's results are a VOT workspace's, with one for each experiment."""
    bundle: Bundle | None = None

    @classmethod
    def vot(cls, folder: str, run: str = "{sequence}_{repetition:03d}", *, exact_confidence: bool = False) -> Layout:
        """That of a VOT workspace, for the experiment that is kept in `folder`."""
        stem = folder + "/{sequence}/{run}"
        return cls(
            run,
            regions=f"{stem}.txt",
            times=f"{stem}_time.value",
            confidence=f"{stem}_confidence.value",
            has_codes=True,
            exact_confidence=exact_confidence,
            workspace_folder=folder,
        )

    @property
    def has_episodes(self) -> bool:
        return "{episode" in self.run

    @property
    def has_repetitions(self) -> bool:
        return "{repetition" in self.run

    @property
    def shares_time_file(self) -> bool:
        return "{run}" not in self.times

    def files(self, sequence: str, episode: str, repetition: int) -> RunFiles:
        run = self.run.format(sequence=sequence, episode=episode, repetition=repetition)
        templates = (self.regions, self.times, self.confidence, self.masks)
        return RunFiles(*(each.format(sequence=sequence, run=run) for each in templates))
