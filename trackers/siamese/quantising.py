"""Runs a folded ResNet-like backbone in 8-bit integers, which x86 CPUs do two to three times as fast."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, fx, nn

from .fusing import MAX_POOL, FoldedConv, convolutions


class Scale(NamedTuple):
    """A byte b stands for (b - zero) * step."""

    step: float
    zero: int

    @classmethod
    def covering(cls, low: float, high: float) -> Scale:
        low, high = min(low, 0), max(high, 1e-6)
        step = (high - low) / 255
        return cls(step, round(-low / step))


def measure_ranges(folded: fx.GraphModule, images: Tensor) -> Tensor:
    """(1 + convolutions, 2) lowest and highest value of the input and of each convolution's output."""
    ranges = [torch.stack(images.aminmax())]
    hooks = [
        conv.register_forward_hook(lambda _, __, output: ranges.append(torch.stack(output.aminmax())))
        for _, conv in convolutions(folded)
    ]
    folded(images)
    for hook in hooks:
        hook.remove()
    return torch.stack(ranges).float()


class QuantisedConv(nn.Module):
    def __init__(
        self, conv: FoldedConv, inputs: Sequence[Scale], output: Scale, keep_residual: bool, may_saturate: bool
    ) -> None:
        super().__init__()
        self.inputs, self.output, self.keep_residual = inputs, output, keep_residual
        self.geometry = (conv.stride, conv.padding, conv.dilation, conv.groups)
        self.activation = conv.activation
        largest = 63 if may_saturate else 127
        steps = conv.weight.abs().amax((1, 2, 3)).clamp(min=1e-12) / largest
        weight = (conv.weight / steps[:, None, None, None]).round().to(torch.int8).contiguous()
        self.weight, self.steps, self.zeros = weight, steps, torch.zeros(len(steps), dtype=torch.int64)
        self.bias = conv.bias
        self.packed: dict[torch.Size, Tensor] = {}

    def forward(self, image: Tensor, residual: Tensor | None = None) -> Tensor:
        if (shape := image.shape[1:]) not in self.packed:  # the best layout depends on the image's size
            known = (*self.inputs[0], *self.geometry, [1, *shape])
            self.packed[shape] = torch.ops.onednn.qconv_prepack(self.weight, self.steps, *known)
        before = (image, *self.inputs[0], self.packed[shape], self.steps, self.zeros)
        after = (self.bias, *self.geometry, *self.output, None)
        call = torch.ops.onednn.qconv2d_pointwise
        if residual is None:
            result: Tensor = call.default(*before, *after, *self.activation, "")
        else:  # oneDNN sums into the residual's memory
            total = residual.clone() if self.keep_residual else residual
            result = call.binary(*before, total, *after, *self.inputs[1], "sum", 1.0, *self.activation, "")
        return result


def max_pool(image: Tensor, kernel: Sequence[int], stride: Sequence[int], padding: Sequence[int] = (0, 0)) -> Tensor:
    """Of bytes, down and then across. PyTorch's own also finds each maximum's place, and takes ten times as long."""
    image = F.pad(image, (padding[1], padding[1], padding[0], padding[0]))
    for axis, size, step in zip((2, 3), kernel, stride, strict=True):
        image = reduce(torch.maximum, image.unfold(axis, size, step).unbind(-1))
    return image


def _pool_bytes(image: Tensor, *geometry: Any) -> tuple[Tensor]:
    """Stands in for the traced operator, which may also leave out the stride, or dilate, or round up."""
    if len(geometry) in (2, 3) and all(len(pair) == 2 for pair in geometry):
        return (max_pool(image, *geometry),)
    return (F.max_pool2d(image.bfloat16(), *geometry).to(torch.uint8),)


class QuantisedBody(nn.Module):
    """Takes over a folded graph; float images go in, and maps of `dtype` come out."""

    def __init__(self, folded: fx.GraphModule, ranges: Tensor, dtype: torch.dtype, has_vnni: bool) -> None:
        super().__init__()
        self.scale, *measured = (Scale.covering(low, high) for low, high in ranges.tolist())
        scales = dict(zip((node for node, _ in convolutions(folded)), measured, strict=True))
        *nodes, output = folded.graph.nodes
        for node in nodes:
            inputs = [scales[source] for source in node.all_input_nodes]
            if node.op == "call_module":
                conv: Any = folded.get_submodule(node.target)
                read_later = any(user > node for user in node.args[-1].users)
                # Without VNNI, two products are summed in 16 bits. A ReLU's outputs are mostly small, and fit.
                may_saturate = not has_vnni and (node.args[0].op == "placeholder" or inputs[0].zero != 0)
                folded.add_module(node.target, QuantisedConv(conv, inputs, scales[node], read_later, may_saturate))
            else:
                scales[node] = inputs[0] if inputs else self.scale
                if str(node.target) == MAX_POOL:
                    node.target = _pool_bytes
        folded.recompile()
        self.graph, self.dtype = folded, dtype
        self.outputs = [scales[node] for node in output.all_input_nodes]

    def forward(self, images: Tensor) -> list[Tensor]:
        whole = (images / self.scale.step).round_().add_(self.scale.zero).clamp_(0, 255).to(torch.uint8)
        return [
            stage.to(self.dtype).sub_(scale.zero).mul_(scale.step)
            for stage, scale in zip(self.graph(whole), self.outputs, strict=True)
        ]
