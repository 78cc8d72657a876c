"""Rewrites a frozen convolutional network for speed.

Each convolution absorbs its BatchNorm, residual sum and activation. On x86 the result runs as one
oneDNN call with weights packed ahead, in 8-bit integers where the network allows. `torch.compile`
arrives at the same calls, but needs a C++ compiler and most of a minute.
"""

import operator
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, fx, nn

# Operators go by name, so that this module imports under a PyTorch that lacks one.
MAX_POOL = "aten.max_pool2d_with_indices.default"
_BATCH_NORMS = ("aten.native_batch_norm.default", "aten._native_batch_norm_legit_no_training.default")
_VIEWS = ("aten.view.default", "aten._unsafe_view.default")
_SUMS = ("aten.add.Tensor", "aten.add_.Tensor")
_RELUS = ("aten.relu.default", "aten.relu_.default")
_CLAMPS = ("aten.hardtanh.default", "aten.hardtanh_.default")


class FoldedConv(nn.Module):
    """A convolution, then an optional residual sum, then an optional clamp to `limits`."""

    weight: Tensor
    bias: Tensor

    def __init__(self, weight: Tensor, bias: Tensor, geometry: list[Any], limits: list[float]) -> None:
        super().__init__()
        self.register_buffer("weight", weight.contiguous(memory_format=torch.channels_last))
        self.register_buffer("bias", bias)
        self.stride, self.padding, self.dilation, self.groups = geometry
        self.limits = limits  # [] for none, [0] for ReLU, [low, high] for ReLU6

    def forward(self, image: Tensor, residual: Tensor | None = None) -> Tensor:
        result = F.conv2d(image, self.weight, self.bias, self.stride, self.padding, self.dilation, self.groups)
        if residual is not None:
            result = result.add_(residual)
        return result.clamp_(*self.limits) if self.limits else result

    @property
    def activation(self) -> tuple[str, list[float]]:
        """The clamp, as oneDNN names it."""
        return [("none", []), ("relu", []), ("hardtanh", self.limits)][len(self.limits)]


class PackedConv(nn.Module):
    """A `FoldedConv` as one oneDNN call."""

    def __init__(self, conv: FoldedConv) -> None:
        super().__init__()
        self.conv = conv
        self.geometry = (conv.padding, conv.stride, conv.dilation, conv.groups)
        self.packed: dict[torch.Size, Tensor] = {}

    def forward(self, image: Tensor, residual: Tensor | None = None) -> Tensor:
        if (shape := image.shape[1:]) not in self.packed:  # the best layout depends on the image's size
            reorder = torch.ops.mkldnn._reorder_convolution_weight
            self.packed[shape] = reorder(self.conv.weight, *self.geometry, [1, *shape])
        arguments = (self.packed[shape], self.conv.bias, *self.geometry)
        name, limits = self.conv.activation
        call = torch.ops.mkldnn._convolution_pointwise
        if residual is None:
            result: Tensor = call.default(image, *arguments, name, limits, "")
        else:
            after = None if name == "none" else name
            result = call.binary(image, residual, *arguments, "add", 1.0, after, limits, "")
        return result


def fold(module: nn.Module, example: Tensor) -> fx.GraphModule:
    """`module`, in evaluation mode, with each convolution and what follows it as a `FoldedConv`."""
    from torch._guards import TracingContext, tracing
    from torch._subclasses.fake_tensor import FakeTensorMode
    from torch.fx.experimental.proxy_tensor import make_fx

    with torch.no_grad(), torch.backends.cudnn.flags(enabled=False):
        # Without a mode to share, tracing makes one for every tensor, and each walks the whole call stack.
        with tracing(TracingContext(FakeTensorMode())):
            traced: fx.GraphModule = make_fx(deepcopy(module))(example)
        for node in list(traced.graph.nodes):
            if str(node.target) == "aten.convolution.default" and _is_plain(node):
                _absorb(traced, node)
            elif str(node.target) in _VIEWS and -1 not in node.args[1]:  # tracing fixed the batch size
                node.update_arg(1, [-1, *node.args[1][1:]])
    traced.graph.eliminate_dead_code()
    used = {node.target for node in traced.graph.nodes}
    for name, _ in [*traced.named_parameters(recurse=False), *traced.named_buffers(recurse=False)]:
        if name not in used:
            delattr(traced, name)
    traced.recompile()
    return traced


def _is_plain(conv: Any) -> bool:
    """Two-dimensional, not transposed, and with stored weights."""
    return conv.args[1].op == "get_attr" and len(conv.args[3]) == 2 and not conv.args[6]


def _absorb(traced: fx.GraphModule, conv: Any) -> None:
    def value(node: Any) -> Any:
        return node and getattr(traced, node.target).detach()

    def only_user(targets: tuple[str, ...]) -> Any:
        users = list(chain[-1].users)
        return users[0] if len(users) == 1 and str(users[0].target) in targets else None

    image, weight, bias, stride, padding, dilation, _, _, groups = conv.args
    weight = value(weight)
    bias = value(bias) if bias else weight.new_zeros(len(weight))
    chain, inputs, limits = [conv], [image], []
    if norm := only_user(_BATCH_NORMS):
        gain, shift, mean, variance = map(value, norm.args[1:5])
        weight, bias = nn.utils.fuse_conv_bn_weights(weight, bias, mean, variance, norm.args[-1], gain, shift)
        chain += [norm, *sorted(norm.users, key=lambda item: -item.args[1])]
    if (total := only_user(_SUMS)) and all(isinstance(term, fx.Node) for term in total.args):
        (other,) = (term for term in total.args if term is not chain[-1])
        inputs.append(other)
        chain.append(total)
    if activation := only_user(_RELUS + _CLAMPS):
        limits = [0.0] if str(activation.target) in _RELUS else [float(limit) for limit in activation.args[1:]]
        chain.append(activation)
    geometry = [stride, padding, dilation, groups]
    traced.add_module(conv.name, FoldedConv(weight.detach(), bias.detach(), geometry, limits))
    with traced.graph.inserting_after(chain[-1]):
        folded = traced.graph.call_module(conv.name, tuple(inputs))
    folded.meta = chain[-1].meta
    chain[-1].replace_all_uses_with(folded)
    for node in reversed(chain):
        traced.graph.erase_node(node)


def convolutions(folded: fx.GraphModule) -> Iterator[tuple[fx.Node, FoldedConv]]:
    for node in folded.graph.nodes:
        if node.op == "call_module" and isinstance(conv := folded.get_submodule(node.target), FoldedConv):
            yield node, conv


def pack(folded: fx.GraphModule) -> None:
    for node, conv in convolutions(folded):
        folded.add_module(str(node.target), PackedConv(conv))


def suits_any_size(folded: fx.GraphModule) -> bool:
    """Whether it has only convolutions and pooling, in which tracing fixes no shape."""
    functions = [node.target for node in folded.graph.nodes if node.op == "call_function"]
    return all(function is operator.getitem or str(function) == MAX_POOL for function in functions)


def only_dense_convolutions(folded: fx.GraphModule) -> bool:
    """Whether it is built like a ResNet. Depthwise networks lose accuracy in 8 bits, and gain no speed."""
    return suits_any_size(folded) and all(conv.groups == 1 for _, conv in convolutions(folded))
