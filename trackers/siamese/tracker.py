"""The tracking loop of every Siamese tracker: crop, propose, choose with a window and a penalty, move."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

import harness
from harness import Box, Floats, Image

from .crops import Colour, crop, fade_surroundings, mean_colour, nominal_size, squaring_zoom
from .models import Variant

if TYPE_CHECKING:
    from torch import Tensor

PRECISIONS = ("auto", "half", "float32")
SMALLEST_SIDE = 10.0
CALIBRATION_PASSES = 3


@dataclass
class Target:
    centre: Floats
    size: Floats
    least_size: Floats
    fill: Colour
    first_kernel: Tensor
    running_kernel: Tensor
    kernel: Tensor
    """What is correlated: the first, or a blend of it with the running one."""
    last_sure: tuple[Floats, Floats]
    """Its centre and size when confidence was last high."""
    searches: int = 0
    """Regions searched since then."""
    stretch: Floats = field(default_factory=lambda: np.ones(2))
    """The reported width and height, over the tracked ones."""

    @property
    def box(self) -> list[float]:
        size = self.size * self.stretch
        return [*(self.centre - size / 2).tolist(), *size.tolist()]


class Detection(NamedTuple):
    """The best candidate for a target, in the frame's pixels."""

    centre: Floats
    size: Floats
    confidence: float
    """Its score before the window and the penalty."""
    penalty: float


def hann_window(points: Floats) -> Floats:
    """(N,) from 1 at the crop's centre to 0 at the outermost of the (N, 2) points."""
    return np.asarray((np.cos(np.pi / 2 * points / abs(points).max()) ** 2).prod(-1))


def size_penalty(sizes: Floats, current: Floats, strength: float) -> Floats:
    """1 for (..., 2) sizes that equal the current one, and less the more their scale or shape differs."""
    width, height = sizes[..., 0], sizes[..., 1]
    scale = nominal_size(width, height) / nominal_size(*current)
    aspect = width / height * (current[1] / current[0])
    return np.asarray(np.exp(-strength * (np.maximum(scale, 1 / scale) * np.maximum(aspect, 1 / aspect) - 1)))


class SiameseTracker(harness.BatchTracker[Target]):
    """`alone`, throughout, says that there is a single stream, whose batch of one needs no padding."""

    def __init__(
        self,
        variant: Variant,
        /,
        window: float,
        penalty: float,
        size_rate: float,
        calibration: float = 0.0,
        weights: Path | None = None,
        backbone: str | None = None,
        backbone_dir: Path | None = None,
        precision: str = "auto",
    ) -> None:
        from .runtime import Runtime

        model = variant.model(weights, backbone)
        self.name, self.design = variant.name, model.design
        self.runtime = Runtime(model, precision, backbone_dir and Path(backbone_dir))
        self.batch_size, self.device = self.runtime.batch_size, self.runtime.device
        self.window, self.penalty, self.size_rate, self.calibration = window, penalty, size_rate, calibration
        self.hann = hann_window(self.runtime.points.astype(float))
        self.scales = np.array(self.design.scales)

    def update(self, frame: Image) -> harness.Prediction:
        return self.step([self.state], [frame], alone=True)[0]

    def start(self, frame: Image, box: Box) -> Target:
        corner, size, fill = np.array(box[:2], float), np.maximum(box[2:], 1.0), mean_colour(frame)
        centre = corner + size / 2
        # Sequences start one at a time, so this batch is always of one.
        (kernel,) = self.runtime.embed([self.template_crop(frame, centre, size, fill)], alone=True)
        target = Target(centre, size, np.minimum(size, SMALLEST_SIDE), fill, kernel, kernel, kernel, (centre, size))
        if self.calibration:
            self._calibrate(target, frame)
        return target

    def _calibrate(self, target: Target, frame: Image) -> None:
        """In neither paper: learn how the user's box differs from the one that the network would draw.

        A template shows the target's scale but not its box, so the network cannot know whether, say, arms count.
        """
        given = target.size
        for _ in range(CALIBRATION_PASSES):
            (detection,) = SiameseTracker.detect(self, [target], [frame], self.window, alone=True)
            target.size = np.clip(detection.size, given / 2, given * 2)
        target.stretch, target.last_sure = (given / target.size) ** self.calibration, (target.centre, target.size)

    def step(
        self, states: Sequence[Target], frames: Sequence[Image], *, alone: bool = False
    ) -> list[harness.Prediction]:
        detections = self.detect(states, frames, self.window, alone=alone)
        for target, frame, detection in zip(states, frames, detections, strict=True):
            self.move(target, frame, detection)
        confidences = [detection.confidence for detection in detections]
        self.adapt(states, frames, confidences, alone=alone)
        return list(map(harness.Prediction, (target.box for target in states), confidences, strict=True))

    def zoom(self, size: Floats) -> Floats:
        """How much the crops of a target of this size are magnified, horizontally and vertically."""
        shaping = squaring_zoom(size, self.design.squaring)
        return np.asarray(self.design.target_size / nominal_size(*size * shaping) * shaping)

    def template_crop(self, frame: Image, centre: Floats, size: Floats, fill: Colour) -> Image:
        zoom = self.zoom(size)
        template = crop(frame, (centre[0], centre[1]), zoom, self.design.template_size, fill)
        return fade_surroundings(template, size * zoom, self.design.template_context)

    def detect(
        self, states: Sequence[Target], frames: Sequence[Image], window: float, *, alone: bool
    ) -> list[Detection]:
        zooms = [self.zoom(target.size) / self.scales[:, None] for target in states]
        crops = [
            np.stack([crop(frame, tuple(target.centre), each, self.design.search_size, target.fill) for each in zoom])
            for target, frame, zoom in zip(states, frames, zooms, strict=True)
        ]
        proposals = self.runtime.propose([target.kernel for target in states], crops, alone=alone)
        return [self._choose(window, *each) for each in zip(states, zooms, *proposals, strict=True)]

    def _choose(
        self, window: float, target: Target, zooms: Floats, scores: Floats, ranks: Floats, boxes: Floats
    ) -> Detection:
        """Among the (scales, N) candidates of a network that regresses its boxes, and so is shown one scale."""
        sizes = np.maximum((boxes[0, :, 2:] - boxes[0, :, :2]) / zooms[0], 1e-3)
        penalties = size_penalty(sizes, target.size, self.penalty)
        cell = ((1 - window) * penalties * ranks[0] + window * self.hann).argmax()
        centre = target.centre + (boxes[0, cell, :2] + boxes[0, cell, 2:]) / 2 / zooms[0]
        return Detection(centre, sizes[cell], float(scores[0, cell]), float(penalties[cell]))

    def move(self, target: Target, frame: Image, detection: Detection) -> None:
        rate, limits = self.size_rate * (detection.penalty * detection.confidence), frame.shape[1::-1]
        target.centre = np.clip(detection.centre, 0, limits)
        target.size = np.clip((1 - rate) * target.size + rate * detection.size, target.least_size, limits)

    def adapt(
        self, states: Sequence[Target], frames: Sequence[Image], confidences: Sequence[float], *, alone: bool
    ) -> None:
        """Update the templates, in a tracker that does."""

    def complexity(self) -> tuple[int, float]:
        """Parameters and multiply-adds, for `harness profile` and reports."""
        from .runtime import complexity

        return complexity(self.design)
