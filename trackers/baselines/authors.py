"""Reads the checkpoints that the five baselines' authors published."""

import re
from pathlib import Path

import torch
from torch import Tensor

from harness import InputError

_ALEXNET_LAYERS = {0: 1, 4: 2, 8: 3, 11: 4, 14: 5}


def our_name(key: str) -> str:
    key = key.removeprefix("module.")
    if match := re.match(r"backbone\.features\.(\d+)\.(.+)", key):
        first = max(index for index in _ALEXNET_LAYERS if index <= int(match[1]))
        key = f"backbone.conv{_ALEXNET_LAYERS[first]}.{int(match[1]) - first}.{match[2]}"
    key = re.sub(r"^backbone\.", "backbone.body.layers.", key)
    key = re.sub(r"^neck\.downsample(\d)\.downsample", lambda found: f"neck.{int(found[1]) - 2}", key)
    key = re.sub(r"^(rpn_head|car_head|head)\.", "", key)
    key = re.sub(r"^(cls|loc)\.", r"\1.levels.0.", key)
    key = re.sub(r"^(?:rpn|box)(\d)\.(cls|loc)", lambda found: f"{found[2]}.levels.{int(found[1]) - 2}", key)
    return re.sub(r"^(cls|loc)_weight", r"\1.weights", key)


def read_checkpoint(file: Path) -> dict[str, Tensor]:
    try:
        stored = torch.load(file, map_location="cpu", weights_only=True)
        tensors = {our_name(key): value.detach() for key, value in stored.get("state_dict", stored).items()}
    except Exception as error:  # the unpickler raises almost anything on a file of another kind
        raise InputError(f"{file} is not a PyTorch checkpoint that holds only tensors.") from error
    if "down.weight" in tensors:  # stored as a transposed 1x1 convolution
        tensors["down.weight"] = tensors["down.weight"].transpose(0, 1)
    if "cls.levels.2.head.3.bias" in tensors:  # SiamRPN++ for OTB averages its levels equally
        tensors = {"cls.weights": torch.ones(3), "loc.weights": torch.ones(3)} | tensors
    return tensors
