"""What a plugin says of a dataset."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from .one_pass_rules import OnePassRules
from .sequence import Notice, Sequence, name_key

type Loader = Callable[[Path], Iterable[Sequence | Notice]]


def own_footage(dataset: str, sequence: str) -> str:
    """The footage key of a video that is in no other dataset."""
    return f"{dataset.lower()}/{name_key(sequence)}"


@dataclass(frozen=True)
class Submission:
    """The zip that a benchmark's server takes. Names are formatted with `sequence` and `repetition`, from 1."""

    boxes: str = "{sequence}.txt"
    times: str | None = None
    """A file of seconds, with a row for each frame and a column for each repetition."""
    repetitions: int = 1
    """The most that it takes."""
    matches_by_substring: bool = False
    """True if the server takes any file whose name contains the one that it looks for."""


@dataclass(frozen=True)
class DatasetSpec:
    name: str
    load: Loader
    """Reads the sequences under a root. It should touch no frames: scoring needs none."""
    description: str = ""
    folders: tuple[str, ...] = ()
    """Its usual folder names, to look for under $HARNESS_DATA."""
    size: int | None = None
    """Sequences in the whole benchmark."""
    experiment: str = "ope"
    """The name of the one that is run unless `--experiment` says otherwise."""
    family: str = ""
    """A word that toolkits put before the names of its result files, such as `uav` in `uav_bike1.txt`."""
    rules: Mapping[str, OnePassRules] = field(default_factory=dict)
    """By protocol, where that toolkit scores one pass on this benchmark otherwise than in general."""
    submission: Submission | None = None
    attributes: Mapping[str, str] = field(default_factory=dict)
    """Code and name of each attribute."""
    attribute_files: str = ""
    """Where under the root their labels go."""
    eao_interval: tuple[int, int] | None = None
    synthetic: bool = False
    is_default: bool = False
    """True for the one that is run when none is named, and that trackers are checked and profiled on."""
    needs_root: bool = True
    load_with_root_attributes: Loader | None = None
    """What `--attributes root` calls, if `load` gives built-in attributes."""
    footage: Callable[[str], str] = name_key
    """From a sequence's name to a key that its video has in every dataset. By default, no video is shared."""
    stray_boxes: bool = False
    """True if some of its published labels fail the checks on ground truth, which then refuse it only if most do."""
    name_key: Callable[[str], str] = name_key
    """Names with one key are one sequence. By default, letter case is ignored, and `.`, `-` and `_` are alike."""
    title: str = ""
    """How papers write its name. By default, its first usual folder if that spells its name; or else its name."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Its name in `pytracking`'s or `pysot`'s test scripts, where that is another. Their adapters pass it on."""

    def __post_init__(self) -> None:
        if not self.title:
            alike = [folder for folder in self.folders[:1] if name_key(folder) == name_key(self.name)]
            object.__setattr__(self, "title", alike[0] if alike else self.name)
        if self.footage is name_key:
            object.__setattr__(self, "footage", partial(own_footage, self.name))


def usual_root(spec: DatasetSpec) -> Path | None:
    base = Path(os.environ.get("HARNESS_DATA", "")).expanduser()
    if not os.environ.get("HARNESS_DATA") or not base.is_dir():
        return None
    present = {name_key(folder.name): folder for folder in base.iterdir()}
    return next((present[key] for key in map(name_key, spec.folders or [spec.name]) if key in present), None)
