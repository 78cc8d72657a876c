"""This project's additions to TSDTrack, on a stand-in network whose answers are known."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import torch

from harness.contracts.registry import Registry
from harness.geometry.boxes import overlap
from harness.running.resolving import resolve
from harness_trackers.plus import tracker as plus
from harness_trackers.plus.second_opinion import MOST_SAVED_LOOKS, SIZE_WEIGHT
from harness_trackers.sam2 import network
from harness_trackers.siamese import runtime
from harness_trackers.siamese.network import grid_points
from harness_trackers.tsdtrack.motion import scene_shift, thumbnail

SCENE = cv2.resize(np.random.default_rng(0).integers(0, 120, (90, 200, 3), np.uint8), None, fx=8, fy=8)


class WhiteBoxFinder:
    """Finds the white box in a crop, and draws it `widening` times too wide."""

    batch_size, device, widening = 4, "cpu", 1.0
    points = grid_points(16, 16, torch.device("cpu")).numpy()

    def __init__(self, *_):
        pass

    def embed(self, crops, *, alone):
        return [torch.zeros(1) for _ in crops]

    def propose(self, kernels, crops, *, alone):
        scores, boxes = zip(*(self._candidates(crop[0]) for crop in crops), strict=True)
        return runtime.Proposals(np.array(scores), np.array(scores), np.array(boxes))

    def _candidates(self, crop):
        rows, columns = (crop[..., 0] > 190).nonzero()
        if not len(rows):
            return np.full((1, 256), 0.01), np.hstack([self.points - 29, self.points + 29])[None]
        low, high = np.array([columns.min(), rows.min()]) - 128, np.array([columns.max(), rows.max()]) - 127
        centre, half = (low + high) / 2, (high - low) / 2 * (self.widening, 1)
        near = abs(self.points - centre).max(1) <= 16
        around = np.hstack([self.points - 29, self.points + 29])
        return np.where(near, 0.9, 0.01)[None], np.where(near[:, None], [*centre - half, *centre + half], around)[None]


class WhiteSegmenter:
    """Stands in for SAM 2: its mask is whatever is white."""

    side = detailed_side = 224
    attention = SimpleNamespace(pointers=16)
    quality = 0.95

    def __init__(self, *_):
        pass

    def encode(self, crop):
        return crop

    def segment(self, crop, *_):
        mask = crop[None, ..., 0] > 190
        logits = np.where(mask, 9, -9).astype(np.float32)
        return network.Candidates(logits, np.array([self.quality]), float(mask.any()), [0])

    segment_box = segment

    def remember(self, *_):
        pass


@pytest.fixture(autouse=True)
def stand_in(monkeypatch):
    monkeypatch.setattr(runtime, "Runtime", WhiteBoxFinder)
    monkeypatch.setattr(network, "CropNetwork", WhiteSegmenter)
    monkeypatch.setattr(plus, "model_folder", Path)


def frame(box, pan=0):
    image, (x, y, width, height) = SCENE[:480, pan : pan + 640].copy(), box
    image[y : y + height, x : x + width] = 255
    return image


def build(name, squaring=0, **settings):
    tracker = resolve(Registry(), [name], list(settings.items()))[0].build()
    tracker.design = replace(tracker.design, squaring=squaring)
    return tracker


def overlaps(name, boxes, pans=None, **settings):
    tracker = build(name, **settings)
    first, *later = (frame(box, pan) for box, pan in zip(boxes, pans or [0] * len(boxes), strict=True))
    tracker.init(first, boxes[0])
    return overlap(np.array([tracker.update(image).box for image in later]), np.array(boxes[1:], float))


@pytest.mark.parametrize(("calibration", "expected"), [(0, 1 / 1.44), (0.5, 1 / 1.2), (1, 1)])
def test_calibration_undoes_a_network_that_draws_wide(monkeypatch, calibration, expected):
    monkeypatch.setattr(WhiteBoxFinder, "widening", 1.44)
    found = overlaps("tsdtrack", [(300, 200, 40, 40)] * 12, calibration=calibration)
    assert found[-1] == pytest.approx(expected, abs=0.04)


def test_only_the_search_finds_a_target_that_jumped():
    boxes = [(300, 200, 20, 20)] * 3 + [(300, 330, 20, 20)] * 26
    assert overlaps("tsdtrack", boxes)[2:].max() == 0
    assert overlaps("tsdtrack", boxes, search_below=0.3)[-1] > 0.8
    assert overlaps("tsdtrack-plus", boxes)[-1] > 0.8


def test_motion_follows_a_jerking_camera():
    pans = [0, 0, 90, 10, 100, 20]
    boxes = [(400 - pan, 200, 16, 16) for pan in pans]
    assert overlaps("tsdtrack-plus", boxes, pans, search_below=0, segment_share=0).min() > 0.8
    assert overlaps("tsdtrack-plus", boxes, pans, search_below=0, segment_share=0, motion=0).min() == 0


def test_motion_follows_a_target_that_outruns_the_search_region():
    boxes = [(20 + 2 * step**2, 200, 16, 16) for step in range(15)]
    assert overlaps("tsdtrack-plus", boxes, search_below=0, segment_share=0).min() > 0.8
    assert overlaps("tsdtrack-plus", boxes, search_below=0, segment_share=0, motion=0)[-1] == 0


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("squaring", [0, 0.5, 1])
def test_boxes_come_back_from_stretched_crops(squaring, seed):
    random = np.random.default_rng(seed)
    boxes = np.cumsum([[300, 200, *random.permutation([30, 90])], *random.integers(-2, 3, (8, 4))], 0).tolist()
    assert overlaps("tsdtrack", boxes, squaring=squaring).min() > 0.9


def test_a_squared_template_is_filled_alike_by_any_box():
    tracker, box = build("tsdtrack", squaring=1), (300, 200, 24, 96)
    template = tracker.template_crop(frame(box), np.array([312, 248]), np.array([24, 96]), (0, 0, 0))
    rows, columns = (template[..., 0] > 190).nonzero()
    np.testing.assert_allclose([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1], [11, 11, 69, 69], atol=1)


def test_the_second_opinion_takes_back_its_share_of_a_wide_box(monkeypatch):
    monkeypatch.setattr(WhiteBoxFinder, "widening", 1.5)
    boxes = [(300, 200, 40, 40)] * 30
    assert overlaps("tsdtrack-plus", boxes, segment_share=0)[-1] == pytest.approx(1 / 1.5, abs=0.03)
    assert overlaps("tsdtrack-plus", boxes)[-1] == pytest.approx(1.5 ** (SIZE_WEIGHT - 1), abs=0.03)


@pytest.mark.parametrize(("quality", "found"), [(0.95, True), (0.005, False)])
def test_the_second_opinion_moves_the_target_only_if_it_is_the_surer(monkeypatch, quality, found):
    propose = WhiteBoxFinder.propose
    monkeypatch.setattr(
        WhiteBoxFinder, "propose", lambda self, _, crops, alone: propose(self, _, 0 * np.array(crops), alone=alone)
    )
    monkeypatch.setattr(WhiteSegmenter, "quality", quality)
    boxes = [(300, 200, 40, 40), (335, 200, 40, 40)]
    assert (overlaps("tsdtrack-plus", boxes, motion=0)[0] > 0.7) == found


@pytest.mark.parametrize("share", [0.1, 0.33, 1])
@pytest.mark.parametrize("hidden", [False, True])
def test_sam2_looks_at_no_more_than_its_share_of_the_frames(share, hidden):
    tracker, box = build("tsdtrack-plus", segment_share=share), (300, 200, 40, 40)
    tracker.init(frame(box), box)
    for _ in range(60):
        tracker.update(frame((0, 0, 0, 0) if hidden else box))
    assert int(0.7 * 60 * share) <= tracker.state.second_opinion.segmented.looks <= 60 * share + MOST_SAVED_LOOKS


def test_the_scene_shift_and_a_cut():
    before, after = thumbnail(SCENE[40:520, 30:670]), thumbnail(SCENE[10:490, 80:720])
    np.testing.assert_allclose(scene_shift(before, after) * (640, 480), (-50, 30), atol=1.5)
    assert not scene_shift(before, thumbnail(SCENE[:480, 900:1540])).any()
    assert not scene_shift(before * 0, after * 0).any()
