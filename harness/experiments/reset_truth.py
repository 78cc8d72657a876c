"""A sequence's ground truth as the reset experiment uses it, during a run and in scoring."""

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Flags, Floats
from ..contracts.episode import Restart
from ..contracts.sequence import Sequence
from ..contracts.trajectory import Trajectory
from ..geometry.masks import Masks
from ..geometry.polygons import as_boxes
from .reset_rules import UNBOUNDED, ResetRules, initial_box, overlap, true_regions
from .vot_releases import CHALLENGE, CURRENT

type Rows = slice | NDArray[np.intp]


class ResetTruth:
    """Rows are counted from the end of the lead-in."""

    def __init__(self, sequence: Sequence, rules: ResetRules) -> None:
        self.rules = rules
        self.size = sequence.size
        first = sequence.lead_in
        self.regions = true_regions(sequence)[first:]
        self.masks = sequence.masks[first:] if sequence.masks else None

    def overlaps(self, regions: Floats, masks: Masks | None, bound_inset: int, rows: Rows = slice(None)) -> Floats:
        """Only the Python vot-toolkit has masks, so its rule compares them under every protocol."""
        if not (self.rules.is_python_toolkit or masks or self.masks):
            return overlap(regions, self.regions[rows], self.rules, self.size, bound_inset)
        release = CURRENT if self.rules.is_python_toolkit else CHALLENGE
        truth = release.pixels(self.regions[rows], self.masks[rows] if self.masks else None)
        return release.overlap(release.pixels(regions, masks), truth, self.size)

    def of_runs(self, runs: list[Trajectory], bound_inset: int, wanted: Flags) -> Floats:
        """(runs, rows) overlaps, where they are `wanted`. Runs of boxes or polygons are compared in one call."""
        batches: dict[object, list[int]] = {}
        for at, run in enumerate(runs):
            batches.setdefault(run if run.masks else run.regions.shape[1], []).append(at)
        overlaps = np.zeros(wanted.shape)
        for batch in batches.values():
            members, rows = wanted[batch].nonzero()
            if len(rows):
                regions, masks = np.array([runs[at].regions for at in batch])[members, rows], runs[batch[0]].masks
                found = self.overlaps(regions, masks[rows] if masks else None, bound_inset, rows)
                overlaps[np.take(batch, members), rows] = found
        return overlaps

    def is_near_bound(self, boxes: Floats) -> Flags:
        """For (runs, rows, 4) boxes, whether a bound one pixel further in could change the overlap."""
        x, y, w, h = np.concatenate([boxes, as_boxes(self.regions)[None]]).transpose(2, 0, 1)
        width, height = self.size or UNBOUNDED
        is_clear = (x + np.maximum(w, 0) < width - 2) & (y + np.maximum(h, 0) < height - 2)
        return np.asarray(~(is_clear[:-1] & is_clear[-1]))

    def start(self, row: int) -> Restart:
        """At the first frame from `row` on that has a target."""
        while row < len(self.regions) and np.isnan(self.regions[row, 0]):
            row += 1
        if row >= len(self.regions):
            return Restart(row, ())
        return Restart(row, initial_box(self.regions[row], self.rules), self.masks[row] if self.masks else None)
