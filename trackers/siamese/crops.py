"""Square crops around a target, at the scale that a network expects."""

from typing import Any

import numpy as np

from harness import Floats, Image

type Colour = tuple[float, ...]
GREY = 116.0
"""About the mean of ImageNet, which a backbone sees as zero."""


def nominal_size(width: Any, height: Any) -> Any:
    """One length for a box, or for arrays of them: SiamFC's padded side, halved so that a square gives its own."""
    margin = (width + height) / 2
    return np.sqrt((width + margin) * (height + margin)) / 2


def squaring_zoom(size: Floats, squaring: float) -> Floats:
    """The horizontal and vertical zoom that keeps a box's area, and takes it this share of the way to a square."""
    return np.asarray((size[::-1] / size) ** (squaring / 2))


def mean_colour(image: Image) -> Colour:
    import cv2

    return tuple(cv2.mean(image)[:3])


def crop(image: Image, centre: tuple[float, float], zoom: float | Floats, side: int, fill: Colour) -> Image:
    """The `side` x `side` view of `image` around `centre`, magnified by `zoom`, or by one for each axis."""
    import cv2

    # Box coordinates count pixel edges, while OpenCV counts pixel centres.
    matrix = np.column_stack([np.eye(2) * zoom, (side - 1) / 2 - zoom * np.subtract(centre, 0.5)])
    return np.asarray(cv2.warpAffine(image, matrix, (side, side), borderValue=fill), np.uint8)


def fade_surroundings(template: Image, size: Floats, context: float) -> Image:
    """`template` with `context` of its contrast left outside a centred box of this width and height."""
    if context == 1:
        return template
    from_centre = abs(np.arange(len(template)) + 0.5 - len(template) / 2)
    columns, rows = (size[:, None] / 2 + 0.5 - from_centre).clip(0, 1)
    kept = context + (1 - context) * np.outer(rows, columns)[..., None]
    return np.asarray((GREY + kept * (template - GREY)).round(), np.uint8)
