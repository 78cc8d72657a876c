"""Training scenes: one search crop, and a template for each of several objects in it.

The first object stands in its own picture. The others are pasted in, so one backbone pass serves
several pairs, and each object is a distractor for the rest.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from harness import Image
from harness.files import read_image

from ..siamese.architectures import Architecture
from ..siamese.crops import crop, fade_surroundings, mean_colour, squaring_zoom
from .camera import Camera
from .compositing import View, bounds, cutout, draw, pose, whole_view
from .recipes import Augmentation
from .tracks import Kind, Points, Source, Track

LEAST_VISIBLE = 0.3
"""A target of which less than this shows counts as absent."""
BOX_JITTER = 0.11
"""The deviation of each side's move, as a share of a square box's size."""


class Scene(NamedTuple):
    search: Image
    """(S, S, 3)"""
    templates: Image
    """(K, T, T, 3)"""
    boxes: NDArray[np.float32]
    """(K, 4) left, top, right, bottom, from the search crop's centre."""
    present: NDArray[np.bool_]
    """(K,)"""


@dataclass(frozen=True)
class _Subject:
    """An object as the template shows it, and as the search crop does."""

    before: View
    after: View
    still: bool
    mirrored: bool


class _Pool:
    """Tracks of one kind, ordered by shape so that neighbours resemble each other."""

    def __init__(self, sources: Sequence[Source], kind: Kind) -> None:
        self.sources = [source for source in sources if kind in source.kinds]
        owners, indices, aspects, weights = [], [], [], []
        for number, source in enumerate(self.sources):
            own = np.flatnonzero(np.array(source.kinds) == kind)
            footage = [source.footage[index] for index in own]
            crowd = Counter(footage)
            chances = np.array([crowd[name] ** -0.5 if name else 1 for name in footage])
            owners.append(np.full(len(own), number))
            indices.append(own)
            aspects.append(np.array(source.aspects)[own])
            weights.append(chances / chances.sum())
        order = np.argsort(np.concatenate(aspects), kind="stable")
        self.owners, self.indices = np.concatenate(owners)[order], np.concatenate(indices)[order]
        self.cumulative = np.concatenate(weights)[order].cumsum() / len(self.sources)

    def at(self, quantile: float) -> Track:
        place = min(int(np.searchsorted(self.cumulative, quantile)), len(self.indices) - 1)
        source: Source = self.sources[self.owners[place]]
        return source[self.indices[place]]


class Scenes:
    """An endless, seeded supply: scene i is the same in any process, which makes resuming exact."""

    def __init__(self, sources: Sequence[Source], design: Architecture, rules: Augmentation, seed: int) -> None:
        self.design, self.rules, self.seed = design, rules, seed
        kinds = [kind for kind in Kind if any(kind in source.kinds for source in sources)]
        self.pools, shares = [_Pool(sources, kind) for kind in kinds], [rules.shares[kind] for kind in kinds]
        self.shares = np.array(shares) / sum(shares)

    def make(self, index: int, side: int) -> Scene:
        random, rules = np.random.default_rng([self.seed, index]), self.rules
        camera = Camera.random(random, grey=rules.grey, degrade=rules.synthetic)
        subjects = self._cast(random)
        cluttered = rules.synthetic and random.random() < (0.95 if subjects[0].still else 0.4)
        canvas = self._backdrop(random, side) if cluttered else _blank(subjects[0].after, side)
        boxes: list[Points] = []
        owner, areas = np.full((side, side), -1, np.int8), []
        for number, subject in enumerate(subjects):
            if number and random.random() < rules.absent:
                boxes.append(np.array([-2.0, -2, -1, -1]))
                areas.append(1)
                continue
            size = self.design.target_size * math.exp(random.normal(0, rules.scale))
            linear = self._pose(random, subject, 1.0, flip=random.random() < rules.flip)
            linear = self._squared(random, subject.after, linear, rules.scale)
            box, covered = draw(canvas, subject.after, linear, size, self._place(random, side, boxes))
            owner[covered] = number
            boxes.append(box)
            areas.append(_count(owner, box, number))
        if rules.synthetic:
            self._occlude(random, canvas, owner, boxes)
        shown = [_count(owner, box, number) / max(areas[number], 1) for number, box in enumerate(boxes)]
        return Scene(
            camera.shoot(canvas, random),
            np.stack([self._template(random, subject, canvas, camera) for subject in subjects]),
            (np.stack(boxes) - side / 2).astype(np.float32),
            np.array(shown) >= LEAST_VISIBLE,
        )

    def _pool(self, random: Generator) -> _Pool:
        return self.pools[random.choice(len(self.pools), p=self.shares)]

    def _cast(self, random: Generator) -> list[_Subject]:
        subjects: list[_Subject] = []
        tracks: list[Track] = []
        pool, quantile = self._pool(random), random.random() ** self.rules.upright
        while len(subjects) < self.rules.pairs:
            track = pool.at(quantile)
            # Two things from one picture could show up in each other's surroundings.
            repeated = any(track.images[0] == other.images[0] for other in tracks)
            subjects.append(self._subject(random, track, pasted=bool(subjects), recolour=repeated))
            tracks.append(track)
            luck = random.random()
            if luck > 0.5:
                pool, quantile = self._pool(random), random.random() ** self.rules.upright
            elif luck > 0.15:  # something of a similar shape; otherwise a look-alike of this very object
                quantile = abs(quantile + random.normal(0, 0.05)) % 1
        return subjects

    def _subject(self, random: Generator, track: Track, *, pasted: bool, recolour: bool) -> _Subject:
        mirrored, view = random.random() < 0.5, cutout if pasted else whole_view
        first = int(random.integers(len(track.images)))
        near = np.flatnonzero(abs(track.frame_numbers - track.frame_numbers[first]) <= self.rules.gap)
        second = int(random.choice(near))
        before = view(track.label(first))
        after = before if second == first else view(track.label(second))
        if pasted and not track.polygons:
            before, after = before.windowed(random), after.windowed(random)
        if recolour:
            seed = random.integers(2**32)
            before, after = (each.recoloured(np.random.default_rng(seed)) for each in (before, after))
        still = len(track.images) == 1
        if still and self.rules.synthetic:
            if track.polygons and random.random() < 0.12:
                before = after = before.part(random)
            if track.polygons and after.image.size < 3 * 320**2:
                after = after.bent(random, 0.13)
                if self.rules.keep_shape and random.random() < 0.5:
                    before, after = after, before
        if self.rules.box_jitter and self.design.shows_box and random.random() < self.rules.box_jitter:
            # People disagree most on the narrow side, as on whether arms count.
            extent = np.maximum(before.box[2:] - before.box[:2], 1)
            shifts = random.normal(0, BOX_JITTER * np.tile(extent.mean() / extent, 2) ** 0.5).clip(-0.3, 0.3)
            before, after = before.reboxed(shifts), after.reboxed(shifts)
        return _Subject(before, after, still, mirrored)

    def _pose(self, random: Generator, subject: _Subject, amount: float, *, flip: bool = False) -> Points:
        if not self.rules.synthetic:
            return pose(0, 0, 0, subject.mirrored != flip)
        amount *= 1 if subject.still else 0.4
        angle = random.normal(0, amount * (0.8 if random.random() < 0.1 else 0.13))
        aspect, shear = random.normal(0, amount * 0.13), random.normal(0, amount * 0.08)
        if self.rules.keep_shape:
            extent = np.maximum(subject.before.box[2:] - subject.before.box[:2], 1)
            squareness = min(1, 1.3 * extent.min() / extent.max())
            angle, shear = angle * squareness, shear * squareness
        return pose(angle, aspect, shear, subject.mirrored != flip)

    def _squared(self, random: Generator, view: View, linear: Points, deviation: float) -> Points:
        """`linear`, then the stretch of a tracker's crop, which knows the target's shape only roughly."""
        if not self.design.squaring:
            return linear
        box, error = bounds(view.outline @ linear.T), math.exp(random.normal(0, deviation))
        supposed = np.maximum(box[2:] - box[:2], 1e-3) * (error, 1)
        return np.asarray(np.diag(squaring_zoom(supposed, self.design.squaring)) @ linear)

    def _place(self, random: Generator, side: int, taken: list[Points]) -> Points:
        """A centre: of a few tried, the one farthest from the objects already there."""
        reach = side / 2 - max(self.rules.margin, self.design.blind_border)
        tries = side / 2 + random.uniform(-reach, reach, (6, 2))
        if not taken:
            return np.asarray(tries[0])
        centres = np.array([(box[:2] + box[2:]) / 2 for box in taken])
        return np.asarray(tries[abs(tries[:, None] - centres).max(2).min(1).argmax()])

    def _backdrop(self, random: Generator, side: int) -> Image:
        track = self._pool(random).at(random.random())
        image = read_image(track.images[int(random.integers(len(track.images)))])
        height, width = image.shape[:2]
        span = min(height, width) * random.uniform(0.6, 1)
        centre = (random.uniform(span / 2, width - span / 2), random.uniform(span / 2, height - span / 2))
        return crop(image, centre, side / span, side, mean_colour(image))

    def _occlude(self, random: Generator, canvas: Image, owner: NDArray[np.int8], boxes: list[Points]) -> None:
        if random.random() < 0.5:
            box = boxes[random.integers(len(boxes))]
            centre = box[:2] + (box[2:] - box[:2]) * random.uniform(-0.1, 1.1, 2)
            linear = pose(random.uniform(0, math.pi), random.normal(0, 0.5), 0, False)
            size = self.design.target_size * random.uniform(0.4, 1)
            occluder = cutout(self.pools[-1].at(random.random()).label(0))
            if occluder.mask is None:
                occluder = occluder.windowed(random)
            _, covered = draw(canvas, occluder, linear, size, centre)
            owner[covered] = -1

    def _template(self, random: Generator, subject: _Subject, scene: Image, camera: Camera) -> Image:
        side, view = self.design.template_size, subject.before
        canvas, size, centre = _blank(view, side), self.design.target_size, np.full(2, side / 2)
        if self.rules.synthetic:
            size, centre = size * math.exp(random.normal(0, 0.04)), centre + random.normal(0, 1, 2)
            if subject.still:
                # Surroundings that also appear elsewhere in the scene teach that they are not the target.
                middle = random.uniform(side / 2, len(scene) - side / 2, 2)
                canvas = crop(scene, (middle[0], middle[1]), 1.5, side, mean_colour(scene))
        linear = self._squared(random, view, self._pose(random, subject, 0.4), 0.04 * self.rules.synthetic)
        box, _ = draw(canvas, view, linear, size, centre, masked=random.random() < 0.35)
        return fade_surroundings(camera.shoot(canvas, random), box[2:] - box[:2], self.design.template_context)


def _blank(view: View, side: int) -> Image:
    return np.tile(np.array(mean_colour(view.image), np.uint8), (side, side, 1))


def _count(owner: NDArray[np.int8], box: Points, number: int) -> int:
    left, top, right, bottom = box.clip(0).round().astype(int)
    return int(np.count_nonzero(owner[top:bottom, left:right] == number))
