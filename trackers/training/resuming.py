"""The whole state of a training run in one safetensors file, so that a killed run goes on exactly."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Protocol

from safetensors import SafetensorError, safe_open
from safetensors.torch import load
from safetensors.torch import save as serialise
from torch import Tensor, nn

from harness import InputError, log
from harness.files import write_atomically

from .optimising import ScheduledOptimiser

FORMAT = 3


class Trainable(Protocol):
    @property
    def network(self) -> nn.Module: ...
    @property
    def optimiser(self) -> ScheduledOptimiser: ...
    def trained_tensors(self) -> dict[str, Tensor]: ...


@dataclass
class Progress:
    step: int = 0
    hours: float = 0.0
    log_bytes: int = 0
    """How much of the log was written by then."""


def save(file: Path, learners: Mapping[str, Trainable], progress: Progress, settings: dict[str, Any]) -> None:
    tensors: dict[str, Tensor] = {}
    scalars: dict[str, Any] = {}
    for name, learner in learners.items():
        tensors |= {f"{name}/network/{key}": value for key, value in learner.trained_tensors().items()}
        for index, state in learner.optimiser.inner.state_dict()["state"].items():
            for key, value in state.items():
                if isinstance(value, Tensor):
                    tensors[f"{name}/{index}/{key}"] = value.contiguous()
                else:
                    scalars[f"{name}/{index}/{key}"] = value
    header = {"format": FORMAT, "progress": asdict(progress), "settings": settings, "scalars": scalars}
    write_atomically(file, serialise(tensors, {"run": json.dumps(header)}))


def _from_format_1(stored: dict[str, Any], now: dict[str, Any]) -> dict[str, Any]:
    """It predates some settings, named a source by its folder alone, and did not record --rare."""
    for design in stored["trackers"].values():
        design["template_context"] = 1.0
    stored["recipe settings"] |= {"backbone_rank": 0, "delta_rate": 0.0}
    stored["recipe settings"]["augmentation"] |= {"box_jitter": 0.0, "keep_shape": False}
    if {name.partition(":")[2].partition(" (")[0] for name in now["data"]} == set(stored["data"]):
        stored["data"] = now["data"]
    log.warning("Version 0.1.0 started this run, and recorded too little to check --data and --rare. Keep both.")
    return stored | {"--rare": now["--rare"], "starting weights": {}}


def restore(file: Path, learners: Mapping[str, Trainable], settings: dict[str, Any]) -> Progress:
    try:
        with safe_open(file, "numpy") as stored:
            header = json.loads((stored.metadata() or {})["run"])
    except (OSError, SafetensorError, KeyError) as error:
        raise InputError(f"{file} is not the state of a training run ({error}). Choose another --out.") from error
    if header["format"] > FORMAT:
        raise InputError(f"{file} has format {header['format']}: upgrade tsdtrack-harness to read it.")
    now = json.loads(json.dumps(settings))
    earlier = _from_format_1(header["settings"], now) if header["format"] == 1 else header["settings"]
    for design in earlier["trackers"].values():
        design.setdefault("squaring", 0.0)  # the first formats predate it
    if changed := [key for key in now if now[key] != earlier[key]]:
        raise InputError(
            f"{file.parent} holds a training run with other {' and '.join(changed)}. Choose another --out."
        )
    parts: dict[str, dict[str, dict[str, Any]]] = {}
    # Read, not mapped: the optimiser keeps these tensors, and Windows cannot replace a mapped file.
    for path, value in (load(file.read_bytes()) | header["scalars"]).items():
        name, part, key = path.rsplit("/", 2)
        parts.setdefault(name, {}).setdefault(part, {})[key] = value
    for name, learner in learners.items():
        learner.network.load_state_dict(learner.network.state_dict() | parts[name].pop("network"))
        state = {int(index): values for index, values in parts[name].items()}
        learner.optimiser.inner.load_state_dict(learner.optimiser.inner.state_dict() | {"state": state})
    return Progress(**header["progress"])
