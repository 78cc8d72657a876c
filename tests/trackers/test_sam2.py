"""`sam2` and `sam2-crop`'s network against transformers' own predictor, and both as the command line runs them."""

import gc
import json
import shutil
from importlib.metadata import PackageNotFoundError
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from safetensors.torch import load_file, save_file
from small_sam2 import BOX, SIDE, reference, video, write_model

from harness import InputError
from harness.geometry import overlap
from harness_trackers.sam2 import checkpoints
from harness_trackers.sam2.masks import CERTAIN
from harness_trackers.sam2.network import CropNetwork
from harness_trackers.sam2.trackers import Sam2CropTracker, Sam2Tracker

CORNERS = [[[BOX[0], BOX[1], BOX[0] + BOX[2], BOX[1] + BOX[3]]]]
SMALL = {"sam2": Sam2Tracker, "sam2-crop": lambda model: Sam2CropTracker(model, size=SIDE)}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return str(write_model(tmp_path_factory.mktemp("sam2")))


@pytest.fixture(autouse=True)
def on_the_cpu(monkeypatch):
    monkeypatch.setenv("HARNESS_DEVICE", "cpu")


def follow(tracker, frames, **prompt):
    tracker.init(frames[0], BOX, **prompt)
    return [tracker.update(frame) for frame in frames[1:]]


@pytest.mark.parametrize("from_mask", [False, True])
def test_sam2_gives_the_masks_of_the_video_predictor(small, from_mask):
    frames = video(22)  # longer than its memory
    mask = (frames[0, ..., 0] == 220).astype(np.uint8) if from_mask else None
    _, outputs, masks = reference(small, frames, **{"input_masks": mask} if from_mask else {"input_boxes": CORNERS})
    assert 0.02 < masks[1:].mean() < 0.98
    answers = follow(Sam2Tracker(small), frames, mask=mask)
    np.testing.assert_array_equal([each.mask for each in answers], masks[1:])
    assert [each.confidence for each in answers] == [float(each.object_score_logits.sigmoid()) for each in outputs[1:]]
    rows, columns = np.nonzero(masks[-1])
    assert answers[-1].box == (columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1)


def test_the_crop_network_computes_what_the_video_predictor_does(small):
    frames = np.ascontiguousarray(np.pad(video(17), ((0, 0), (0, 32), (0, 0), (0, 0)))[:, :, :SIDE])
    _, outputs, _ = reference(small, frames, input_boxes=CORNERS)
    network, memories = CropNetwork(Path(small), SIDE, "float32"), []
    for frame, output in zip(frames, outputs, strict=True):
        features = network.encode(frame)
        if memories:
            candidates = network.segment(features, memories[0], memories[:0:-1])
            best = candidates.qualities.argmax()
        else:
            candidates, best = network.segment_box(features, np.array(BOX)), 0
        expected = F.interpolate(output.pred_masks, SIDE, mode="bilinear")[0, 0].numpy()
        # The predictor rounds its memories to bfloat16.
        np.testing.assert_allclose(candidates.logits[best], expected, atol=2e-3 * abs(expected).max())
        logits = expected if memories else np.sign(expected) * CERTAIN
        memories.append(network.remember(features, logits, candidates.tokens[best]))


def tensor_bytes():
    gc.collect()
    return sum(each.nbytes for each in gc.get_objects() if type(each) is torch.Tensor)


@pytest.mark.parametrize("name", SMALL)
def test_memory_stays_flat(small, name):
    tracker, frames = SMALL[name](small), video(1).repeat(60, 0)
    follow(tracker, frames[:1])
    fresh = tensor_bytes()
    follow(tracker, frames)
    full = tensor_bytes()
    for frame in frames[:18]:
        tracker.update(frame)
    assert fresh < full
    assert tensor_bytes() <= full


@pytest.mark.parametrize("name", SMALL)
def test_an_earlier_sequence_leaves_no_trace(small, name):
    tracker, frames = SMALL[name](small), video(4)
    first, _, again = (list(map(vars, follow(tracker, each))) for each in (frames, 255 - frames, frames))
    np.testing.assert_equal(again, first)


@pytest.mark.parametrize("name", SMALL)
@pytest.mark.parametrize(
    "box", [(5, 5, 0.2, 0.2), (-30, -30, 40, 35), (0, 0, 160, 96), (300, 10, 9, 9), (0, 9, 160, 1)]
)
def test_odd_first_boxes(small, name, box):
    tracker, frames = SMALL[name](small), video(3)
    tracker.init(frames[0], box)
    for answer in map(tracker.update, frames[1:]):
        assert np.isfinite(answer.box).all() and min(answer.box[2:]) > 0
        assert 0 <= answer.confidence <= 1 and answer.mask.shape == frames.shape[1:3]


@pytest.mark.slow
def test_a_run_stores_masks_and_says_what_was_tuned(cli, clips, small):
    cli("run", "--tracker=sam2*", *clips, f"--set=model={small}", f"--set=size={SIDE}", "--workers=1")
    crop, whole = sorted(Path("results/folder").glob("sam2*"))
    tuned = [json.loads((each / "run.json").read_text()).get("tuned_on", []) for each in (crop, whole)]
    assert len(tuned[0]) == 33 and "otb100/Jogging-2" in tuned[0] and not tuned[1]
    for folder in (crop, whole):
        assert len(list(folder.glob("masks/*"))) == 3


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("size=200", "multiple of 32"),
        ("context=-2", "above 1"),
        ("precision=int8", "float32"),
        ("model=huge", "tiny, small, base-plus, large"),
        ("model=./nowhere", "is not a folder"),
        ("model=clips", "config.json is missing"),
    ],
)
def test_bad_settings(cli, clips, setting, message):
    assert message in " ".join(cli("run", "--tracker=sam2-crop", *clips, "--set", setting, code=2).err.split())


def test_without_transformers(cli, clips, monkeypatch):
    def missing(name):
        raise PackageNotFoundError(name)

    for version in (missing, lambda _: "4.57.1"):
        monkeypatch.setattr(checkpoints, "version", version)
        assert "--upgrade transformers" in cli("run", "--tracker=sam2", *clips, code=2).err
    assert "sam2-crop" in cli("list", "trackers").out


def test_without_the_hub(cli, monkeypatch):
    asked = []

    def refuse(repository, *_, **__):
        asked.append(repository)
        raise OSError("403 Forbidden")

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    assert "sam2-crop" in cli("list", "trackers").out and not asked
    with pytest.raises(InputError, match=r"403.*facebook/sam2.1-hiera-large.*--set model=FOLDER"):
        Sam2Tracker("large")


def test_damaged_models_are_refused(small):
    folder = Path(shutil.copytree(small, "copy"))
    weights = load_file(Path(small, "model.safetensors"))
    save_file({key: value for key, value in weights.items() if "memory" not in key}, folder / "model.safetensors")
    with pytest.raises(InputError, match="lacks"):
        Sam2Tracker("copy")
    (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="cannot be loaded"):
        Sam2Tracker("copy")
    (folder / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(InputError, match="not a SAM 2 video model"):
        Sam2Tracker("copy")


@pytest.mark.slow
def test_the_published_weights_follow_a_block_and_notice_when_it_goes():
    try:
        tracker = Sam2CropTracker()
    except InputError as error:
        pytest.skip(str(error))
    frames = video(8)
    frames[-1] = frames[0, :, 100:].repeat(3, 1)[:, :160]
    *seen, gone = follow(tracker, frames)
    for number, answer in enumerate(seen, 1):
        assert overlap(answer.box, np.add(BOX, (2 * number, 0, 0, 0))) > 0.8
        assert (answer.mask != (frames[number, ..., 0] == 220)).sum() < 0.2 * BOX[2] * BOX[3]
    assert gone.confidence < 0.3 < min(each.confidence for each in seen)
