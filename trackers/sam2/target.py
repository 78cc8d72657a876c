"""Follows one target with SAM 2 on crops: where to look, which mask to believe, and what to remember."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from torch import Tensor

from harness import Floats, Image, Prediction
from harness.geometry import centres, overlap

from ..siamese.crops import mean_colour
from ..tsdtrack.motion import Motion
from .masks import CERTAIN, Logits, colours, cut_to, likeness, main_box
from .memory import Memory
from .network import Candidates, CropNetwork, Features
from .views import View, search_centre

SMALLEST_SPAN = 64.0
"""A crop of fewer pixels is all blur."""
LENGTH_CONTEXT = 1.8
"""A crop spans at least this many times a long target's longer side."""
SEARCH_WIDENING = 1.5
FIRST_MARGIN = 1.1
"""The first mask may reach this many times the width and height of the given box."""
MASK_BIAS = 0.5
"""Added to the logits. At this resolution limbs and edges score low, and once left out they are soon forgotten."""
SHAPE_WEIGHT = 0.5
AMPLE_LIKENESS = 0.92
"""As a share of the usual likeness. More earns a mask nothing, or it would shrink to the target's main colour."""
SURE_PRESENCE = 0.9
SURE_LIKENESS = 0.85
"""As a share of the target's usual likeness to itself."""
FIRST_LIKENESS = 0.9
JUMP_MARGIN = 0.05
LEAST_JUMP_SCORE = 0.5
COLOUR_RATE, DOUBTFUL_COLOUR_RATE = 0.05, 0.01
SLOW_SIZE_RATE, FAST_SIZE_RATE = 0.05, 0.5
LARGEST_SIZE_CHANGE = 1.5
MEMORY_STRIDE = 3
"""Of the sure frames, the latest is remembered, and one in this many before it."""


class Sighting(NamedTuple):
    """The best mask in one view."""

    view: View
    features: Features
    token: Tensor
    logits: Logits
    box: Floats
    """In the frame."""
    colours: Floats
    likeness: float
    """Of its colours to the target's."""
    quality: float
    presence: float

    @property
    def score(self) -> float:
        """For comparing views."""
        return self.presence * self.likeness


def _box(centre: Floats, size: Floats) -> Floats:
    return np.concatenate([centre - size / 2, size])


def _first_mask(candidates: Candidates, box: Floats) -> tuple[Logits, Tensor]:
    """The candidate that is best by its quality and its fit to `box`, and its token."""
    fits = np.array([-1 if (found := main_box(each)) is None else overlap(found, box) for each in candidates.logits])
    best = int((fits + candidates.qualities).argmax())
    return cut_to(candidates.logits[best], _box(centres(box), box[2:] * FIRST_MARGIN)), candidates.tokens[best]


class Target:
    def __init__(self, network: CropNetwork, frame: Image, box: Floats, mask: Image | None, context: float) -> None:
        self.network, self.context = network, context
        self.centre, self.size, self.fill = centres(box), np.maximum(box[2:], 2), mean_colour(frame)
        self.box = _box(self.centre, self.size)
        view = View(self.centre, self._span(), network.side)
        crop, given = view.crop(frame, self.fill), view.box_in_crop(self.box)
        detailed = network.encode(replace(view, side=network.detailed_side).crop(frame, self.fill))
        logits, token = _first_mask(network.segment_box(detailed, given), given)
        if mask is not None:
            logits = view.mask_in_crop(mask)
        if (found := main_box(logits)) is None:  # SAM 2 sees no object there, so all of the box is the target
            logits, found = cut_to(np.ones_like(logits), given), given

        self.first = network.remember(network.encode(crop), np.sign(logits) * np.float32(CERTAIN), token)
        self.latest: list[Memory] = []
        self.earlier: deque[Memory] = deque(maxlen=network.attention.pointers)
        self.size = found[2:] / view.zoom
        """The mask's usual width and height."""
        self.first_size = self.size
        self.stretch = np.sqrt(given[2:] / found[2:])
        """The reported size over the mask's: halfway to how the given box differed from the first mask."""
        self.colours, self.usual_likeness = colours(crop, logits), FIRST_LIKENESS
        self.motion, self.last_sure_centre = Motion(frame), self.centre
        self.sure_frames = self.searches = self.looks = 0

    @property
    def is_sure(self) -> bool:
        """Of the latest frame."""
        return not self.searches

    def follow(self, frame: Image, hint: Floats | None = None) -> Prediction:
        """`hint` is where to look first, if not where motion leads."""
        expected = np.clip(self.centre + self.motion.expect(frame), 0, frame.shape[1::-1])
        self.centre = expected if hint is None else hint
        sighting = self._look(frame, View(self.centre, self._span(), self.network.side), [*self.latest, *self.earlier])
        self.latest = []
        elsewhere = None if sighting and self._is_sure(sighting) else self._search(frame, sighting)
        if not (sighting := elsewhere or sighting):
            self.motion.correct(np.zeros(2), found=False)
            return Prediction(self.box, 0.0, np.zeros(frame.shape[:2], bool))
        centre = centres(sighting.box)
        self.motion.correct(centre - expected, found=not elsewhere)  # a jump says nothing of its velocity
        self.centre, self.box = centre, _box(centre, sighting.box[2:] * self.stretch)
        self._learn(sighting)
        mask = sighting.view.mask_in_frame(sighting.logits, frame)
        return Prediction(self.box, sighting.presence * sighting.quality, mask)

    def _span(self) -> float:
        return float(max(self.context * np.sqrt(self.size.prod()), LENGTH_CONTEXT * self.size.max(), SMALLEST_SPAN))

    def _expected_size(self) -> Floats:
        """Of the usual area, with proportions halfway between the usual ones and the first mask's."""
        first = self.first_size * np.sqrt(self.size.prod() / self.first_size.prod())
        return np.asarray(np.sqrt(self.size * first))

    def _looks_alike(self, sighting: Sighting) -> bool:
        return sighting.likeness > SURE_LIKENESS * self.usual_likeness

    def _is_sure(self, sighting: Sighting) -> bool:
        return sighting.presence > SURE_PRESENCE and self._looks_alike(sighting)

    def _look(self, frame: Image, view: View, memories: Sequence[Memory]) -> Sighting | None:
        self.looks += 1
        crop = view.crop(frame, self.fill)
        features = self.network.encode(crop)
        candidates = self.network.segment(features, self.first, memories)
        if (presence := candidates.presence) < 0.5:
            return None
        usual, inside = self._expected_size() * view.zoom, view.box_in_crop(np.array([0, 0, *frame.shape[1::-1]]))
        best, best_merit = None, -np.inf
        for number, quality in enumerate(candidates.qualities.tolist()):
            logits, token = cut_to(candidates.logits[number] + MASK_BIAS, inside), candidates.tokens[number]
            if (box := main_box(logits)) is None:
                continue
            # Its shape counts too, or the mask of a part, such as a head, soon spreads to the whole.
            shape = float(overlap(_box(centres(box), usual), box))
            logits = cut_to(logits, box)
            seen = colours(crop, logits)
            alike = likeness(seen, self.colours)
            merit = quality + SHAPE_WEIGHT * shape + min(alike, AMPLE_LIKENESS * self.usual_likeness)
            if merit > best_merit:
                best = Sighting(view, features, token, logits, view.box_in_frame(box), seen, alike, quality, presence)
                best_merit = merit
        return best

    def _search(self, frame: Image, doubtful: Sighting | None) -> Sighting | None:
        """Looks at one more place, and returns what is there if it is clearly better."""
        centre = search_centre(self.last_sure_centre, self._span(), self.searches, frame)
        self.searches += 1
        found = self._look(frame, View(centre, self._span() * SEARCH_WIDENING, self.network.side), list(self.earlier))
        to_beat = doubtful.score + JUMP_MARGIN if doubtful else LEAST_JUMP_SCORE
        return found if found and self._looks_alike(found) and found.score > to_beat else None

    def _learn(self, sighting: Sighting) -> None:
        """A doubtful frame is not remembered: SAM 2 would grow sure of whatever it had followed there."""
        sure = self._is_sure(sighting)
        # Only a very clean mask changes the size quickly; a ragged one is more often half hidden or spreading.
        size_rate = SLOW_SIZE_RATE + (FAST_SIZE_RATE * sighting.quality**8 if sure else 0)
        change = np.clip(sighting.box[2:] / self.size, 1 / LARGEST_SIZE_CHANGE, LARGEST_SIZE_CHANGE)
        self.size = np.maximum(self.size * change**size_rate, 2)
        if sighting.presence > SURE_PRESENCE:
            rate = COLOUR_RATE if sure else DOUBTFUL_COLOUR_RATE
            self.colours += rate * (sighting.colours - self.colours)
            self.usual_likeness += rate * (sighting.likeness - self.usual_likeness)
        if sure:
            memory = self.network.remember(sighting.features, sighting.logits, sighting.token)
            if self.sure_frames % MEMORY_STRIDE:
                self.latest = [memory]
            else:
                self.earlier.appendleft(memory)
            self.last_sure_centre, self.searches = self.centre, 0
            self.sure_frames += 1
