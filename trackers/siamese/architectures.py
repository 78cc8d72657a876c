"""What defines a network, as plain values: stored with its weights, and readable without torch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar


@dataclass(frozen=True, kw_only=True)
class Architecture:
    backbone: str
    """A timm model name, or one of `backbones.OWN`."""
    stride: int
    """Pixels between cells of the response."""
    template_size: int
    search_size: int
    target_size: float
    """Both crops are scaled so that the target's `crops.nominal_size`, after any squaring, is this many pixels."""
    template_context: float = 1.0
    """How much of the surroundings a template keeps. Below 1 they fade to grey, so that it shows the box."""
    squaring: float = 0.0
    """At 0, crops are square regions of the frame. At 1 they have the target's shape, so it is square in them."""
    blind_border: int = 0
    """The response does not reach targets centred this near the search crop's edge."""
    scales: tuple[float, ...] = (1.0,)
    """A network that regresses no size is shown the search region at several."""

    defining_fields: ClassVar[tuple[str, ...]] = ()
    """Weights that differ in these belong to another variant."""

    @property
    def shows_box(self) -> bool:
        """Whether a template tells where its target's box is."""
        return self.template_context < 1 or self.squaring == 1

    @property
    def other_weights(self) -> str:
        """Ends a sentence on where weights can come from."""
        return ""

    @property
    def network(self) -> str | Callable[..., Any]:
        """Its `SiameseNetwork` class, or `module:Class`, so that listing trackers imports neither it nor torch."""
        raise NotImplementedError

    @property
    def foreign_reader(self) -> str:
        """`module:function` that reads its authors' own checkpoints, given the file and the architecture."""
        return ""
