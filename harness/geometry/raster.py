"""Polygon overlap counted in pixels, as the VOT toolkits count it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..base.arrays import Whole

type Vertices = NDArray[np.float32]
type Rows = NDArray[np.int32]
FARTHEST = 2**30
# Scalar loops only: array expressions would triple the time that Numba takes to compile this.
compiled: Callable[[Callable[..., Any]], Callable[..., Any]] = njit(cache=True, nogil=True, error_model="numpy")


@compiled
def _spans(xy: Vertices, count: int, row: int, last_column: int, spans: Whole) -> int:
    """Fill `spans` with the first and last column of each run of pixels in a row; return how many values."""
    found = 0
    for i in range(count):
        j = i - 1 if i else count - 1
        xi, yi, xj, yj = float(xy[2 * i]), float(xy[2 * i + 1]), float(xy[2 * j]), float(xy[2 * j + 1])
        if yi != yj and (yi <= row <= yj or yj <= row <= yi):
            crossing, place = int(xi + (row - yi) / (yj - yi) * (xj - xi)), found
            while place and spans[place - 1] > crossing:
                spans[place] = spans[place - 1]
                place -= 1
            spans[place] = crossing
            found += 1
    read, written, free = 0, 0, 0
    while read + 1 < found:
        first, last = spans[read], spans[read + 1]
        read += 1 if first == last else 2
        if first != last and last >= free and first <= last_column and free <= last_column:
            spans[written] = first if first > free else free
            spans[written + 1] = last if last < last_column else last_column
            free = spans[written + 1] + 1
            written += 2
    return written


@compiled
def _trace_edges(xy: Vertices, count: int, last_row: int, left: Rows, right: Rows, crossings: Rows) -> None:
    """For each row, how many edges cross it, and the first and last column at which one does."""
    for row in range(last_row + 1):
        left[row], right[row], crossings[row] = FARTHEST, -FARTHEST, 0
    for i in range(count):
        j = i - 1 if i else count - 1
        xi, yi, xj, yj = float(xy[2 * i]), float(xy[2 * i + 1]), float(xy[2 * j]), float(xy[2 * j + 1])
        if not (yi < yj or yj < yi):
            continue
        top, bottom = max(int(min(yi, yj)), 0), min(int(max(yi, yj)), last_row)
        # Slices that are indexed from zero let the compiler take several rows at a time.
        lefts, rights, counts = left[top:], right[top:], crossings[top:]
        for step in range(bottom - top + 1):
            crossing = np.int32(xi + (top + step - yi) / (yj - yi) * (xj - xi))
            lefts[step] = min(lefts[step], crossing)
            rights[step] = max(rights[step], crossing)
            counts[step] += 1


@compiled
def _count_row(a: Whole, in_a: int, b: Whole, in_b: int) -> tuple[int, int]:
    """Of two rows of spans: the pixels that they share, and the sum of each one's pixels."""
    shared, both = 0, 0
    for j in range(0, in_b, 2):
        both += b[j + 1] - b[j] + 1
    for i in range(0, in_a, 2):
        both += a[i + 1] - a[i] + 1
        for j in range(0, in_b, 2):
            shared += max(min(a[i + 1], b[j + 1]) - max(a[i], b[j]) + 1, 0)
    return shared, both


@compiled
def _count_pixels(a: Vertices, b: Vertices, frames: Whole, rows: Rows, spans: Whole, counts: Whole) -> None:
    """Each row of `frames` is both vertex counts, the last row, and the last column. `rows` and `spans` are scratch."""
    left_a, right_a, crossings_a = rows[0], rows[1], rows[2]
    left_b, right_b, crossings_b = rows[3], rows[4], rows[5]
    for n in range(len(a)):
        last_row, last_column = frames[n, 2], frames[n, 3]
        _trace_edges(a[n], frames[n, 0], last_row, left_a, right_a, crossings_a)
        _trace_edges(b[n], frames[n, 1], last_row, left_b, right_b, crossings_b)
        shared, both = 0, 0
        for row in range(last_row + 1):
            # Nearly every row crosses at most two edges of each, and so holds at most one span of each.
            simple = (crossings_a[row] <= 2) & (crossings_b[row] <= 2)
            has_a, has_b = simple & (left_a[row] < right_a[row]), simple & (left_b[row] < right_b[row])
            first_a, last_a = max(left_a[row], 0), min(right_a[row], last_column)
            first_b, last_b = max(left_b[row], 0), min(right_b[row], last_column)
            both += has_a * max(last_a - first_a + 1, 0) + has_b * max(last_b - first_b + 1, 0)
            shared += (has_a & has_b) * max(min(last_a, last_b) - max(first_a, first_b) + 1, 0)
        for row in range(last_row + 1):
            if crossings_a[row] > 2 or crossings_b[row] > 2:
                in_a = _spans(a[n], frames[n, 0], row, last_column, spans[0])
                in_b = _spans(b[n], frames[n, 1], row, last_column, spans[1])
                in_row = _count_row(spans[0], in_a, spans[1], in_b)
                shared, both = shared + in_row[0], both + in_row[1]
        counts[n, 0], counts[n, 1] = shared, both


def _extent(vertices: Vertices, bound: tuple[int, int]) -> tuple[Vertices, Vertices]:
    by_vertex = np.ascontiguousarray(vertices.transpose(1, 0, 2))
    low = np.maximum(np.floor(np.fmin.reduce(by_vertex)), 0)
    return low, np.minimum(np.ceil(np.fmax.reduce(by_vertex)), np.array(bound, np.float32))


def overlap(a: Vertices, b: Vertices, bound: tuple[int, int]) -> NDArray[np.float64]:
    """Of (N, V, 2) polygons padded with NaN, within the inclusive `bound`. NaN where both cover nothing."""
    (low_a, high_a), (low_b, high_b) = _extent(a, bound), _extent(b, bound)
    origin, end = np.minimum(low_a, low_b), np.maximum(high_a, high_b)
    with np.errstate(all="ignore"):
        area_a, area_b = (high_a - low_a).prod(1), (high_b - low_b).prod(1)
        common = (np.minimum(high_a, high_b) - np.maximum(low_a, low_b)).prod(1)
        apart = (area_a / area_b < 1e-10) | (area_b / area_a < 1e-10) | (common / (area_a + area_b - common) <= 0)
        apart |= ~(end >= origin).all(1)
        moved = [(each - origin[:, None]).astype(float).clip(-FARTHEST, FARTHEST) for each in (a, b)]
        whole = [np.trunc(each + np.copysign(0.5, each)).astype(np.float32).reshape(len(a), -1) for each in moved]
        last_column, last_row = np.where(apart[:, None], -1, end - origin).T
        sizes = [(~np.isnan(each[:, ::2])).sum(1) for each in whole]
        frames = np.column_stack([*sizes, last_row, last_column]).astype(np.int64)
        counts = np.zeros((len(a), 2), np.int64)
        rows = np.empty((6, int(last_row.max(initial=0)) + 1), np.int32)
        _count_pixels(*whole, frames, rows, np.zeros((2, max(a.shape[1], b.shape[1])), np.int64), counts)
        shared, both = counts.T.astype(np.float32)
        return np.where(apart, 0, shared / (both - shared)).astype(float)
