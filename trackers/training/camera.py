"""What cameras do to a picture: exposure, lost colour, low resolution, blur and compression."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from harness import Image

_LUMA = np.tile([0.299, 0.587, 0.114], (3, 1))


@dataclass(frozen=True)
class Camera:
    """What a template and its search crop have in common."""

    saturation: float
    contrast: float
    coarseness: float
    """Crop pixels for each of the camera's: a distant target is enlarged by this much."""
    degrade: bool

    @classmethod
    def random(cls, random: Generator, *, grey: float, degrade: bool) -> Camera:
        if not degrade:
            return cls(float(random.random() >= grey), 1, 1, degrade)
        return cls(
            saturation=0 if random.random() < grey else random.uniform(0.5, 1.2),
            contrast=random.uniform(0.55, 1.1),
            coarseness=math.exp(random.uniform(0, 1.35)) if random.random() < 0.5 else 1,
            degrade=degrade,
        )

    def shoot(self, image: Image, random: Generator) -> Image:
        gain = self.contrast * math.exp(random.normal(0, 0.18)) * np.exp(random.normal(0, 0.03, (3, 1)))
        mixing = gain * (self.saturation * np.eye(3) + (1 - self.saturation) * _LUMA)
        lift = np.full(3, (1 - self.contrast) * 90 + random.normal(0, 8))
        picture = cv2.transform(image, np.column_stack([mixing if self.saturation else mixing[[0] * 3], lift]))
        if not self.degrade:
            return np.asarray(picture, np.uint8)
        if random.random() < 0.15:
            picture = cv2.filter2D(picture, -1, _streak(random))
        side = len(image)
        small = round(side / max(1, self.coarseness * math.exp(random.normal(0, 0.2))))
        picture = cv2.resize(picture, (small, small), interpolation=cv2.INTER_AREA)
        if random.random() < 0.4:
            _, packed = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(35, 90))])
            picture = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
        return np.asarray(cv2.resize(picture, (side, side)), np.uint8)


def _streak(random: Generator) -> cv2.typing.MatLike:
    reach = int(random.integers(2, 6))
    angle = random.uniform(0, math.pi)
    dx, dy = round(reach * math.cos(angle)), round(reach * math.sin(angle))
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    cv2.line(kernel, (reach - dx, reach - dy), (reach + dx, reach + dy), (1,))
    return kernel / np.count_nonzero(kernel)
