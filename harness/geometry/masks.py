"""Segmentation masks in VOT's run-length form: one at a time, and a column of them with no object for each row."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..base import limits
from ..base.arrays import Flags, Floats, Runs, Whole


def _is_thresholded(image: NDArray[Any]) -> bool:
    """Labels such as 1 or 255 are; probabilities and logits are not."""
    if image.dtype.kind == "f":
        return bool(((image == 0) | (image == 1) | (image == 255)).all())
    return image.dtype.kind in "bu" or (image.dtype.kind == "i" and image.min() >= 0)


@dataclass(frozen=True, eq=False)
class Mask:
    """A grid placed at (x, y). Its pixels are given row by row, as runs of background and object in turn."""

    x: int
    y: int
    width: int
    height: int
    runs: Runs
    """Background first. Pixels past the last run are background."""

    @classmethod
    def from_array(cls, pixels: ArrayLike) -> Mask:
        """From an H x W array that is not zero on the object. The grid is the object's enclosing box."""
        image = np.asarray(pixels)
        rows = np.flatnonzero(image.any(1))
        if not len(rows):
            return cls(0, 0, 0, 0, np.zeros(1, np.int32))
        band = image[rows[0] : rows[-1] + 1] != 0
        columns = np.flatnonzero(band.any(0))
        grid = band[:, columns[0] : columns[-1] + 1]
        changes = np.flatnonzero(np.diff(grid.ravel(), prepend=False))
        runs = np.diff(changes, prepend=0, append=grid.size).astype(np.int32)
        return cls(int(columns[0]), int(rows[0]), grid.shape[1], grid.shape[0], runs)

    @classmethod
    def from_answer(cls, pixels: ArrayLike, frame_shape: tuple[int, ...]) -> Mask:
        """From what a tracker returned. A `ValueError` says what is wrong with it."""
        image, shape = np.asarray(pixels), tuple(frame_shape[:2])
        if image.shape not in (shape, (1, *shape), (*shape, 1)):
            raise ValueError(f"Its mask has the shape {image.shape}, but must have the frame's H x W, {shape}.")
        image = image.reshape(shape)
        if not _is_thresholded(image):
            raise ValueError("Its mask must be 0 or 1 in each pixel. Threshold scores first, as in `scores > 0.5`.")
        mask = cls.from_array(image)
        if len(mask.runs) >= limits.MASK_RUNS:
            raise ValueError(f"Its mask has more runs of pixels than the limit of {limits.MASK_RUNS:,}.")
        return mask

    def to_array(self, size: tuple[int, int]) -> NDArray[np.uint8]:
        """H x W for an image of `size` (W, H): 1 on the object, else 0."""
        image = np.zeros(size[::-1], np.uint8)
        grid = np.zeros(self.width * self.height, np.uint8)
        grid[: self.runs.sum()] = np.repeat((np.arange(len(self.runs)) % 2).astype(np.uint8), self.runs)
        inside = grid.reshape(self.height, self.width)[max(-self.y, 0) :, max(-self.x, 0) :]
        window = image[max(self.y, 0) :, max(self.x, 0) :][: inside.shape[0], : inside.shape[1]]
        window[:] = inside[: window.shape[0], : window.shape[1]]
        return image

    @property
    def box(self) -> tuple[float, float, float, float]:
        """x, y, w, h around the object's pixels; zeros if it has none."""
        tight = Mask.from_array(replace(self, x=0, y=0).to_array((self.width, self.height)))
        return (self.x + tight.x, self.y + tight.y, tight.width, tight.height) if tight.width else (0, 0, 0, 0)

    def text(self) -> str:
        """As a row of a VOT file."""
        return "m" + ",".join(map(str, [self.x, self.y, self.width, self.height, *self.runs.tolist()]))


@dataclass(frozen=True, eq=False)
class Masks:
    """For each of N rows, a mask or none."""

    present: Flags
    table: Whole
    """(N, 6) each grid's x, y, width and height, and where its runs start and stop. Zeros where there is no mask."""
    runs: Runs
    from_text: bool = False
    """vot-toolkit reads a mask that is one pixel wide in one way from text, and in another from `.bin`."""

    @classmethod
    def at_rows(cls, present: Flags, grids: Whole, starts: Whole, stops: Whole, runs: Runs) -> Masks:
        """`grids`, `starts` and `stops` are those of the rows that are `present`."""
        table = np.zeros((len(present), 6), np.int64)
        table[present] = np.column_stack([grids, starts, stops])
        return cls(present, table, runs)

    @classmethod
    def of(cls, rows: Iterable[Mask | None]) -> Masks:
        listed = list(rows)
        masks = [each for each in listed if each is not None]
        grids = np.array([(each.x, each.y, each.width, each.height) for each in masks], np.int64).reshape(-1, 4)
        ends = np.cumsum([0, *(len(each.runs) for each in masks)])
        runs = np.concatenate([np.zeros(0, np.int32), *(each.runs for each in masks)], dtype=np.int32)
        return cls.at_rows(np.array([each is not None for each in listed], bool), grids, ends[:-1], ends[1:], runs)

    @classmethod
    def none(cls, length: int) -> Masks:
        return cls(np.zeros(length, bool), np.zeros((length, 6), np.int64), np.zeros(0, np.int32))

    def __len__(self) -> int:
        return len(self.present)

    @overload
    def __getitem__(self, rows: int) -> Mask | None: ...
    @overload
    def __getitem__(self, rows: slice | Whole | Flags) -> Masks: ...
    def __getitem__(self, rows: int | slice | Whole | Flags) -> Mask | Masks | None:
        if not isinstance(rows, int | np.integer):
            return replace(self, present=self.present[rows], table=self.table[rows].copy())
        x, y, width, height, start, stop = self.table[rows].tolist()
        return Mask(x, y, width, height, self.runs[start:stop]) if self.present[rows] else None

    def emptied(self, rows: Flags) -> Masks:
        """With an empty mask at the origin in each of `rows`."""
        return replace(self, table=self.table * ~rows[:, None]) if rows.any() else self

    @cached_property
    def measures(self) -> Whole:
        """(N, 6) x, y, w, h around the object (zeros if it has no pixels), the runs' sum, and the shortest run."""
        measures = np.zeros((len(self), 6), np.int64)
        if len(self.runs):
            from .spans import measure_masks

            measure_masks(self.table, self.runs, measures)
        return measures

    @property
    def boxes(self) -> Floats:
        """(N, 4) x, y, w, h around each object's pixels: zeros if it has none, and NaN where there is no mask."""
        return np.where(self.present[:, None], self.measures[:, :4], np.nan)
