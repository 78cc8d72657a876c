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


class FrozenBackbone(nn.Module):
    """A backbone for inference alone, on crops of one size: pixels in, maps of `dtype` out."""

    def __init__(self, backbone: Backbone, side: int, dtype: torch.dtype, ranges: Tensor | None) -> None:
        super().__init__()
        self.prepare = backbone.prepare
        device = backbone.mean.device
        example = torch.zeros(1, side, side, 3, dtype=torch.uint8, device=device)
        folded = fusing.fold(backbone.body.eval(), self.prepare(example))
        on_x86 = device.type == "cpu" and torch.cpu._is_avx2_supported()
        self.body: nn.Module
        if not fusing.is_faithful(folded, backbone.body, self.prepare(example)):
            self.body, self.input_type = deepcopy(backbone.body).to(dtype), dtype
        elif ranges is not None and on_x86 and torch.cpu._is_vnni_supported():
            self.body, self.input_type = QuantisedBody(folded, ranges, dtype), torch.float32
        else:
            self.body, self.input_type = folded.to(dtype), dtype
            if on_x86:
                fusing.pack(folded)

    def forward(self, pixels: Tensor) -> list[Tensor]:
        return list(self.body(self.prepare(pixels).to(self.input_type)))
