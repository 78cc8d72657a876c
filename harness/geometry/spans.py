"""The compiled loops behind `pixel_overlap`. A span is a horizontal strip of a region's pixels.

A span is stored as its start and stop among the image's pixels, which are numbered row by row.
"""

from ..base.arrays import Runs, Whole
from .raster import compiled

BOX_NUMBERS = 4


@compiled
def measure_masks(table: Whole, runs: Runs, measures: Whole) -> None:
    """Fill `measures` as `Masks.measures` describes it."""
    for n in range(len(table)):
        width, first = max(table[n, 2], 1), table[n, 4]
        left, top, right, bottom = width, -1, 0, 0
        row, column, total, shortest = 0, 0, 0, 0
        for at in range(first, table[n, 5]):
            run = runs[at]
            total, shortest, stop = total + run, min(shortest, run), column + run
            if (at - first) & 1 and run > 0:
                top = row if top < 0 else top
                if stop <= width:
                    left, right, bottom = min(left, column), max(right, stop), row
                else:
                    left, right, bottom = 0, width, row + (stop - 1) // width
            row, column = _wrap(row, stop, width)
        if top >= 0:
            measures[n, 0], measures[n, 1] = table[n, 0] + left, table[n, 1] + top
            measures[n, 2], measures[n, 3] = right - left, bottom - top + 1
        measures[n, 4], measures[n, 5] = total, shortest


@compiled
def _wrap(row: int, column: int, width: int) -> tuple[int, int]:
    if column < 2 * width:  # most runs end in their own row or the next, and division is slow
        return (row, column) if column < width else (row + 1, column - width)
    return row + column // width, column % width


@compiled
def _add(spans: Whole, count: int, row: int, start: int, stop: int, width: int) -> int:
    """Append the part of a span that is within the image's width and not yet covered. Returns the new count."""
    start, stop = row * width + max(start, 0), row * width + min(stop, width)
    start = max(start, spans[count - 1]) if count else start
    spans[count], spans[count + 1] = start, stop
    return count + 2 if start < stop else count


@compiled
def _mask_spans(mask: Whole, runs: Runs, width: int, height: int, spans: Whole) -> int:
    x, grid_width, row, column, count = mask[0], max(mask[2], 1), mask[1], 0, 0
    for at in range(mask[4], mask[5] - 1, 2):
        row, column = _wrap(row, column + runs[at], grid_width)
        stop = column + runs[at + 1]
        while row < height:
            if row >= 0:
                count = _add(spans, count, row, x + column, x + min(stop, grid_width), width)
            if stop <= grid_width:
                break
            row, column, stop = row + 1, 0, stop - grid_width
        column = stop
    return count


@compiled
def _polygon_spans(xy: Whole, numbers: int, rows: range, origin: int, width: int, work: Whole, spans: Whole) -> int:
    """By scan lines. Crossings are truncated relative to `origin`, the canvas's left edge, which can move one by 1."""
    count = 0
    for row in rows:
        found = 0
        for i in range(0, numbers, 2):
            j = i - 2 if i else numbers - 2
            if xy[i + 1] <= row <= xy[j + 1] or xy[j + 1] <= row <= xy[i + 1]:
                along = (row - xy[i + 1]) / (xy[j + 1] - xy[i + 1]) if row != xy[i + 1] else 0.0
                crossing, place = int(xy[i] - origin + along * (xy[j] - xy[i])) + origin, found
                while place and work[place - 1] > crossing:
                    work[place] = work[place - 1]
                    place -= 1
                work[place] = crossing
                found += 1
        at = 0
        while at + 1 < found:
            if work[at] == work[at + 1] and at + 2 < found:  # a vertex, which both of its edges report
                at += 1
            else:
                count = _add(spans, count, row, work[at], work[at + 1] + 1, width)
                at += 2
    return count


type Side = tuple[Whole, Whole, Whole, Whole, Runs]
"""For N regions: their coordinates, how many of those each has, their extents, and their masks' table and runs."""


@compiled
def _spans(side: Side, n: int, origin: int, width: int, height: int, work: Whole, spans: Whole) -> int:
    coordinates, numbers, extents, masks, runs = side
    rows, count = range(max(extents[n, 1], 0), min(extents[n, 3] + 1, height)), 0
    if numbers[n] > BOX_NUMBERS:
        return int(_polygon_spans(coordinates[n], numbers[n], rows, origin, width, work, spans))
    if numbers[n] < BOX_NUMBERS:
        return int(_mask_spans(masks[n], runs, width, height, spans))
    for row in rows:
        count = _add(spans, count, row, extents[n, 0], extents[n, 2] + 1, width)
    return count


@compiled
def count_pixels(a: Side, b: Side, pairs: Whole, width: int, height: int, work: Whole, counts: Whole) -> None:
    """For each index in `pairs`, the pixels in both regions and in either. `work` is three rows of scratch space."""
    first, second, crossings = work[0], work[1], work[2]
    for n in pairs:
        origin = max(min(a[2][n, 0], b[2][n, 0]), 0)
        in_first = _spans(a, n, origin, width, height, crossings, first)
        in_second = _spans(b, n, origin, width, height, crossings, second)
        shared, both, j = 0, 0, 0
        for i in range(0, in_second, 2):
            both += second[i + 1] - second[i]
        for i in range(0, in_first, 2):
            start, stop = first[i], first[i + 1]
            both += stop - start
            while j < in_second and second[j] < stop:
                shared += max(min(stop, second[j + 1]) - max(start, second[j]), 0)
                if second[j + 1] > stop:
                    break
                j += 2
        counts[0, n], counts[1, n] = shared, both - shared
