"""Overlap in pixels of any mix of boxes, polygons and masks, as vot-toolkit counts it. No image is drawn."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Runs, Whole
from .masks import Masks

_FARTHEST = 2**30
"""Coordinates are cut to this, so that products of two fit in 64 bits."""


class PixelRegions(NamedTuple):
    """N regions on whole pixels."""

    coordinates: Whole
    numbers: Whole
    """How many coordinates each has: 4 for a box, more for a polygon, and 0 for a mask or for no region."""
    extents: Whole
    """(N, 4) left, top, right, bottom, inclusive. Where there are no pixels, the corner of a mask's grid, or zeros."""
    mask_table: Whole
    mask_runs: Runs

    @classmethod
    def of(cls, regions: Floats, masks: Masks | None = None) -> PixelRegions:
        """Rows are x, y, w, h or a polygon's vertices, padded with NaN. A row's mask takes precedence."""
        masks = Masks.none(len(regions)) if masks is None else masks
        known = ~np.isnan(regions)
        numbers = known.sum(1)
        numbers *= (known[:, :-1] >= known[:, 1:]).all(1) & (numbers >= 4) & (numbers % 2 == 0) & ~masks.present
        # The toolkit holds numbers as float32, and rounds halves to even.
        cut = np.where(known, regions, 0).clip(-_FARTHEST, _FARTHEST)
        whole = cut.astype(np.float32).round().astype(np.int64, order="C")
        boxes = np.where((numbers == 4)[:, None], whole[:, :4], masks.measures[:, :4])
        extents = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:] - 1])
        blank = (numbers == 0) & (boxes[:, 2] == 0)
        extents[blank] = np.tile(masks.table[blank, :2], 2)
        if (polygons := numbers > 4).any():
            points = whole[polygons].reshape(-1, whole.shape[1] // 2, 2).transpose(1, 0, 2).copy()
            points = np.where(known[polygons, ::2].T[..., None], points, points[0])
            extents[polygons] = np.hstack([points.min(0), points.max(0)])
        return cls(whole, numbers, extents, masks.table, masks.runs)

    def take(self, rows: Whole) -> PixelRegions:
        coordinates, numbers, extents, mask_table, mask_runs = self
        return PixelRegions(coordinates[rows], numbers[rows], extents[rows], mask_table[rows], mask_runs)

    def most_spans(self, image_height: int) -> int:
        rows = (self.extents[:, 3] - self.extents[:, 1] + 1).clip(1, image_height)
        return int((rows * (self.numbers // 2 + 1) + self.mask_table[:, 5] - self.mask_table[:, 4]).max())


def pixel_overlap(
    answers: PixelRegions, truth: PixelRegions, size: tuple[int, int], *, empty_pair: float = 0.0
) -> Floats:
    """Shared pixels over the pixels of either, row by row, within an image of `size` (W, H).

    A pair whose joint extent is under two pixels wide or high, as that of two empty regions is, gets `empty_pair`.
    """
    a = answers.extents.T
    b = truth.extents.T
    last_pixel = np.subtract(size, 1)[:, None]

    def area(near: Whole, far: Whole) -> Whole:
        sides = np.maximum(np.minimum(far, last_pixel) - np.maximum(near, 0) + 1, 0)
        return np.asarray(sides[0] * sides[1])

    shared = area(np.maximum(a[:2], b[:2]), np.minimum(a[2:], b[2:]))
    counts = np.array([shared, area(a[:2], a[2:]) + area(b[:2], b[2:]) - shared])
    counts[0] *= (answers.numbers == 4) & (truth.numbers == 4)
    drawn = [(each.numbers > 0) | (each.mask_table[:, 2] > 0) for each in (answers, truth)]
    if len(pairs := np.flatnonzero((counts[0] != shared) & drawn[0] & drawn[1])):
        from .spans import count_pixels

        work = np.empty((3, 2 * max(answers.most_spans(size[1]), truth.most_spans(size[1])) + 2), np.int64)
        count_pixels(tuple(answers), tuple(truth), pairs, int(size[0]), int(size[1]), work, counts)
    near, far = np.minimum(a[:2], b[:2]), np.maximum(a[2:], b[2:])
    visible = (np.maximum(near, 0) < np.minimum(far, last_pixel)).all(0)
    return np.where((near >= far).any(0), empty_pair, visible * counts[0] / np.maximum(counts[1], 1))
