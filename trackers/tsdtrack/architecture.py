"""Every part of TSDTrack that an ablation switches."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..siamese.architectures import Architecture

if TYPE_CHECKING:
    from ..siamese.network import SiameseNetwork


@dataclass(frozen=True, kw_only=True)
class TSDTrackArchitecture(Architecture):
    backbone: str = "resnet50.tv_in1k"
    stride: int = 16
    template_size: int = 80
    search_size: int = 256
    target_size: float = 58.0

    fusion: bool = True
    """Fuse three stages with pooling attention; otherwise use the middle stage alone."""
    quality: bool = True
    """Train the score to predict IoU (the paper's CAB, or LQE); otherwise to say "inside the box"."""
    distributions: bool = True
    """Predict each side as a distribution, which also modulates the score (RDL)."""

    channels: int = 160
    attention_heads: int = 4
    mlp_ratio: int = 2
    tower_width: int = 96
    tower_depth: int = 2
    bins: int = 17
    bin_size: float = 8.0
    top_k: int = 4

    positive_radius: float = 0.3
    """Cells within this share of the box's width and height from its centre are positives."""
    iou_weight: float = 1.0
    distribution_weight: float = 0.25

    defining_fields = ("fusion", "quality", "distributions")

    def build(self) -> "SiameseNetwork":
        from .network import TSDTrack

        return TSDTrack(self)
