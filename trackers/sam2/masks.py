"""What `sam2-crop` does with a crop's mask: boxes it, cuts it to a box, and compares its colours."""

import cv2
import numpy as np
from numpy.typing import NDArray

from harness import Floats, Image

type Logits = NDArray[np.float32]
"""(S, S), positive inside the mask."""
CERTAIN = 20.0
"""A logit that leaves no doubt."""
SPECK = 0.05
"""A piece of a mask that is smaller than this share of the largest is left out of its box."""
COLOUR_LEVELS = 8


def main_box(logits: Logits) -> Floats | None:
    """Around all but specks; None if the mask is empty."""
    _, _, stats, _ = cv2.connectedComponentsWithStats((logits > 0).view(np.uint8))
    pieces = np.asarray(stats[1:], float)
    if not len(pieces):
        return None
    pieces = pieces[pieces[:, 4] >= SPECK * pieces[:, 4].max()]
    corner = pieces[:, :2].min(0)
    return np.concatenate([corner, (pieces[:, :2] + pieces[:, 2:4]).max(0) - corner])


def cut_to(logits: Logits, box: Floats) -> Logits:
    """Without whatever lies outside `box`."""
    pixels = np.arange(len(logits)) + 0.5
    columns, rows = (pixels >= box[:2, None]) & (pixels <= (box[:2] + box[2:])[:, None])
    return np.where(np.outer(rows, columns), logits, np.float32(-CERTAIN))


def colours(crop: Image, logits: Logits) -> Floats:
    """The share of the mask's pixels in each cell of the RGB cube."""
    counts = cv2.calcHist([crop], [0, 1, 2], (logits > 0).view(np.uint8), [COLOUR_LEVELS] * 3, [0, 256] * 3)
    return np.asarray(counts / max(counts.sum(), 1), float)


def likeness(one: Floats, other: Floats) -> float:
    """The Bhattacharyya coefficient of two masks' colours: 1 if they are the same, and 0 if they share none."""
    return float(np.sqrt(one * other).sum())
