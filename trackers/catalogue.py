"""Every built-in Siamese tracker: its network, and how it tracks."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from harness import TrackerSpec

from .baselines.architecture import FULL_SIZE
from .baselines.siamcar_tracker import SiamCARTracker
from .baselines.siamfc_tracker import SiamFCTracker
from .plus.tracker import plus_spec
from .siamese.models import Variant
from .siamese.specs import siamese_spec
from .siamese.tracker import SiameseTracker
from .tsdtrack.architecture import TSDTrackArchitecture
from .tsdtrack.tracker import TSDTrackTracker, Update

FULL = TSDTrackArchitecture()
NO_RDL = replace(FULL, distributions=False)
FUSION = replace(NO_RDL, quality=False)
BASIC = replace(FUSION, fusion=False)

_TSDTRACK = Variant("tsdtrack", FULL)


def _on(name: str, backbone: str) -> Variant:
    return Variant(f"tsdtrack-{name}", replace(FULL, backbone=backbone))


TSDTRACKS = {
    "tsdtrack": (_TSDTRACK, Update.GATED, "TSDTrack on ResNet-50, with the confidence-gated template update."),
    "tsdtrack-basic": (Variant("tsdtrack-basic", BASIC), Update.NEVER, "Ablation: the backbone and a basic head."),
    "tsdtrack-fusion": (Variant("tsdtrack-fusion", FUSION), Update.NEVER, "Ablation: adds transformer fusion."),
    "tsdtrack-no-rdl": (Variant("tsdtrack-no-rdl", NO_RDL), Update.NEVER, "Ablation: adds quality-aware scores."),
    "tsdtrack-no-update": (_TSDTRACK, Update.NEVER, "Ablation: adds distribution regression; fixed template."),
    "tsdtrack-blind-update": (_TSDTRACK, Update.ALWAYS, "Ablation: updates the template on every frame."),
    "tsdtrack-alexnet": (_on("alexnet", "alexnet"), Update.GATED, "TSDTrack on AlexNet."),
    "tsdtrack-mobilenetv2": (_on("mobilenetv2", "mobilenetv2_100.ra_in1k"), Update.GATED, "TSDTrack on MobileNetV2."),
    "tsdtrack-shufflenetv2": (_on("shufflenetv2", "shufflenetv2"), Update.GATED, "TSDTrack on ShuffleNetV2."),
}

_SIAMCAR = {"penalty": 0.2, "window": 0.45, "size_rate": 0.35}
# With a frozen backbone, a regressed size is biased, and one frame's error feeds the next frame's.
_LITE_REGRESSION: dict[str, Any] = {"calibration": 0.8, "size_rate": 0.12}
BASELINES: dict[str, tuple[dict[str, Any], str]] = {
    # A penalty of 0.69 comes to the authors' 0.9745 for one step of scale.
    "siamfc": ({"penalty": 0.69, "window": 0.176, "size_rate": 0.59}, "SiamFC"),
    "siamrpn": ({"penalty": 0.16, "window": 0.4, "size_rate": 0.3}, "SiamRPN"),
    "siamrpn++": ({"penalty": 0.05, "window": 0.42, "size_rate": 0.38}, "SiamRPN++"),
    "siamban": ({"penalty": 0.085, "window": 0.463, "size_rate": 0.444}, "SiamBAN"),
    "siamcar": (_SIAMCAR, "SiamCAR"),
    "siamcar-agfm": (_SIAMCAR, "SiamCAR with this project's AGFM (Model B)"),
    "siamcar-msam": (_SIAMCAR, "SiamCAR with this project's MSAM (Model C)"),
    "siamcar-msam-agfm": (_SIAMCAR, "SiamCAR with this project's MSAM and AGFM (Model D)"),
}

VARIANTS = {name: variant for name, (variant, *_) in TSDTRACKS.items()}
VARIANTS["tsdtrack-plus"] = _TSDTRACK
VARIANTS |= {name: Variant(name, design) for name, design in FULL_SIZE.items()}
VARIANTS |= {f"{name}-lite": Variant(f"{name}-lite", design.lite()) for name, design in FULL_SIZE.items()}


def specs() -> Iterator[TrackerSpec]:
    for name, (variant, updating, description) in TSDTRACKS.items():
        yield siamese_spec(name, variant, description, TSDTrackTracker, updating)
    yield plus_spec(_TSDTRACK)
    for name, (settings, title) in BASELINES.items():
        lite = settings | (_LITE_REGRESSION if len(FULL_SIZE[name].scales) == 1 else {})
        tracker = {"fc": SiamFCTracker, "car": SiamCARTracker}.get(FULL_SIZE[name].head, SiameseTracker)
        yield siamese_spec(name, VARIANTS[name], f"{title}, at its published size.", tracker, **settings)
        small = f"{title}, small: not the published model."
        yield siamese_spec(f"{name}-lite", VARIANTS[f"{name}-lite"], small, tracker, **lite)
