"""A network with its weights, made ready for tracking: crops in, candidates out."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.utils.flop_counter import FlopCounterMode

from harness import Image
from harness.running import DEVICE_VARIABLE

from .architectures import Architecture
from .batching import CudaBatches, EagerBatches
from .devices import torch_device
from .loading import load_network
from .models import Model
from .network import build_network
from .precision import FrozenBackbone, float_type, mixed_precision, probe_crop

CPU_BATCH, GPU_BATCH = 4, 32
type Floats32 = NDArray[np.float32]


class Proposals(NamedTuple):
    """`network.Candidates`, as arrays of (targets, scales, N, ...)."""

    scores: Floats32
    ranks: Floats32
    boxes: Floats32


def complexity(design: Architecture) -> tuple[int, float]:
    """Parameters, and multiply-adds for one template and one frame. Only shapes are computed."""
    with torch.device("meta"), torch.no_grad(), FlopCounterMode(display=False) as counter:
        network = build_network(design).eval().requires_grad_(False)
        template = torch.zeros(1, design.template_size, design.template_size, 3)
        search = torch.zeros(len(design.scales), design.search_size, design.search_size, 3)
        kernel = network.embed_template(network.backbone(template)).repeat(len(search), 1, 1, 1)
        network.decode(network.match(kernel, network.embed_search(network.backbone(search))))
    return sum(each.numel() for each in network.parameters()), counter.get_total_flops() / 2


class Runtime:
    def __init__(self, model: Model, precision: str, backbone_dir: Path | None) -> None:
        self.device = torch_device(os.environ.get(DEVICE_VARIABLE, "auto"))
        self.design = design = model.design
        network, ranges = load_network(model, backbone_dir)
        self.network = network.to(self.device)
        self.dtype = torch.float32
        self.backbone: Callable[[Tensor], list[Tensor]] = network.backbone
        if precision != "float32":
            self._speed_up(ranges if precision == "auto" else None)
        self.batch_size = CPU_BATCH if self.device.type == "cpu" else GPU_BATCH
        batches = CudaBatches if self.device.type == "cuda" else EagerBatches
        self._embeddings = batches(self._embed, self.batch_size, self.device)
        self._candidates = batches(self._propose, self.batch_size, self.device)
        # One pass now, so that no frame's time includes setting up.
        blank = np.zeros((len(design.scales), design.search_size, design.search_size, 3), np.uint8)
        kernels = self.embed([blank[0, : design.template_size, : design.template_size]], alone=True)
        self.propose(kernels, [blank], alone=True)
        self.points: Floats32 = self._points.cpu().numpy()

    def _speed_up(self, ranges: Tensor | None) -> None:
        """Where the fast path fails its probe, everything stays as under `precision=float32`."""
        network, dtype = self.network, float_type(self.device)
        frozen = FrozenBackbone(network.backbone, dtype, ranges)
        sides = (self.design.template_size, self.design.search_size)
        if not all(frozen.works_on(probe_crop(side).to(self.device)) for side in sides):
            return
        self.backbone, self.dtype = frozen, dtype
        for layer in set(network.modules()) - set(network.backbone.modules()):
            if isinstance(layer, nn.Conv2d | nn.Linear):
                layer.to(dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def _embed(self, crops: Tensor) -> tuple[Tensor]:
        features = self.backbone(crops)
        with mixed_precision(self.device, self.dtype):
            return (self.network.embed_template(features).float(),)

    def _propose(self, kernels: Tensor, crops: Tensor) -> tuple[Tensor]:
        features, scales = self.backbone(crops.flatten(0, 1)), crops.shape[1]
        with mixed_precision(self.device, self.dtype):
            kernels = kernels[:, None].expand(-1, scales, -1, -1, -1).flatten(0, 1)
            maps = self.network.match(kernels, self.network.embed_search(features))
            scores, boxes, self._points, ranks = self.network.decode(maps)
        together = torch.cat([torch.stack([scores, scores if ranks is None else ranks], -1), boxes], -1)
        return (together.unflatten(0, (-1, scales)),)

    @torch.inference_mode()
    def embed(self, crops: Sequence[Image], *, alone: bool) -> list[Tensor]:
        """A kernel for each template crop. `alone` says that there is one stream, and so no need to pad."""
        return list(self._embeddings(torch.from_numpy(np.stack(crops)), alone=alone)[0])

    @torch.inference_mode()
    def propose(self, kernels: Sequence[Tensor], crops: Sequence[Image], *, alone: bool) -> Proposals:
        """Each of `crops` is one target's (scales, S, S, 3)."""
        (together,) = self._candidates(torch.stack(list(kernels)), torch.from_numpy(np.stack(crops)), alone=alone)
        values = together.cpu().numpy()
        return Proposals(values[..., 0], values[..., 1], values[..., 2:])
