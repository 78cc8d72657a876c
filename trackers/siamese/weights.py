"""Weight files: safetensors, with a card that says what the network is and how it was trained."""

import json
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from harness import InputError

FORMAT = 3
SHIPPED = Path(__file__).parent.parent / "weights"
RANGES = "activation_ranges"
"""The tensor, beside the network's own, that 8-bit inference reads."""
DELTAS = "deltas."
"""Begins the names of an adapted backbone's low-rank factors."""


class BackboneMode(StrEnum):
    FROZEN = "frozen"
    ADAPTED = "adapted"
    """Frozen, plus low-rank deltas."""
    FINE_TUNED = "fine-tuned"
    SCRATCH = "scratch"

    @property
    def uses_imagenet(self) -> bool:
        """Whether the ImageNet weights stay as they are, so that a file leaves them out and networks share them."""
        return self in (self.FROZEN, self.ADAPTED)


@dataclass(frozen=True)
class Card:
    family: str
    """The name of the `Architecture` subclass."""
    architecture: dict[str, Any]
    backbone: str
    """A `BackboneMode`."""
    recipe: dict[str, Any]
    data: dict[str, int]
    """Tracks in each source."""
    pairs_seen: int
    """Like `hours`, with those of `earlier_runs`."""
    hours: float
    hardware: str
    trained_with: list[str]
    """The trackers that shared those hours."""
    tuned_on: list[str]
    """`dataset/sequence` for each sequence that it was validated or tuned on."""
    trained_on: list[str] = field(default_factory=list)
    """Likewise for each benchmark sequence whose footage is in its training data."""
    rare: list[str] = field(default_factory=list)
    earlier_runs: list[dict[str, Any]] = field(default_factory=list)
    """The recipe, data and pairs of each run that led to the weights that this one started from."""
    format: int = FORMAT

    @property
    def uses_imagenet(self) -> bool:
        return BackboneMode(self.backbone).uses_imagenet

    @property
    def runs(self) -> list[dict[str, Any]]:
        pairs = self.pairs_seen - sum(run["pairs"] for run in self.earlier_runs)
        return [*self.earlier_runs, {"recipe": self.recipe, "data": self.data, "rare": self.rare, "pairs": pairs}]

    def after(self, earlier: Card) -> Card:
        """The card of a run that started from `earlier`'s weights."""
        return replace(
            self,
            pairs_seen=earlier.pairs_seen + self.pairs_seen,
            hours=round(earlier.hours + self.hours, 3),
            tuned_on=list(dict.fromkeys(earlier.tuned_on + self.tuned_on)),
            trained_on=list(dict.fromkeys(earlier.trained_on + self.trained_on)),
            earlier_runs=earlier.runs,
        )

    def as_metadata(self) -> dict[str, str]:
        return {"card": json.dumps(asdict(self))}


def read_card(file: Path) -> Card:
    try:
        with safe_open(file, "numpy") as stored:
            fields = json.loads((stored.metadata() or {})["card"])
    except (OSError, SafetensorError, KeyError) as error:
        raise InputError(f"{file} is not a weights file from `harness train` ({error}).") from error
    if fields["format"] > FORMAT:
        raise InputError(f"{file} has format {fields['format']}: upgrade tsdtrack-harness to read it.")
    return Card(**fields)
