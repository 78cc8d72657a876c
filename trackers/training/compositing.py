"""Draws one view of an object onto a canvas, under a random pose."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from harness import Image, InputError
from harness.files import read_image

from ..siamese.crops import nominal_size
from .tracks import Label, Points

CUTOUT_SIDE = 176
# A box's content seldom fills its corners, so under rotation it is taken to be this octagon.
_OCTAGON = np.array([[0.3, 0], [0.7, 0], [1, 0.3], [1, 0.7], [0.7, 1], [0.3, 1], [0, 0.7], [0, 0.3]])


def bounds(points: Points) -> Points:
    """Left, top, right, bottom."""
    return np.concatenate([points.min(0), points.max(0)])


@dataclass(frozen=True)
class View:
    image: Image
    outline: Points
    """(n, 2) points whose bounds are the target's box."""
    mask: Image | None = None

    @cached_property
    def box(self) -> Points:
        return bounds(self.outline)

    def part(self, random: Generator) -> View:
        """A piece of the object as the target, as when a head is tracked and not the body."""
        extent = self.box[2:] - self.box[:2]
        size = np.minimum(extent, math.sqrt(extent.prod()) * random.uniform(0.35, 0.65, 2))
        corner = self.box[:2] + (extent - size) * (random.beta(3, 3), random.beta(1, 2))
        return replace(self, outline=corner + _OCTAGON * size)

    def reboxed(self, shifts: Points) -> View:
        """The box as another person might draw it: left, top, right and bottom moved by shares of its size."""
        extent = np.maximum(self.box[2:] - self.box[:2], 1)
        along = (self.outline - self.box[:2]) / extent
        return replace(self, outline=self.outline + extent * (shifts[:2] * (1 - along) + shifts[2:] * along))

    def windowed(self, random: Generator) -> View:
        """A soft window in place of a mask. Each side fades at random, or its edge would give the box away."""
        ramps = []
        for low, high, length in zip(self.box[:2], self.box[2:], self.image.shape[1::-1], strict=True):
            margins = np.maximum([low, length - high], 1)
            solid = margins * random.uniform(0, 0.6, 2)
            clear = solid + (margins - solid) * random.uniform(0.3, 1, 2)
            knots = [low - clear[0], low - solid[0], high + solid[1], high + clear[1]]
            ramps.append(np.interp(np.arange(length) + 0.5, knots, [0, 1, 1, 0]))
        return replace(self, mask=np.outer(255 * ramps[1], ramps[0]).astype(np.uint8))

    def recoloured(self, random: Generator) -> View:
        """A look-alike: the same shape and texture in other colours."""
        mixing = np.eye(3)[random.permutation(3)] * random.uniform(0.4, 1.3, (3, 1))
        if random.random() < 0.3:
            mixing = np.column_stack([-mixing, 255 * mixing.sum(1).clip(max=1)])
        return replace(self, image=np.asarray(cv2.transform(self.image, mixing), np.uint8))

    def bent(self, random: Generator, strength: float) -> View:
        """Rows shifted and stretched by smooth amounts, which imitates a change of posture."""
        height, width = self.image.shape[:2]
        middle, rows = (self.box[0] + self.box[2]) / 2, np.arange(height)
        knots = np.linspace(self.box[1], self.box[3], 4)
        shift = np.interp(rows, knots, random.normal(0, strength * (self.box[2] - self.box[0]) / 2, 4))
        stretch = np.interp(rows, knots, np.exp(random.normal(0, strength, 4)))
        source_x = (np.arange(width) - middle - shift[:, None]) / stretch[:, None] + middle
        maps = source_x.astype(np.float32), np.repeat(rows.astype(np.float32)[:, None], width, 1)
        x, y = self.outline.T
        x = middle + (x - middle) * np.interp(y, rows, stretch) + np.interp(y, rows, shift)
        image = cv2.remap(self.image, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        mask = None if self.mask is None else np.asarray(cv2.remap(self.mask, *maps, cv2.INTER_LINEAR), np.uint8)
        return View(np.asarray(image, np.uint8), np.column_stack([x.clip(0, width), y]), mask)


def whole_view(label: Label) -> View:
    image, (x, y, width, height) = read_image(label.image), label.box
    if x >= image.shape[1] or y >= image.shape[0]:
        raise InputError(f"{label.image} is smaller than the first frame of its sequence, and its box lies outside it.")
    outline = np.concatenate(label.polygons) if label.polygons else (x, y) + _OCTAGON * (width, height)
    return View(image, outline)


@lru_cache(maxsize=16384)
def cutout(label: Label) -> View:
    """The object with a margin, small enough to keep."""
    view = whole_view(label)
    extent = view.box[2:] - view.box[:2]
    margin = 0.5 * nominal_size(*extent)
    low = np.maximum(view.box[:2] - margin, 0).astype(int)
    high = np.maximum(np.minimum(view.box[2:] + margin, view.image.shape[1::-1]).astype(int), low + 1)
    size = np.maximum((high - low) * min(1, CUTOUT_SIDE / (high - low).max()), 2).astype(int)
    zoom = size / (high - low)
    patch = view.image[low[1] : high[1], low[0] : high[0]]
    image = np.asarray(cv2.resize(patch, tuple(size), interpolation=cv2.INTER_AREA), np.uint8)
    if not label.polygons:
        return View(image, (view.outline - low) * zoom)
    mask = np.zeros(image.shape[:2], np.uint8)
    for polygon in label.polygons:
        cv2.fillPoly(mask, [((polygon - low) * zoom - 0.5).round().astype(np.int32)], (255,))
    cv2.GaussianBlur(mask, (3, 3), 0, dst=mask)
    return View(image, (view.outline - low) * zoom, mask)


def pose(angle: float, aspect: float, shear: float, mirrored: bool) -> Points:
    """A 2x2 linear map."""
    cos, sin = math.cos(angle), math.sin(angle)
    stretch = np.array([[math.exp(aspect), shear], [0, math.exp(-aspect)]])
    return np.asarray(np.array([[cos, -sin], [sin, cos]]) @ stretch * (-1 if mirrored else 1, 1))


def draw(
    canvas: Image, view: View, linear: Points, size: float, centre: Points, *, masked: bool = True
) -> tuple[Points, NDArray[np.bool_]]:
    """Draw `view` with its target at `centre` and of nominal `size`; return its box and what it covers."""
    box = bounds(view.outline @ linear.T)
    zoom = size / max(nominal_size(*(box[2:] - box[:2])), 1e-3)
    offset = centre - zoom * (box[:2] + box[2:]) / 2
    # Outlines count pixel edges, while OpenCV counts pixel centres.
    matrix = np.column_stack([zoom * linear, offset + zoom * linear.sum(1) / 2 - 0.5])
    covered = np.zeros(canvas.shape[:2], bool)
    # Only the part of the canvas that the picture reaches is warped and blended.
    height, width = view.image.shape[:2]
    reach = bounds(np.array([[-1, -1, 1], [width, -1, 1], [-1, height, 1], [width, height, 1]]) @ matrix.T)
    left, top, right, bottom = np.clip(np.add(reach, (0, 0, 1, 1)), 0, len(canvas)).astype(int).tolist()
    if right > left and bottom > top:
        matrix[:, 2] -= (left, top)
        part, sides = canvas[top:bottom, left:right], (right - left, bottom - top)
        image = cv2.warpAffine(view.image, matrix, sides, borderMode=cv2.BORDER_REPLICATE)
        mask = view.mask if masked and view.mask is not None else np.full((height, width), 255, np.uint8)
        alpha = cv2.warpAffine(mask, matrix, sides).astype(np.float32) / 255
        part[:] = cv2.blendLinear(image, part, alpha, 1 - alpha)
        covered[top:bottom, left:right] = alpha > 0.5
    return zoom * box + np.tile(offset, 2), covered
