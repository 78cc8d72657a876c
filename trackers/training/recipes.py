"""How to train, as plain values that each checkpoint records."""

import math
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Augmentation:
    pairs: int = 1
    """Templates for each search crop. All but the first are of objects pasted into it."""
    synthetic: bool = False
    """Make up for a lack of video: warp, bend, occlude, blur and coarsen."""
    shares: tuple[float, float, float] = (0.65, 0.2, 0.15)
    """How often a video, a boxed still and a masked still is drawn; sources of a kind share equally."""
    upright: float = 1.0
    """Below 1, tall objects such as people are drawn more often."""
    gap: int = 100
    scale: float = 0.18
    """Deviation of the logarithm of the target's size in the search crop."""
    margin: int = 40
    """The least distance from a target's centre to the search crop's edge."""
    flip: float = 0.5
    """How often the search crop mirrors the template."""
    grey: float = 0.05
    absent: float = 0.0
    """How often a pasted object is left out, making a negative pair."""
    box_jitter: float = 0.0
    """How often an object's box is drawn looser or tighter than its label, alike in template and search crop."""
    keep_shape: bool = False
    """Turn thin objects less, and bend templates too. Otherwise their boxes are always fatter in the search crop."""


@dataclass(frozen=True)
class Recipe:
    name: str
    pairs: int
    """How many pairs to train on."""
    batch: int
    """Pairs in one step, over all processes."""
    augmentation: Augmentation
    optimiser: str
    """`adamw` or `muon`."""
    learning_rate: float
    backbone_rate: float
    """0 freezes an ImageNet backbone. One without ImageNet weights trains at `learning_rate`."""
    weight_decay: float
    warm_up: float
    decay_from: float
    """Like `warm_up`, a share of the run: cosine decay starts here."""
    gradient_clip: float
    quick_share: float = 0.0
    """The first part of the run uses search crops that are `QUICK_TRIM` pixels smaller."""
    torchvision_weights: bool = True
    """Whether AlexNet and ShuffleNetV2 start from torchvision's ImageNet weights, which are not on the hub."""
    seed: int = 0
    backbone_rank: int = 0
    """Above 0, a frozen backbone is adapted through deltas of this rank, which learn at `delta_rate`."""
    delta_rate: float = 0.0

    @property
    def steps(self) -> int:
        return max(self.pairs // self.batch, 1)

    def rate_factor(self, step: int) -> float:
        progress = step / self.steps
        rise = min(1, (step + 1) / max(self.warm_up * self.steps, 1))
        fall = max(0, progress - self.decay_from) / (1 - self.decay_from)
        return rise * (1 + math.cos(math.pi * fall)) / 2


QUICK_TRIM = 64

PAPER = Recipe(
    name="paper",
    pairs=100 * 60_000,
    batch=64,
    augmentation=Augmentation(),
    optimiser="adamw",
    learning_rate=1e-4,
    backbone_rate=1e-5,
    weight_decay=1e-5,
    warm_up=0,
    decay_from=0.5,
    gradient_clip=0.1,
)

SMALL_DATA = Recipe(
    name="small-data",
    pairs=192_000,
    batch=64,
    augmentation=Augmentation(
        pairs=4, synthetic=True, shares=(0.25, 0.15, 0.6), upright=0.75, margin=32, flip=0.15, grey=0.1, absent=0.1
    ),
    optimiser="muon",
    learning_rate=3e-3,
    backbone_rate=0,
    weight_decay=0.05,
    warm_up=0.02,
    decay_from=0.3,
    gradient_clip=5,
    quick_share=0.85,
    torchvision_weights=False,
)

ADAPT = replace(
    SMALL_DATA,
    name="adapt",
    augmentation=replace(
        SMALL_DATA.augmentation, shares=(0.35, 0.15, 0.5), scale=0.22, grey=0.15, box_jitter=0.5, keep_shape=True
    ),
    learning_rate=2e-3,
    quick_share=0.88,
    seed=1,
    backbone_rank=32,
    delta_rate=2.5e-3,
)

RECIPES = {recipe.name: recipe for recipe in (SMALL_DATA, ADAPT, PAPER)}
NETWORK_SETTINGS = {
    ADAPT.name: {"squaring": 1.0, "template_context": 1.0},
    PAPER.name: {"iou_weight": 5.0, "distribution_weight": 2.0},
}
"""What a recipe changes in the networks that end in TSDTrack's head. The baselines keep their authors' crops."""
