"""Weight files: safetensors, with a card that says what the network is and how it was trained."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from harness import InputError

FORMAT = 1
SHIPPED = Path(__file__).parent.parent / "weights"
RANGES = "activation_ranges"
"""The tensor, beside the network's own, that 8-bit inference reads."""


@dataclass(frozen=True)
class Card:
    family: str
    """The name of the `Architecture` subclass."""
    architecture: dict[str, Any]
    backbone: str
    """`frozen` (ImageNet weights, not stored in the file), `fine-tuned` or `scratch`."""
    recipe: dict[str, Any]
    data: dict[str, int]
    """Tracks in each source."""
    pairs_seen: int
    hours: float
    hardware: str
    trained_with: list[str]
    """The trackers that shared those hours."""
    tuned_on: list[str]
    """`dataset/sequence` for each sequence that it was validated or tuned on."""
    format: int = FORMAT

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
