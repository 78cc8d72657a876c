"""The whole state of a training run in one safetensors file, so that a killed run goes on exactly."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from safetensors import safe_open
from safetensors.torch import load_file
from safetensors.torch import save as serialise
from torch import Tensor

from harness import InputError
from harness.files import write_atomically

from .learner import Learner

FORMAT = 1


@dataclass
class Progress:
    step: int = 0
    hours: float = 0.0
    log_bytes: int = 0
    """How much of the log was written by then."""


def save(file: Path, learners: Mapping[str, Learner], progress: Progress, settings: dict[str, Any]) -> None:
    tensors: dict[str, Tensor] = {}
    scalars: dict[str, Any] = {}
    for name, learner in learners.items():
        tensors |= {f"{name}/network/{key}": value for key, value in learner.trained_tensors().items()}
        for index, state in learner.optimiser.state_dict()["state"].items():
            for key, value in state.items():
                if isinstance(value, Tensor):
                    tensors[f"{name}/{index}/{key}"] = value.contiguous()
                else:
                    scalars[f"{name}/{index}/{key}"] = value
    header = {"format": FORMAT, "progress": asdict(progress), "settings": settings, "scalars": scalars}
    write_atomically(file, serialise(tensors, {"run": json.dumps(header)}))


def restore(file: Path, learners: Mapping[str, Learner], settings: dict[str, Any]) -> Progress:
    with safe_open(file, "numpy") as stored:
        header = json.loads(stored.metadata()["run"])
    now = json.loads(json.dumps(settings))
    if changed := [key for key in now if now[key] != header["settings"].get(key)]:
        raise InputError(
            f"{file.parent} holds a training run with other {' and '.join(changed)}. Choose another --out."
        )
    parts: dict[str, dict[str, dict[str, Any]]] = {}
    for path, value in (load_file(file) | header["scalars"]).items():
        name, part, key = path.rsplit("/", 2)
        parts.setdefault(name, {}).setdefault(part, {})[key] = value
    for name, learner in learners.items():
        learner.network.load_state_dict(parts[name].pop("network"), strict=learner.backbone_mode != "frozen")
        state = {int(index): values for index, values in parts[name].items()}
        learner.optimiser.load_state_dict(learner.optimiser.state_dict() | {"state": state})
    return Progress(**header["progress"])
