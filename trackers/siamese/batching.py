"""Runs a network on any number of crops, so that no crop's result depends on how many there are.

Libraries choose their kernels, and so their rounding, by the size of the batch. Short batches are
therefore padded to the full size.
"""

from collections import Counter
from collections.abc import Callable

import torch
from torch import Tensor

type Function = Callable[..., tuple[Tensor, ...]]
PROOFS = 3


def _padded(inputs: tuple[Tensor, ...], size: int) -> list[Tensor]:
    return [torch.cat([each, each[:1].expand(size - len(each), *each.shape[1:])]) for each in inputs]


class EagerBatches:
    """Calls the function itself. Padding costs dearly, so it stops at a size that proves to give the same bits."""

    def __init__(self, function: Function, size: int, device: torch.device) -> None:
        self.function, self.size, self.device = function, size, device
        self.agreements: Counter[int] = Counter()
        self.differing: set[int] = set()

    def __call__(self, *inputs: Tensor, alone: bool) -> tuple[Tensor, ...]:
        inputs, count = tuple(each.to(self.device) for each in inputs), len(inputs[0])
        if alone:
            return self.function(*inputs)
        size = min(set(range(count, self.size + 1)) - self.differing)
        outputs = self._at_size(size, inputs)
        if size < self.size and self.agreements[size] < PROOFS:
            unproven, outputs = outputs, self._at_size(self.size, inputs)
            if all(map(torch.equal, unproven, outputs, strict=True)):
                self.agreements[size] += 1
            else:
                self.differing.add(size)
        return outputs

    def _at_size(self, size: int, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        return tuple(each[: len(inputs[0])] for each in self.function(*_padded(inputs, size)))


class CudaBatches:
    """Replays a captured graph: one for a single stream, and one for the full batch."""

    def __init__(self, function: Function, size: int, device: torch.device) -> None:
        self.function, self.size, self.device = function, size, device
        self.graphs: dict[int, tuple[torch.cuda.CUDAGraph, list[Tensor], tuple[Tensor, ...]]] = {}

    def __call__(self, *inputs: Tensor, alone: bool) -> tuple[Tensor, ...]:
        count = len(inputs[0])
        size = count if alone else self.size
        if size not in self.graphs:
            self._capture([each.to(self.device) for each in _padded(inputs, size)])
        graph, slots, outputs = self.graphs[size]
        for slot, each in zip(slots, inputs, strict=True):
            slot[:count].copy_(each.pin_memory() if each.is_cpu else each, non_blocking=True)
        graph.replay()
        return tuple(each[:count].clone() for each in outputs)

    def _capture(self, slots: list[Tensor]) -> None:
        side = torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):  # libraries set themselves up on first use, which cannot be captured
            for _ in range(3):
                self.function(*slots)
        torch.cuda.current_stream().wait_stream(side)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            outputs = self.function(*slots)
        self.graphs[len(slots[0])] = (graph, slots, outputs)
