"""Checks that a result file's rows belong to a sequence's frames."""

import numpy as np

from ..arrays import Floats
from ..dataset import Sequence
from ..errors import InputError
from . import geometry

OPENING = slice(1, 6)
"""Rows in which any tracker is still near its target."""


def check_length(rows: int, frames: int, name: str) -> None:
    if rows != frames:
        raise InputError(f"{name} has {rows} rows, but its sequence has {frames} frames.")


def align(boxes: Floats, sequence: Sequence, name: str, *, keep_lead_in: bool, cut_extra_rows: bool) -> Floats:
    """The rows to score. They end with the sequence, and begin with it unless it has a lead-in."""
    frames = len(sequence.boxes)
    if cut_extra_rows:
        boxes = boxes[:frames]
    if len(boxes) not in (frames - sequence.lead_in, frames + sequence.trimmed):
        check_length(len(boxes), frames, name)
    boxes = boxes[-(frames if keep_lead_in else frames - sequence.lead_in) :]
    refuse_corners(boxes, sequence.boxes[-len(boxes) :], name)
    return boxes


def refuse_corners(boxes: Floats, truth: Floats, name: str) -> None:
    if any(w <= x or h <= y for x, y, w, h in boxes[OPENING].tolist()) or (boxes[1:, 2:] < boxes[1:, :2]).any():
        return
    rows = OPENING if len(truth) > 1 else slice(0, 1)
    as_stored = np.nan_to_num(geometry.overlap(boxes[rows], truth[rows]))
    as_corners = np.nan_to_num(geometry.overlap(geometry.from_corners(boxes[rows]), truth[rows]))
    if as_corners.mean() > max(0.5, as_stored.mean() + 0.25):
        raise InputError(f"{name} holds corners (x1,y1,x2,y2), but rows must be x,y,w,h: the top-left and the size.")
