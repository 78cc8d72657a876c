"""A dataset as it was found under a root, and the sequences that are chosen of it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.errors import InputError, listing, unknown
from ..base.limits import NAME_BYTES
from ..base.logs import log
from ..base.machine import keep_freed_memory
from .dataset_spec import DatasetSpec, usual_root
from .experiment import Experiment
from .sequence import Notice, Sequence
from .user_files import as_input_error

if TYPE_CHECKING:
    from .episode import Episode

    pass

_FIRST_BOX_ONLY = "Not scored, with a box for the first frame only"


@dataclass(frozen=True)
class Dataset:
    spec: DatasetSpec
    experiment: Experiment
    root: Path | None
    sequences: tuple[Sequence, ...]
    whole: tuple[Sequence, ...]
    """Every sequence under the root, whether chosen or not."""
    folder: str
    """Its folder among the results."""
    built_in_attributes: bool = False
    """Whether its attributes are the benchmark's own list, rather than the root's files."""
    notices: tuple[Notice, ...] = ()
    unscored: tuple[str, ...] = ()
    """The chosen sequences that `labelled` took out."""

    @classmethod
    def open(
        cls, spec: DatasetSpec, experiment: Experiment, root: Path | None, attributes: str | None = None
    ) -> Dataset:
        from .truth import check_truth

        keep_freed_memory()
        if attributes not in (None, "root"):
            raise unknown("source of attributes", str(attributes), ["root"])
        root = _existing_root(spec, root) if spec.needs_root else None
        load = (spec.load_with_root_attributes if attributes else None) or spec.load
        with as_input_error(f"Dataset '{spec.name}' could not read {root}"):
            found = list(load(root or Path()))
        notices = tuple(each for each in found if isinstance(each, Notice))
        sequences = tuple(each for each in found if not isinstance(each, Notice))
        if not sequences:
            instead = _sentences(notices) or _contents(root)
            raise InputError(" ".join([f"{root} holds no sequences of {spec.name}.", *instead, spec.description]))
        _check_names(sequences, spec)
        if attributes and all(each.attributes is None and not each.tags for each in sequences):
            place = f" They go in {spec.attribute_files}." if spec.attribute_files else ""
            raise InputError(f"--attributes root: {root} has no attribute labels for {spec.name}.{place}")
        built_in = bool(spec.load_with_root_attributes) and not attributes
        for sentence in _sentences(notices):
            log.warning("In %s: %s", root or spec.name, sentence)
        if spec.size and len(sequences) > spec.size:
            log.warning("%s has %d sequences, but %s has only %d.", root, len(sequences), spec.name, spec.size)
        dataset = cls(spec, experiment, root, sequences, sequences, spec.name, built_in, notices)
        check_truth(spec, sequences, open_frames=spec.size is None)
        return dataset

    def check_frames(self) -> None:
        """Checks a benchmark's boxes against its frames. `open` leaves that out, to keep scoring quick."""
        from .truth import check_truth

        if self.spec.size is not None:
            check_truth(self.spec, self.sequences, open_frames=True)

    @property
    def available(self) -> int:
        return len(self.whole)

    @property
    def total(self) -> int:
        """Sequences in the whole benchmark."""
        return max(self.spec.size or 0, self.available + sum(each.is_sequence for each in self.notices))

    @cached_property
    def withheld(self) -> bool:
        return all(len(sequence.boxes) == 1 for sequence in self.sequences)

    @property
    def coverage(self) -> str:
        """The words that go with every score."""
        words = f"{len(self.sequences)} of {self.total} sequences"
        return f"{words}, synthetic video" if self.spec.synthetic else words

    @property
    def title(self) -> str:
        """For a paper, with the experiment if that is not the dataset's own."""
        folder = self.folder.removesuffix(self.experiment_suffix)
        name = self.spec.title if folder == self.spec.name else folder
        experiment = self.experiment.name
        if len(experiment) <= 3:  # an abbreviation, such as TRE
            experiment = experiment.upper()
        return f"{name} {experiment}" if self.experiment_suffix else name

    @property
    def heading(self) -> str:
        """Its title, and whatever sets its scores apart from the whole benchmark's."""
        limits = [f"{len(self.sequences)} of {self.total}"] if len(self.sequences) < self.total else []
        limits += ["synthetic"] if self.spec.synthetic else []
        return f"{self.title} ({', '.join(limits)})" if limits else self.title

    def first_box_only(self, sequence: Sequence) -> bool:
        """Whether it can be run but not scored. In a benchmark that has labels, a lone row is a damaged file."""
        return len(sequence.boxes) == 1 and (self.spec.size is None or self.withheld)

    def labelled(self) -> Dataset:
        """The sequences that can be scored. It logs which the others are."""
        others = [each.name for each in self.sequences if self.first_box_only(each)]
        if others:
            log.warning("%s: %s.", _FIRST_BOX_ONLY, listing(others, 20))
        kept = self.only({each.name for each in self.sequences}.difference(others))
        return replace(kept, unscored=(*self.unscored, *others))

    @property
    def omissions(self) -> list[str]:
        """Sentences that name the footage in the root that has no score, with the cause."""
        unscored = [Notice(_FIRST_BOX_ONLY, name) for name in self.unscored]
        return _sentences([*(each for each in self.notices if each.is_sequence), *unscored])

    @property
    def experiment_suffix(self) -> str:
        """Ends its folder's name, for any experiment but the dataset's own."""
        return "" if self.experiment.name == self.spec.experiment else f"-{self.experiment.name}"

    def with_experiment(self, experiment: Experiment) -> Dataset:
        if experiment.name == self.experiment.name:
            return self
        if experiment.needs_labels and self.withheld:
            raise InputError(
                f"The {experiment.name} experiment needs a box for every frame, which {self.spec.name} lacks."
            )
        changed = replace(self.labelled() if experiment.needs_labels else self, experiment=experiment)
        return replace(changed, folder=self.folder.removesuffix(self.experiment_suffix) + changed.experiment_suffix)

    def episodes(self, sequence: Sequence, protocol: str) -> list[Episode]:
        """The experiment's, checked."""
        name = self.experiment.name
        with as_input_error(f"The {name} experiment failed on {sequence.name}"):
            episodes = list(self.experiment.episodes(sequence, protocol))
            fault = self._fault_in(episodes, sequence)
        if fault:
            raise InputError(f"The {name} experiment {fault}.")
        return episodes

    def _fault_in(self, episodes: list[Episode], sequence: Sequence) -> str:
        if not episodes:
            return f"has no episode for {sequence.name}"
        whole = range(sequence.length)
        for episode in episodes:
            frames = episode.frames
            if not (isinstance(frames, range) and frames and frames[0] in whole and frames[-1] in whole):
                return f"gives {sequence.name} the frames {frames}, but they must be a range within {whole}"
        names = [each.name for each in episodes]
        if not self.experiment.layout.has_episodes:
            several = 'has named or several episodes, so it needs a layout such as Layout("{sequence}_{episode}")'
            return "" if names == [""] else several
        if len(set(map(self.spec.name_key, names))) < len(names) or not all(
            re.fullmatch(r"[\w.+-]+", n) for n in names
        ):
            return f"names the episodes of {sequence.name} {names}, but each needs its own, of letters and digits"
        return ""

    def only(self, names: Iterable[str]) -> Dataset:
        wanted = set(names)
        return replace(self, sequences=tuple(each for each in self.sequences if each.name in wanted))

    def named(self, pattern: str) -> list[Sequence]:
        """The sequences that match a glob, or that some toolkit calls that."""
        key = self.spec.name_key(pattern)
        return [
            each
            for each in self.sequences
            if fnmatchcase(each.name.lower(), pattern.lower())
            or key in map(self.spec.name_key, (each.name, *each.aliases.values()))
        ]

    def matching(self, patterns: Iterable[str]) -> Dataset:
        """The sequences that match any glob; all of them if there are none."""
        chosen: list[str] = []
        for pattern in patterns:
            if not (found := self.named(pattern)):
                raise unknown("sequence", pattern, (each.name for each in self.sequences))
            chosen += [each.name for each in found]
        return self.only(chosen) if chosen else self


def _existing_root(spec: DatasetSpec, root: Path | None) -> Path:
    if not (root := root or usual_root(spec)):
        usual = f", or set HARNESS_DATA to the folder that holds {spec.folders[0]}" if spec.folders else ""
        raise InputError(f"Dataset '{spec.name}' needs its files: pass --root DIR{usual}.")
    if not root.expanduser().exists():
        raise InputError(f"The root of dataset '{spec.name}', {root}, does not exist.")
    return root.expanduser().resolve()


def _sentences(notices: Iterable[Notice]) -> list[str]:
    subjects: dict[str, list[str]] = {}
    for notice in notices:
        subjects.setdefault(notice.text, []).append(notice.subject)
    return [f"{text}: {listing(names, 20)}." for text, names in subjects.items()]


def _contents(root: Path | None) -> list[str]:
    if root is None or not root.is_dir():
        return []
    return [f"It holds {listing(sorted(entry.name for entry in root.iterdir())) or 'nothing'}."]


def _check_names(sequences: Iterable[Sequence], spec: DatasetSpec) -> None:
    seen: dict[str, str] = {}
    for sequence in sequences:
        for name in (sequence.name, *sequence.aliases.values()):
            if not 0 < len(name.encode(errors="replace")) <= NAME_BYTES or re.search(r"^\.|[/\\\x00-\x1f]", name):
                raise InputError(f"The sequence name {name!r} cannot be the name of a result file.")
        if (key := spec.name_key(sequence.name)) in seen:
            raise InputError(f"Sequences {listing([seen[key], sequence.name])} would share a result file.")
        seen[key] = sequence.name
