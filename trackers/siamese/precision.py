"""Which number format a device is fastest in, and a backbone frozen into it.

The fast path rests on private parts of PyTorch, which any release may change. So it is tried against the plain
network before it is used, and whatever goes wrong with it costs only speed.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor

from harness import log

from . import fusing
from .backbones import Backbone
from .messages import summary
from .quantising import QuantisedBody, measure_ranges

type Body = Callable[[Tensor], list[Tensor]]
TOLERANCES = {torch.float32: 0.01, torch.bfloat16: 0.2, torch.uint8: 0.3}
"""The error that rounding can explain, as a share of a map's norm: about thrice the shipped backbones' worst."""


@cache
def _cpu_has(feature: str) -> bool:
    try:
        return bool(getattr(torch.cpu, f"_is_{feature}_supported")())
    except Exception as error:
        log.warning("PyTorch cannot say whether this CPU has %s, so it goes unused (%s).", feature, summary(error))
        return False


def float_type(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Never float16: backbones without BatchNorm come close to overflowing it."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    return torch.bfloat16 if device.type == "cpu" and _cpu_has("avx512_bf16") else torch.float32


def mixed_precision(device: torch.device, dtype: torch.dtype) -> AbstractContextManager[object]:
    """Without a cache of cast weights, which a captured CUDA graph cannot hold."""
    return nullcontext() if dtype == torch.float32 else torch.autocast(device.type, dtype, cache_enabled=False)


def activation_ranges(backbone: Backbone, pixels: Tensor) -> Tensor | None:
    """What 8-bit inference needs to know, measured on typical crops; None if the backbone is unsuited."""
    images = backbone.prepare(pixels)
    try:
        folded = fusing.fold(backbone.body.eval(), images[:1])
        return measure_ranges(folded, images) if fusing.only_dense_convolutions(folded) else None
    except Exception as error:
        log.warning("This backbone cannot be traced, so it will not run in 8 bits (%s).", summary(error))
        return None


def probe_crop(side: int) -> Tensor:
    """(1, side, side, 3) pixels with detail at every scale, as in a photo: noise would overrun the 8-bit ranges."""
    generator = torch.Generator().manual_seed(0)
    layers = [torch.randn(1, 3, cells, cells, generator=generator) for cells in (3, 6, 12, 24, 48)]
    shades = torch.stack([F.interpolate(layer, side, mode="bilinear") for layer in layers]).sum(0)
    pixels = 120 + 12 * shades + 40 * shades.mean(1, keepdim=True)
    return pixels.clamp(0, 255).to(torch.uint8).permute(0, 2, 3, 1).contiguous()


class FrozenBackbone:
    """A backbone for inference alone: pixels in, maps of `dtype` out."""

    def __init__(self, backbone: Backbone, dtype: torch.dtype, ranges: Tensor | None) -> None:
        self.backbone, self.dtype, self.ranges = backbone, dtype, ranges
        self.bodies: dict[torch.Size, Body] = {}
        """By the shape of crop that each has been tried on."""
        self.for_any_side: tuple[Body, float] | None = None
        self.failed = False

    def __call__(self, pixels: Tensor) -> list[Tensor]:
        if self.works_on(pixels):
            return self.bodies[pixels.shape[1:]](self.backbone.prepare(pixels))
        return [stage.to(self.dtype) for stage in self.backbone(pixels)]

    def works_on(self, pixels: Tensor) -> bool:
        """Whether the fast path agrees with the plain network, which is tried once for each size. Says so if not."""
        if pixels.shape[1:] not in self.bodies and not self.failed:
            try:
                self.bodies[pixels.shape[1:]] = self._probed_body(pixels[:1])
            except Exception as error:
                self.failed = True
                log.warning(
                    "The fast path does not work with this network on PyTorch %s (%s). "
                    "Falling back to the plain network, which is slower.",
                    torch.__version__,
                    summary(error),
                )
        return not self.failed

    @torch.inference_mode(False)
    @torch.no_grad()
    def _probed_body(self, crop: Tensor) -> Body:
        # A new trace is of one crop and is tried on two, since tracing can fix the batch size, as in attention.
        images = self.backbone.prepare(torch.cat([crop] if self.for_any_side else [crop, crop.flip(2)]))
        expected = self.backbone.body.eval()(images)
        body, tolerance = self.for_any_side or self._freeze(images[:1])
        for fast, plain in zip(body(images), expected, strict=True):
            error = float((fast - plain).norm() / plain.norm().clamp(min=1e-12))
            if fast.shape != plain.shape or not error <= tolerance:
                raise ArithmeticError(f"its maps are {error:.0%} off the plain network's")
        return body

    def _freeze(self, example: Tensor) -> tuple[Body, float]:
        """The fastest form that this machine has, and its tolerance."""
        folded = fusing.fold(self.backbone.body, example)
        any_side, on_x86 = fusing.suits_any_size(folded), example.is_cpu and _cpu_has("avx2")
        frozen: tuple[Body, float]
        if self.ranges is not None and on_x86:
            frozen = QuantisedBody(folded, self.ranges, self.dtype, _cpu_has("vnni")), TOLERANCES[torch.uint8]
        else:
            folded.to(self.dtype)
            if on_x86:
                fusing.pack(folded)
            frozen = (lambda images: list(folded(images.to(self.dtype)))), TOLERANCES[self.dtype]
        self.for_any_side = frozen if any_side else None
        return frozen
