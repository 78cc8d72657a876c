"""Square crops around a target, at the scale that a network expects."""

from typing import Any

import numpy as np

from harness.arrays import Image

Colour = tuple[float, ...]


def nominal_size(width: Any, height: Any) -> Any:
    """One length for a box, or for arrays of them: SiamFC's padded side, halved so that a square gives its own."""
    margin = (width + height) / 2
    return np.sqrt((width + margin) * (height + margin)) / 2


def mean_colour(image: Image) -> Colour:
    import cv2

    return tuple(cv2.mean(image)[:3])


def crop(image: Image, centre: tuple[float, float], zoom: float, side: int, fill: Colour) -> Image:
    """The `side` x `side` view of `image` around `centre`, magnified by `zoom`."""
    import cv2

    # Box coordinates count pixel edges, while OpenCV counts pixel centres.
    left, top = ((side - 1) / 2 - zoom * (value - 0.5) for value in centre)
    matrix = np.array([[zoom, 0, left], [0, zoom, top]])
    return np.asarray(cv2.warpAffine(image, matrix, (side, side), borderValue=fill), np.uint8)
