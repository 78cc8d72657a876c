"""What a run stores about itself, beside its boxes."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

import numpy as np

from ..base.arrays import Floats
from ..base.errors import InputError
from ..files.disk import digest

FORMAT = 2
RUN_FILE = "run.json"
RECEIPTS = "receipts"
NOTHING = digest(b"")
_STORED_NAMES = {"ope": "one-pass", "pooled": "got10k"}
"""What `run.json` calls two of the experiments."""


@dataclass(kw_only=True)
class _Stored:
    format: int = FORMAT

    def encode(self) -> bytes:
        return json.dumps(self._as_stored(), indent=1, default=str).encode()

    def _as_stored(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def decode(cls, data: bytes, name: object) -> Self | None:
        """None for a damaged file, or another tool's."""
        try:
            stored = json.loads(data)
            if stored["format"] > FORMAT:
                raise InputError(f"{name} has format {stored['format']}: upgrade tsdtrack-harness to read it.")
            return cls(**{each.name: stored[each.name] for each in fields(cls) if each.name in stored})
        except ValueError, KeyError, TypeError:
            return None


@dataclass(kw_only=True)
class RunRecord(_Stored):
    """`run.json`, in a tracker's folder."""

    label: str
    tracker: str
    parameters: dict[str, Any]
    identity: dict[str, str]
    """Digests of the code, parameters and weights that the tracker was given."""
    dataset: str
    root: str | None
    protocol: str
    experiment: str
    sequences: list[str]
    """All that were ever asked for."""
    unfinished: list[str] = field(default_factory=list)
    """Sequences that still lack some of their episodes or repetitions."""
    dependencies: dict[str, str] = field(default_factory=dict)
    """A digest of each thing that the tracker was seen to load or look for."""
    home: str = ""
    """Where the tracker's folder was. This serves only to find a file outside it that did not move with it."""
    plugins: list[str] = field(default_factory=list)
    tuned_on: list[str] = field(default_factory=list)
    trained_on: list[str] = field(default_factory=list)
    note: str = ""
    details: dict[str, str | float] = field(default_factory=dict)
    deterministic: bool = False
    """True if the tracker said so only once it was built."""
    batched: bool = False
    single_stream_fps: float | None = None
    """Format 1's figure for a batched run, from its first sequence alone."""
    environment: dict[str, str] = field(default_factory=dict)
    """When and where the stored boxes were made. A value lists all that they differ in."""
    written_at: float = 0.0
    """When the latest run began to store boxes, which orders two runs within one second."""

    def __post_init__(self) -> None:
        names = {stored: name for name, stored in _STORED_NAMES.items()}
        self.experiment = names.get(self.experiment, self.experiment)

    def _as_stored(self) -> dict[str, Any]:
        return asdict(self) | {"experiment": _STORED_NAMES.get(self.experiment, self.experiment)}

    @property
    def name(self) -> str:
        """Its label without the settings: the tracker's name, or the one from `--label`."""
        return self.label.partition("@")[0]

    @property
    def changed_keys(self) -> list[str]:
        """The parameters that `--set` changed. Of all that is stored, only the label tells."""
        return [key for key in self.parameters if f"@{key}=" in self.label or f",{key}=" in self.label]

    def same_code(self, other: RunRecord) -> bool:
        part = "definition" if NOTHING in (self.identity["source"], other.identity["source"]) else "source"
        return self.identity.get(part) == other.identity.get(part)

    def changed_since(self, others: Iterable[RunRecord | None]) -> bool:
        """Whether a later run of this tracker, such as another point of a sweep, had other code."""
        mine = {key: value for key, value in self.dependencies.items() if key.endswith(".py")}
        return any(
            not self.same_code(other) or any(other.dependencies.get(key, value) != value for key, value in mine.items())
            for other in others
            if other and other._lineage == self._lineage and other._ended >= self._ended
        )

    @property
    def _lineage(self) -> tuple[str, str, int]:
        """Runs that the user has labelled differently are meant to differ."""
        return self.tracker, self.label.partition("@")[0], self.format

    @property
    def _ended(self) -> tuple[str, float]:
        return self.environment["date"].rpartition(" to ")[2], self.written_at


@dataclass(kw_only=True)
class Receipt(_Stored):
    """`receipts/<sequence>[_<episode>]_<repetition>.json`, written once the episode's other files are whole."""

    sequence: str
    episode: str = ""
    repetition: int
    inputs: str
    """A digest of the annotations, the frames and the rules that the run used."""
    start: str = ""
    """`Sequence.start`, by which scoring tells that the boxes are of other footage."""
    text: str = ""
    """A digest of the sequence's description, if the tracker takes that."""
    files: dict[str, str] = field(default_factory=dict)
    """The digest of each file written, boxes first."""
    error: str | None = None
    environment: dict[str, str] = field(default_factory=dict)
    """When and where it was made."""
    batched: bool = False
    updates: int = 0
    """The frames after the first that the tracker was given."""
    sampled_seconds: list[float] = field(default_factory=list)
    """Of a batched run, which has no time file: the first updates again, timed with nothing else running."""

    @property
    def key(self) -> tuple[str, str, int]:
        return self.sequence, self.episode, self.repetition

    def _as_stored(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value or key not in ("episode", "text")}

    @property
    def estimated_seconds(self) -> Floats:
        """A time for each update, from the sample. The first may include warming up, so it counts only once."""
        first, rest = self.sampled_seconds[:1], self.sampled_seconds[1:]
        return np.concatenate([first, np.resize(rest or first, max(self.updates - 1, 0) * len(first))])


def combined(environments: Iterable[dict[str, str]]) -> dict[str, str]:
    """One description of several runs."""
    values: dict[str, set[str]] = {}
    for environment in environments:
        for key, value in environment.items():
            values.setdefault(key, set()).add(value)
    if len(dates := values.get("date", ())) > 1:
        values["date"] = {f"{min(dates)} to {max(dates)}"}
    return {key: " and ".join(sorted(each)) for key, each in values.items()}
