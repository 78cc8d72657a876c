"""SiamRPN and SiamRPN++: five anchors a cell, on one level or three."""

import math

import torch
from torch import Tensor

from ..siamese import losses
from ..siamese.network import Candidates, Maps, Targets
from .architecture import BaselineArchitecture
from .common import Baseline, Branch, foreground_logit

RATIOS = (0.33, 0.5, 1, 2, 3)
# The authors round each anchor down to whole cells of 8 pixels.
_WIDTHS = [int(math.sqrt(64 / ratio)) for ratio in RATIOS]
ANCHORS = [(8.0 * width, 8.0 * int(width * ratio)) for width, ratio in zip(_WIDTHS, RATIOS, strict=True)]
POSITIVE_IOU, NEGATIVE_IOU, BOX_WEIGHT = 0.6, 0.3, 1.2


def _corners(centres: Tensor, sizes: Tensor) -> Tensor:
    return torch.cat([centres - sizes / 2, centres + sizes / 2], -1)


class SiamRPN(Baseline):
    def __init__(self, design: BaselineArchitecture) -> None:
        super().__init__(design)
        self.cls, self.loc = Branch(design, 2 * len(ANCHORS)), Branch(design, 4 * len(ANCHORS))
        self.register_buffer("anchors", torch.tensor(ANCHORS), persistent=False)

    def match(self, kernels: Tensor, search: Tensor) -> Maps:
        return self.cls.average(self.cls(kernels, search)), self.loc.average(self.loc(kernels, search))

    def _anchors(self, maps: Maps) -> tuple[Tensor, Tensor, Tensor]:
        """(N, 2) centres and sizes, and the (P, N, 4) corrections to them."""
        points = self.points(maps[0])
        sizes = self.get_buffer("anchors").repeat_interleave(len(points), 0)
        return points.repeat(len(ANCHORS), 1), sizes, maps[1].reshape(len(maps[1]), 4, -1).transpose(1, 2)

    def decode(self, maps: Maps) -> Candidates:
        centres, sizes, deltas = self._anchors(maps)
        boxes = _corners(centres + deltas[..., :2] * sizes, sizes * deltas[..., 2:].clamp(max=4).exp())
        return Candidates(foreground_logit(maps[0]).sigmoid(), boxes, centres)

    def losses(self, maps: Maps, targets: Targets) -> dict[str, Tensor]:
        centres, sizes, deltas = self._anchors(maps)
        low, high = targets.boxes[:, None].chunk(2, -1)
        overlap = losses.iou(_corners(centres, sizes)[None], targets.boxes[:, None])
        positive = losses.within(-overlap, -POSITIVE_IOU, targets)
        negative = ~positive & ((overlap < NEGATIVE_IOU) | ~targets.present[:, None])
        shift = ((low + high) / 2 - centres) / sizes
        wanted = torch.cat([shift, ((high - low).clamp(min=1) / sizes).log()], -1)
        return {
            "classification": losses.balanced_cross_entropy(foreground_logit(maps[0]), positive, negative),
            "l1": BOX_WEIGHT * losses.masked_mean((deltas - wanted).abs().sum(-1), positive),
        }
