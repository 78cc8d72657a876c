"""Tells result rows that are not x, y, w, h in pixels, by how they meet the ground truth."""

import numpy as np

from .. import geometry
from ..base.arrays import Floats
from ..base.errors import InputError

OPENING = 5
"""Boxes, after the first, in which any tracker is still near its target."""


def refuse_other_forms(boxes: Floats, truth: Floats, name: str) -> None:
    if _holds_fractions(boxes, truth):
        form = "fractions of the image (0 to 1)"
    elif _holds_corners(boxes, truth):
        form = "corners (x1,y1,x2,y2)"
    elif _holds_centres(boxes, truth):
        form = "centres (cx,cy,w,h)"
    else:
        return
    raise InputError(f"{name} holds {form}, but rows must be x,y,w,h: the top-left and the size, in pixels.")


def _holds_fractions(boxes: Floats, truth: Floats) -> bool:
    """Row 1 may be the given box, in pixels. Whole numbers, such as `0,0,0,0` and `1,1,1,1`, say that it is lost."""
    if len(boxes) < 2 or boxes[1, 2] > 1.5 or not truth[0, 2] > 2:
        return False
    tracked = np.nan_to_num(boxes[1:])
    return bool(np.abs(tracked).max() < 1.5 and (tracked[:, 2:] % 1 > 0).all(1).mean() > 0.5)


def _holds_centres(boxes: Floats, truth: Floats) -> bool:
    """A tracker can be off by half a box, so the given box must be echoed as a centre too."""
    x, y, w, h = truth[0].tolist()
    echo = zip(boxes[0].tolist(), (x + w / 2, y + h / 2, w, h), strict=True)
    if not (min(w, h) > 4 and all(abs(found - expected) <= 1 for found, expected in echo)):
        return False
    opening = boxes[: len(truth)][: OPENING + 1]
    moved = np.hstack([opening[:, :2] - opening[:, 2:] / 2, opening[:, 2:]])
    return _fit_better(moved, opening, truth[: len(opening)], 0.25)


def _holds_corners(boxes: Floats, truth: Floats) -> bool:
    """Rows that say the target is lost count neither way. Nor does row 1 alone, which some trackers get wrong."""
    if sum(1 < w < x or 1 < h < y for x, y, w, h in boxes[1 : OPENING + 1].tolist()) > OPENING // 2:
        return False  # most files end here
    found = (boxes[:, 2:] > 1).all(1) & (boxes[:, 2:] != boxes[:, :2]).any(1)
    found[0] = False
    if np.count_nonzero(found & (boxes[:, 2:] <= boxes[:, :2]).any(1)) > 0.1 * np.count_nonzero(found):
        return False
    if len(truth) == 1:  # labels are withheld
        return _fit_as_corners(boxes[:1], truth, 0.25)
    rows = np.flatnonzero(found & (truth[:, 2:] > 0).all(1))
    # Near the image's origin the two readings differ little, so less is asked if the given box is echoed as corners.
    margin = 0.1 if _fit_as_corners(boxes[:1], truth[:1], 0.1) else 0.25
    return len(rows) > 0 and any(_fit_as_corners(boxes[at], truth[at], margin) for at in (rows[:OPENING], rows))


def _fit_as_corners(boxes: Floats, truth: Floats, margin: float) -> bool:
    return _fit_better(geometry.from_corners(boxes), boxes, truth, margin)


def _fit_better(converted: Floats, stored: Floats, truth: Floats, margin: float) -> bool:
    as_converted, as_stored = (np.nan_to_num(geometry.overlap(each, truth)).mean() for each in (converted, stored))
    return bool(as_converted > max(0.5, float(as_stored) + margin))
