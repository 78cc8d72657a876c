"""Which number format a device is fastest in, and a backbone frozen into it."""

from copy import deepcopy

import torch
from torch import Tensor, nn

from . import fusing
from .backbones import Backbone
from .quantising import QuantisedBody, measure_ranges


def float_type(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Never float16: backbones without BatchNorm come close to overflowing it."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def activation_ranges(backbone: Backbone, pixels: Tensor) -> Tensor | None:
    """What 8-bit inference needs to know, measured on typical crops; None if the backbone is unsuited."""
    images = backbone.prepare(pixels)
    folded = fusing.fold(backbone.body.eval(), images[:1])
    return measure_ranges(folded, images) if fusing.only_dense_convolutions(folded) else None


class FrozenBackbone:
    """A backbone for inference alone: pixels in, maps of `dtype` out."""

    def __init__(self, backbone: Backbone, dtype: torch.dtype, ranges: Tensor | None) -> None:
        self.backbone, self.dtype, self.ranges = backbone, dtype, ranges
        self.bodies: dict[int | None, tuple[nn.Module, torch.dtype]] = {}
        """With the type that each takes, by the side of its crops; under None if any side will do."""

    def __call__(self, pixels: Tensor) -> list[Tensor]:
        images = self.backbone.prepare(pixels)
        body, input_type = self.bodies.get(None) or self.bodies.get(images.shape[-1]) or self._freeze(images[:1])
        return list(body(images.to(input_type)))

    @torch.inference_mode(False)
    def _freeze(self, example: Tensor) -> tuple[nn.Module, torch.dtype]:
        original, example = self.backbone.body.eval(), torch.zeros_like(example)
        folded = fusing.fold(original, example)
        side = None if fusing.suits_any_size(folded) else example.shape[-1]
        on_x86 = example.is_cpu and torch.cpu._is_avx2_supported()
        if not fusing.is_faithful(folded, original, example):
            self.bodies[side] = deepcopy(original).to(self.dtype), self.dtype
        elif self.ranges is not None and on_x86 and torch.cpu._is_vnni_supported():
            self.bodies[side] = QuantisedBody(folded, self.ranges, self.dtype), torch.float32
        else:
            self.bodies[side] = folded.to(self.dtype), self.dtype
            if on_x86:
                fusing.pack(folded)
        return self.bodies[side]
