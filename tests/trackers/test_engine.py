"""Batching, and the shipped weights."""

from dataclasses import asdict

import cv2
import numpy as np
import pytest
import torch

import harness
from harness.contracts.registry import Registry
from harness.geometry.boxes import overlap
from harness.running.resolving import resolve
from harness_trackers import opencv
from harness_trackers.catalogue import VARIANTS
from harness_trackers.siamese.batching import EagerBatches
from harness_trackers.siamese.precision import FrozenBackbone
from harness_trackers.siamese.weights import SHIPPED, read_card
from support import box_files

SHIPPED_NAMES = [name for name in VARIANTS if name.startswith("tsdtrack") or name.endswith("-lite")]


def build(name, **settings):
    return resolve(Registry(), [name], list(settings.items()))[0].build()


def follow(tracker, name, count):
    (clip,) = Registry().dataset("demo").matching([name]).sequences
    tracker.init(clip.frames.at(0), tuple(clip.boxes[0]))
    boxes, confidences = zip(*(tracker.update(clip.frames.at(index)) for index in range(1, count)), strict=True)
    return np.array(boxes), np.array(confidences), clip.boxes[1:count]


@pytest.mark.parametrize("depends_on_size", [False, True])
def test_short_batches_are_padded_unless_proven_equal(depends_on_size):
    sizes = []

    def function(values):
        sizes.append(len(values))
        return (values + len(values) * depends_on_size,)

    batches = EagerBatches(function, 4, torch.device("cpu"))
    for _ in range(6):
        assert batches(torch.zeros(2), alone=False)[0].tolist() == [4 * depends_on_size] * 2
    # A short batch is tried beside the full one until it has differed once, or agreed three times.
    assert sizes == ([2, 4, 3, 4, 4, 4, 4, 4] if depends_on_size else [2, 4, 2, 4, 2, 4, 2, 2, 2])


def test_a_batch_is_padded_only_to_the_next_size_that_agrees():
    sizes = []

    def function(values):
        sizes.append(len(values))
        return (values + (len(values) == 1),)

    batches = EagerBatches(function, 4, torch.device("cpu"))
    assert [batches(torch.zeros(1), alone=False)[0].tolist() for _ in range(6)] == [[0]] * 6
    assert sizes[-2:] == [2, 2]


@pytest.mark.parametrize("name", SHIPPED_NAMES)
def test_every_shipped_tracker_follows_a_target(name):
    boxes, _, truth = follow(tracker := build(name), "plain", 14)
    assert isinstance(tracker.runtime.backbone, FrozenBackbone)  # the fast path passed its probe
    assert overlap(truth[:1], truth[-1:])[0] < 0.1  # so that standing still cannot pass
    assert overlap(boxes, truth).min() > 0.65


def test_shipped_weights_are_small_and_fair():
    files = sorted(SHIPPED.glob("*.safetensors"))
    assert sum(file.stat().st_size for file in files) <= 45e6
    for family in ("tsdtrack", "siam"):
        cards = [asdict(read_card(file)) for file in files if file.name.startswith(family)]
        assert len({str([card[key] for key in ("recipe", "data", "pairs_seen")]) for card in cards}) == 1
        assert cards[0]["pairs_seen"] == cards[0]["recipe"]["pairs"] + sum(
            run["pairs"] for run in cards[0]["earlier_runs"]
        )


def test_the_fast_path_stays_near_float32():
    trackers = [build("tsdtrack", precision=each) for each in ("auto", "float32")]
    (fast, sure, truth), (plain, plainly_sure, _) = (follow(tracker, "scale", 8) for tracker in trackers)
    assert not np.array_equal(fast, plain)
    assert overlap(plain, truth).min() > 0.7
    assert overlap(fast, plain).mean() > 0.95
    assert overlap(fast, plain).min() > 0.9
    np.testing.assert_allclose(sure, plainly_sure, atol=0.1)


def test_confidence_drops_under_occlusion():
    _, confidences, truth = follow(build("tsdtrack"), "occlusion", 43)
    hidden, clear = truth[:, 0] > 205, truth[:, 0] + truth[:, 2] < 205
    assert min(hidden.sum(), clear.sum()) >= 3
    assert confidences[hidden].max() < 0.6 < confidences[clear].min()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tsdtrack", "siamcar-msam-agfm-lite"])
def test_batch_companions_change_no_box(name, clips):
    harness.run(name, "folder", "clips", workers=1, results="together")
    harness.run(name, "folder", "clips", sequences="b", results="alone")
    together, alone = (box_files(f"{results}/folder/{name}") for results in ("together", "alone"))
    assert sorted(together) == ["a.txt", "b.txt", "c.txt"]
    assert alone == {"b.txt": together["b.txt"]}
    assert len(set(alone["b.txt"].splitlines())) == 9


def test_weights_of_another_network_are_refused(cli):
    options = ("run", "--tracker=tsdtrack", "--set")
    assert "another network" in cli(*options, f"weights={SHIPPED}/tsdtrack-basic.safetensors", code=2).err
    assert "harness train --tracker tsdtrack --set backbone=resnet18" in cli(*options, "backbone=resnet18", code=2).err


@pytest.mark.parametrize("name", opencv.NOTES)
def test_opencv_trackers(name):
    (clip,) = Registry().dataset("demo").matching(["plain"]).sequences
    tracker = build(name)
    tracker.init(clip.frames.at(0), tuple(clip.boxes[0]))
    boxes = np.array([tracker.update(clip.frames.at(index)) for index in range(1, 6)], float)
    assert overlap(boxes, clip.boxes[1:6]).min() > 0.5
    tracker.init(clip.frames.at(0), (-3.5, 318, 2, 30))
    assert len(tracker.update(clip.frames.at(1))) == 4


def test_another_opencv_build_gets_the_repair(cli, monkeypatch):
    monkeypatch.delattr(cv2, "TrackerCSRT_create")
    assert "opencv-contrib-python-headless" in cli("run", "--tracker=csrt", code=2).err


@pytest.mark.slow
def test_tsdtrack_on_real_video(validation):
    table = harness.run("tsdtrack", "otb100", validation / "OTB100", sequences=["C*ing", "Dog", "Dr*", "Foot*"])
    (success,) = table.query("metric == 'success' and subset == 'all'").itertuples()
    assert success.value > 0.55
    assert "tuned on all" in success.note


def test_shipped_weights_name_the_benchmark_footage_that_they_saw():
    for file in SHIPPED.glob("*.safetensors"):
        assert {"dtb70/Gull1", "uavdt/S0310"} <= set(read_card(file).trained_on)
