"""OpenCV's KCF, CSRT, MOSSE and MIL."""

import math
from collections.abc import Iterator, Mapping
from functools import partial, reduce
from typing import Any

import harness
from harness.arrays import Image
from harness.tracker import Box

MAKERS = {"kcf": "TrackerKCF", "csrt": "TrackerCSRT", "mosse": "legacy.TrackerMOSSE", "mil": "TrackerMIL"}
# OpenCV fails on smaller boxes, and MIL hangs.
SMALLEST_SIDE = 6


def _create(name: str) -> Any:
    import cv2

    try:
        return reduce(getattr, f"{MAKERS[name]}_create".split("."), cv2)()  # type: ignore[operator]
    except AttributeError:
        raise harness.InputError(
            f"This OpenCV build lacks {name.upper()}: another wheel has replaced cv2. Repair it with `pip uninstall -y "
            "opencv-python opencv-python-headless && pip install --force-reinstall --no-deps "
            "opencv-contrib-python-headless`."
        ) from None


def _bgr(frame: Image) -> Any:
    import cv2

    return cv2.cvtColor(frame, cv2.COLOR_RGB2BGR)


class OpenCVTracker(harness.Tracker):
    def __init__(self, name: str, /) -> None:
        self.name = name

    def init(self, frame: Image, box: Box) -> None:
        # It wants whole pixels, inside the image with a little room.
        corner, size = [], []
        for start, length, limit in zip(box[:2], box[2:], frame.shape[1::-1], strict=True):
            visible = min(start + length, limit) - max(start, 0)
            size.append(min(max(round(visible), SMALLEST_SIDE), limit - 4))
            corner.append(min(max(round(start), 0), limit - size[-1] - 2))
        self.tracker, self.box = _create(self.name), box
        self.tracker.init(_bgr(frame), (*corner, *size))

    def update(self, frame: Image) -> Box:
        """While OpenCV says that the target is lost, the last box stands."""
        import cv2

        try:
            found, box = self.tracker.update(_bgr(frame))
        except cv2.error:  # CSRT and KCF raise once their box has left the image
            return self.box
        if found and math.prod(box[2:]) > 0:
            self.box = box
        return self.box


def _facts(name: str, _: Mapping[str, Any]) -> harness.TrackerFacts:
    import cv2

    _create(name)
    return harness.TrackerFacts(details={"OpenCV": cv2.__version__})


def specs() -> Iterator[harness.TrackerSpec]:
    for name in MAKERS:
        yield harness.TrackerSpec(
            name,
            partial(OpenCVTracker, name),
            f"OpenCV's {name.upper()}.",
            deterministic=name != "mil",
            uses_gpu=False,
            shares_process=True,
            facts=partial(_facts, name),
        )
