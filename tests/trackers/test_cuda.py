"""The built-in networks on a real CUDA GPU, against the plain network on the CPU. Without one, these skip."""

import csv

import numpy as np
import pytest
import torch

import harness
from harness.contracts.registry import Registry
from harness.geometry.boxes import overlap
from harness.running import DEVICE_VARIABLE
from harness.running.resolving import resolve
from harness_trackers.catalogue import VARIANTS
from harness_trackers.siamese.precision import FrozenBackbone
from support import box_files, write_got10k

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
SHIPPED_NAMES = [name for name in VARIANTS if name.startswith("tsdtrack") or name.endswith("-lite")]


@pytest.fixture
def follow(monkeypatch):
    def call(name, device, precision, count=10):
        monkeypatch.setenv(DEVICE_VARIABLE, device)
        tracker = resolve(Registry(), [name], [("precision", precision)])[0].build()
        assert tracker.device.type == device
        (clip,) = Registry().dataset("demo").matching(["plain"]).sequences
        tracker.init(clip.frames.at(0), tuple(clip.boxes[0]))
        return tracker, np.array([tracker.update(clip.frames.at(index)).box for index in range(1, count)])

    return call


@pytest.mark.parametrize("name", SHIPPED_NAMES)
def test_a_network_gives_the_boxes_that_it_gives_on_the_cpu(name, follow):
    _, expected = follow(name, "cpu", "float32")
    tracker, boxes = follow(name, "cuda", "auto")
    assert isinstance(tracker.runtime.backbone, FrozenBackbone)  # the fast path passed its probe
    assert overlap(boxes, expected).mean() > 0.95


@pytest.mark.parametrize("name", ["sam2", "sam2-crop"])
def test_sam2_gives_the_boxes_that_it_gives_on_the_cpu(name, follow):
    _, expected = follow(name, "cpu", "float32", 4)
    _, boxes = follow(name, "cuda", "auto", 4)
    assert overlap(boxes, expected).mean() > 0.95


@pytest.mark.parametrize("name", ["tsdtrack", "siamcar-msam-agfm-lite"])
def test_batch_companions_change_no_box(name, clips):
    harness.run(name, "folder", "clips", device="cuda", results="together")
    harness.run(name, "folder", "clips", sequences="b", device="cuda", results="alone")
    together, alone = (box_files(f"{results}/folder/{name}") for results in ("together", "alone"))
    assert alone == {"b.txt": together["b.txt"]}
    assert len(set(alone["b.txt"].splitlines())) == 9


def test_training_lowers_the_loss_and_its_weights_run_on_the_cpu(cli, clips, tmp_path):
    write_got10k(tmp_path / "data/train", {"a": 6, "b": 9})
    network = "--tracker=tsdtrack-mobilenetv2"
    cli("train", network, "--recipe=adapt", "--data=got10k:data", "--set=pairs=960", "--set=batch=16", "--device=cuda")
    with (tmp_path / "checkpoints/log.csv").open() as log:
        losses = [float(row["value"]) for row in csv.DictReader(log) if row["metric"] == "iou_loss"]
    assert losses[-1] < 0.8 * losses[0]
    cli("run", network, *clips, "--set=weights=checkpoints/tsdtrack-mobilenetv2.safetensors", "--device=cpu")
