"""SiamBAN: SiamRPN++ without anchors, and with elliptical labels."""

import torch
from torch import Tensor, nn

from ..siamese import losses
from ..siamese.network import Candidates, Maps, Targets, bounded_exp, boxes_around, per_cell
from .architecture import BaselineArchitecture
from .common import Baseline, Branch, foreground_logit, start_at_half_size


class SiamBAN(Baseline):
    def __init__(self, design: BaselineArchitecture) -> None:
        super().__init__(design)
        self.cls, self.loc = Branch(design, 2), Branch(design, 4)
        self.loc_scale = nn.Parameter(torch.ones(design.levels))
        for level in self.loc.levels:
            start_at_half_size(level.get_submodule("head.3"), design)

    def match(self, kernels: Tensor, search: Tensor) -> Maps:
        distances = bounded_exp(self.loc(kernels, search) * self.loc_scale, 8)
        return self.cls.average(self.cls(kernels, search)), self.loc.average(distances)

    def decode(self, maps: Maps) -> Candidates:
        points = self.points(maps[0])
        return Candidates(foreground_logit(maps[0]).sigmoid(), boxes_around(points, per_cell(maps[1])), points)

    def losses(self, maps: Maps, targets: Targets) -> dict[str, Tensor]:
        _, boxes, points, _ = self.decode(maps)
        radius = losses.offsets_from_centre(points, targets.boxes).norm(dim=-1)
        positive, negative = losses.within(radius, 0.25, targets), ~losses.within(radius, 0.5, targets)
        return {
            "classification": losses.balanced_cross_entropy(foreground_logit(maps[0]), positive, negative),
            "iou": losses.masked_mean(1 - losses.iou(boxes, targets.boxes[:, None]), positive),
        }
