"""The baselines as configurations: at their published size, and lite."""

from dataclasses import dataclass, replace

from ..siamese.architectures import Architecture


@dataclass(frozen=True, kw_only=True)
class BaselineArchitecture(Architecture):
    head: str
    """`fc`, `rpn`, `ban` or `car`."""
    backbone: str = "pysot-resnet50"
    stride: int = 8
    template_size: int = 127
    search_size: int = 255
    target_size: float = 63.5
    levels: int = 3
    """Correlate three backbone stages separately, or one map."""
    channels: int = 256
    tower_depth: int = 4
    upsample: int = 16
    """How much finer than its stride SiamFC's or SiamCAR's response is read."""
    agfm: bool = False
    msam_width: int = 0
    """The width of MSAM's bottleneck; 0 leaves the module out."""

    defining_fields = ("head", "levels", "agfm", "msam_width", "template_size")

    @property
    def other_weights(self) -> str:
        return "" if self.agfm or self.msam_width else " or its authors' .pth checkpoint"

    @property
    def network(self) -> str:
        return f"{__package__}.siam{self.head}:Siam{self.head.upper()}"

    @property
    def foreign_reader(self) -> str:
        return f"{__package__}.authors:read_checkpoint"

    def lite(self) -> BaselineArchitecture:
        return replace(
            self,
            backbone="mobilenetv2_100.ra_in1k",
            template_size=88,
            search_size=232,
            target_size=58.0,
            blind_border=0,
            channels=64,
            tower_depth=2,
            upsample=4,
            msam_width=min(self.msam_width, 16),
        )


_SIAMCAR = BaselineArchitecture(head="car", upsample=8)
FULL_SIZE = {
    "siamfc": BaselineArchitecture(
        head="fc", backbone="siamfc-alexnet", levels=1, blind_border=64, scales=(1 / 1.0375, 1.0, 1.0375)
    ),
    "siamrpn": BaselineArchitecture(head="rpn", backbone="pysot-alexnet", levels=1, blind_border=64, search_size=287),
    "siamrpn++": BaselineArchitecture(head="rpn"),
    "siamban": BaselineArchitecture(head="ban"),
    "siamcar": _SIAMCAR,
    "siamcar-agfm": replace(_SIAMCAR, agfm=True),
    "siamcar-msam": replace(_SIAMCAR, msam_width=72),
    "siamcar-msam-agfm": replace(_SIAMCAR, msam_width=72, agfm=True),
}
