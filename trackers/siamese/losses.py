"""Losses and label assignment. Boxes are left, top, right, bottom; all shapes are static."""

import torch
import torch.nn.functional as F
from torch import Tensor

from .network import Targets

TINY = 1e-6


def _area(boxes: Tensor) -> Tensor:
    sides = (boxes[..., 2:] - boxes[..., :2]).clamp(min=0)
    return sides[..., 0] * sides[..., 1]


def _overlap_and_union(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    shared = _area(torch.cat([a[..., :2].maximum(b[..., :2]), a[..., 2:].minimum(b[..., 2:])], -1))
    return shared, (_area(a) + _area(b) - shared).clamp(min=TINY)


def iou(a: Tensor, b: Tensor) -> Tensor:
    shared, union = _overlap_and_union(a, b)
    return shared / union


def iou_loss(predicted: Tensor, truth: Tensor) -> Tensor:
    """-log IoU (TSDTrack's L_IoU)."""
    return -iou(predicted, truth).clamp(min=TINY).log()


def giou_loss(a: Tensor, b: Tensor) -> Tensor:
    shared, union = _overlap_and_union(a, b)
    hull = _area(torch.cat([a[..., :2].minimum(b[..., :2]), a[..., 2:].maximum(b[..., 2:])], -1))
    return 2 - shared / union - union / hull.clamp(min=TINY)


def quality_focal_loss(score: Tensor, label: Tensor, gamma: float = 2.0) -> Tensor:
    """TSDTrack's L_cls on a probability, with the minus sign that the paper leaves out."""
    score = score.clamp(TINY, 1 - TINY)
    return -(label - score).abs().pow(gamma) * (label * score.log() + (1 - label) * (-score).log1p())


def distribution_loss(logits: Tensor, offsets: Tensor) -> Tensor:
    """TSDTrack's L_reg-dist: (..., 4, K) logits against (..., 4) offsets, measured in bins.

    Each offset is split linearly between the two bins around it.
    """
    bins = torch.arange(logits.shape[-1], device=logits.device)
    wanted = (1 - (offsets.clamp(0, len(bins) - 1)[..., None] - bins).abs()).clamp(min=0)
    return -(wanted * logits.log_softmax(-1)).sum(-1).mean(-1)


def balanced_cross_entropy(logits: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
    """Binary cross-entropy in which positives and negatives weigh half each."""
    return (masked_mean(F.softplus(-logits), positive) + masked_mean(F.softplus(logits), negative)) / 2


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp(min=1)


def distances_to_sides(points: Tensor, boxes: Tensor) -> Tensor:
    """(P, N, 4) from (N, 2) points to the left, top, right and bottom of (P, 4) boxes."""
    return torch.cat([points - boxes[:, None, :2], boxes[:, None, 2:] - points], -1)


def offsets_from_centre(points: Tensor, boxes: Tensor) -> Tensor:
    """(P, N, 2) absolute offsets from each box's centre, in units of its width and height."""
    low, high = boxes[:, None, :2], boxes[:, None, 2:]
    return ((points - (low + high) / 2) / (high - low).clamp(min=1)).abs()


def within(distance: Tensor, limit: float, targets: Targets) -> Tensor:
    """(P, N) positives: cells within `limit`, and always the nearest, so that thin targets have one."""
    nearest = distance == distance.amin(1, keepdim=True)
    return ((distance <= limit) | nearest) & targets.present[:, None]
