import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pandas as pd
import pytest
import torch
from safetensors.torch import load_file

from harness_trackers.catalogue import BASIC, FULL, VARIANTS
from harness_trackers.siamese import precision
from harness_trackers.siamese.loading import load_network
from harness_trackers.siamese.network import build_network
from harness_trackers.siamese.weights import read_card
from harness_trackers.training.adapting import split_stages
from harness_trackers.training.batches import Batches
from harness_trackers.training.learner import Learner
from harness_trackers.training.optimising import ScheduledOptimiser
from harness_trackers.training.recipes import ADAPT, PAPER, SMALL_DATA
from harness_trackers.training.scenes import Scenes
from harness_trackers.training.sources import read_source
from harness_trackers.training.trainer import Job, Trainer
from support import write, write_clips, write_got10k

MOBILENET = "mobilenetv2_100.ra_in1k"
FORMAT_1 = Path(__file__).parent / "format-1"
SMALL = ("--data=got10k:got", "--set=batch=8", "--set=channels=8", "--set=tower_width=4")
TINY = ("--tracker=tsdtrack-shufflenetv2", *SMALL)


@pytest.fixture
def videos():
    write_got10k("got/train", {"a": 5, "b": 7})
    return read_source("got10k:got")


def test_the_papers_recipe():
    learner = Learner(replace(FULL, backbone="resnet18.a1_in1k"), PAPER, torch.device("cpu"), None)
    trained = {name for name, each in learner.network.named_parameters() if each.requires_grad}
    assert "backbone.body.layer1.0.conv1.weight" in trained
    assert not {name for name in trained if name.startswith("backbone") and (".bn" in name or "body.conv1" in name)}
    assert set(learner.optimiser.rates) == {1e-5, 1e-4}
    assert isinstance(learner.optimiser.inner, torch.optim.AdamW)
    assert [PAPER.rate_factor(round(PAPER.steps * share)) for share in (0, 0.5, 0.75, 1)] == pytest.approx(
        [1, 1, 0.5, 0], abs=1e-4
    )


@pytest.mark.parametrize(("backbone", "recipe"), [("shufflenetv2", SMALL_DATA), (MOBILENET, ADAPT)])
def test_resuming_is_exact(videos, backbone, recipe):
    design = replace(FULL, backbone=backbone, channels=16, tower_width=8)
    job = Job({"tiny": design}, [videos], replace(recipe, pairs=40, batch=8), Path("whole"), save_every=2)
    list(Trainer(job).run())
    job = replace(job, out=Path("killed"))
    list(islice(Trainer(job).run(), 3))
    assert len(list(Trainer(job).run())) == 3
    whole, resumed = (load_file(f"{folder}/resume.safetensors") for folder in ("whole", "killed"))
    torch.testing.assert_close(resumed, whole, atol=0, rtol=0)
    assert Path("killed/log.csv").read_text() == Path("whole/log.csv").read_text()


@pytest.mark.slow
def test_the_command_trains_validates_and_records(cli, videos):
    write_clips("held-out", {"clip": 4})
    assert (
        cli("train", *TINY, "--set=pairs=16", "--validate=folder:held-out").out.strip()
        == "checkpoints/tsdtrack-shufflenetv2.safetensors"
    )
    card = read_card(Path("checkpoints/tsdtrack-shufflenetv2.safetensors"))
    assert (card.pairs_seen, card.data, card.backbone) == (16, {"got10k:got": 2}, "scratch")
    assert card.tuned_on == ["folder/clip"]
    assert {"iou_loss", "folder_success"} < set(pd.read_csv("checkpoints/log.csv")["metric"])
    assert "Choose another --out" in cli("train", *TINY, "--set=pairs=32", code=2).err
    assert "other --rare" in cli("train", *TINY, "--set=pairs=16", "--rare=*", code=2).err
    assert "also in the training data" in cli("train", *TINY, "--validate=folder:got/train", code=2).err


def test_a_run_and_weights_in_format_1_go_on(cli, videos):
    """The files are from version 0.1.0, stopped after two steps of the same command."""
    shutil.copytree(FORMAT_1, "checkpoints")
    file, stored = Path("checkpoints/tsdtrack-mobilenetv2.safetensors"), load_file(FORMAT_1 / "resume.safetensors")
    assert read_card(file).format == 1
    network, _ = load_network(VARIANTS["tsdtrack-mobilenetv2"].model(file))
    torch.testing.assert_close(network.embedding_norm.bias, stored["tsdtrack-mobilenetv2/network/embedding_norm.bias"])
    assert "Resuming from step 2 of 3" in cli("train", "--tracker=tsdtrack-mobilenetv2", *SMALL, "--set=pairs=24").err
    assert read_card(file).pairs_seen == 24
    after, key = load_file("checkpoints/resume.safetensors"), "tsdtrack-mobilenetv2/network/response_norm"
    assert after.keys() == stored.keys()
    assert after[f"{key}.num_batches_tracked"] == stored[f"{key}.num_batches_tracked"] + 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--tracker=siamcar", "--tracker=siamfc"], "different crops (blind_border)"),
        (["--tracker=tsdtrack", "--set=pairs=8", "--set=pairs=16"], "--set pairs has two values"),
        (["--tracker=tsdtrack", "--set=backbone_rank=4"], "a delta_rate"),
        (["--tracker=tsdtrack", "--set=squaring=2"], "between 0 and 1"),
        (["--tracker=tsdtrack", "--contains=Dog"], "DATASET/SEQUENCE"),
        (["--tracker=tsdtrack", "--start-from=checkpoints"], "would overwrite"),
        (["--tracker=tsdtrack", "--start-from=elsewhere"], "do not exist"),
    ],
)
def test_what_cannot_be_trained_is_refused(cli, videos, options, message):
    assert message in cli("train", "--data=got10k:got", *options, code=2).err


@pytest.mark.parametrize("name", ["resnet18", MOBILENET])
def test_a_backbone_in_stages_gives_the_same_maps(name):
    backbone = build_network(replace(FULL, backbone=name)).backbone.eval()
    image = torch.randn(1, 3, 80, 80)
    for stage, expected in zip(split_stages(backbone.body), backbone.body(image), strict=True):
        (image,) = stage(image)
        torch.testing.assert_close(image, expected, atol=0, rtol=0)


def test_adapted_weights_hold_the_backbone_that_was_trained(videos):
    small = {"backbone": "resnet18.a1_in1k", "channels": 8, "tower_width": 4}
    designs = {"tsdtrack": replace(FULL, **small), "tsdtrack-basic": replace(BASIC, **small)}
    recipe = replace(ADAPT, pairs=16, batch=8, backbone_rank=4, delta_rate=0.1)
    trainer = Trainer(Job(designs, [videos], recipe, Path("out")))
    list(trainer.run())
    (adapted,), original = trainer.adapted.values(), trainer.learners["tsdtrack"].network.backbone
    fine, unadapted, _ = original(trainer.typical_crops)
    (trained,) = adapted.middle(fine)
    assert (trained - unadapted).norm() > 0.05 * unadapted.norm()
    for name in designs:
        network, _ = load_network(VARIANTS[name].model(Path(f"out/{name}.safetensors")))
        assert (network.backbone(trainer.typical_crops)[1] - trained).norm() < 0.002 * trained.norm()
    assert Path("out/tsdtrack.safetensors").stat().st_size < 300_000


@pytest.mark.slow
def test_starting_from_weights_keeps_them_and_their_history(cli, videos):
    options = ("--tracker=tsdtrack-mobilenetv2", *SMALL, "--set=pairs=16")
    cli("train", *options, "--recipe=adapt", "--out=first", "--contains=otb100/Dog")
    still = ("--set=learning_rate=0", "--set=delta_rate=1e-12", "--set=seed=5")
    cli("train", *options, "--recipe=adapt", "--out=second", "--start-from=first", *still)
    files = [Path(f"{folder}/tsdtrack-mobilenetv2.safetensors") for folder in ("first", "second")]
    learned = [{key: each for key, each in load_file(file).items() if "running" not in key} for file in files]
    learned = [{key: each for key, each in tensors.items() if "num_batches" not in key} for tensors in learned]
    assert any(key.startswith("deltas.") for key in learned[0])
    torch.testing.assert_close(*learned)
    facts = VARIANTS["tsdtrack-mobilenetv2"].model(files[1]).facts()
    assert facts.trained_on == ["otb100/Dog"]
    assert [facts.details[key] for key in ("pairs seen", "recipe", "seed")] == [32, "adapt, then adapt", "1, then 5"]
    assert "--set backbone_rank=32" in cli("train", *options, "--start-from=first", "--set=backbone_rank=0", code=2).err
    cli("train", *options, "--start-from=first")
    card = read_card(Path("checkpoints/tsdtrack-mobilenetv2.safetensors"))
    assert (card.recipe["name"], card.backbone, card.architecture["squaring"]) == ("small-data", "adapted", 1)


RECORDING_RANK = """
    import torch
    from copy import deepcopy
    from harness.cli import main
    from harness_trackers.training.trainer import Trainer

    step, seen = Trainer._step, []

    def recording_step(trainer, batch):
        def parameters():
            return {name: deepcopy(each.optimiser.parameters) for name, each in trainer.trainable.items()}

        before, terms = parameters(), step(trainer, batch)
        seen.append((batch.boxes, before, parameters()))
        torch.save(seen, f"rank-{trainer.rank}.pt")
        return terms

    Trainer._step = recording_step
    main()
"""


@pytest.mark.slow
def test_two_processes_share_the_pairs_and_learn_one_network(videos):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    options = ["--tracker=tsdtrack-mobilenetv2", *SMALL, "--recipe=adapt", "--set=pairs=16"]
    command = [*launcher, "--master-port=29653", write("rank.py", RECORDING_RANK), "train", *options]
    subprocess.run(command, check=True, capture_output=True)
    card = read_card(Path("checkpoints/tsdtrack-mobilenetv2.safetensors"))
    assert (card.pairs_seen, card.hardware[:4]) == (16, "2 x ")
    recipe = replace(ADAPT, pairs=16, batch=8)
    whole = Batches(Scenes([videos], replace(FULL, squaring=1), recipe.augmentation, recipe.seed), recipe)
    steps = list(zip(torch.load("rank-0.pt"), torch.load("rank-1.pt"), strict=True))
    assert len(steps) == 2
    for number, ((boxes, before, after), (other_boxes, _, other_after)) in enumerate(steps):
        torch.testing.assert_close(torch.cat([boxes, other_boxes]), whole[number].boxes)
        torch.testing.assert_close(after, other_after, atol=0, rtol=0)
        assert len(after) == 2  # the network, and its backbone's deltas
        assert not any(torch.equal(before[name][0], after[name][0]) for name in after)


@pytest.mark.parametrize("has_bfloat16", [False, True])
def test_muon_multiplies_in_bfloat16_only_where_the_cpu_has_it(monkeypatch, has_bfloat16):
    monkeypatch.setattr(precision, "_cpu_has", lambda _: has_bfloat16)
    weight = torch.zeros(8, 16, requires_grad=True)
    weight.grad = torch.randn(8, 16, generator=torch.Generator().manual_seed(0))
    with torch.profiler.profile(record_shapes=True) as profile:
        ScheduledOptimiser([(weight, 0.1)], SMALL_DATA).step(0)
    products = {event.input_dtypes[0] for event in profile.events() if event.name == "aten::addmm"}
    assert products == {"c10::BFloat16" if has_bfloat16 else "float"}
