"""Every network, from training through its weights file to tracking."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from torch import nn

from harness.contracts.registry import Registry
from harness.geometry.boxes import from_corners, overlap
from harness.running.resolving import resolve
from harness_trackers.baselines.architecture import FULL_SIZE
from harness_trackers.catalogue import VARIANTS
from harness_trackers.training.recipes import SMALL_DATA, Augmentation
from harness_trackers.training.tracks import Source, Track
from harness_trackers.training.trainer import Job, Trainer

SEED = 0
RATES = {"siamrpn": 3e-4, "siamcar": 1e-4}
"""At the others' learning rate, these two do not settle in so few steps."""
SMALL_SEARCH = dict.fromkeys(["siamrpn", "siamcar-agfm", "siamcar-msam", "siamcar-msam-agfm"], 191)
"""These take their labels and decoding from `siamrpn++` or `siamcar`, which are tried on their usual crops."""


def trainer_of_two_pairs(name, frame, box, monkeypatch):
    """The trainer, and the one batch that it sees at every step."""
    cv2.imwrite("frame.png", frame[..., ::-1])
    source = Source("one", [Track([Path("frame.png")], box[None], np.zeros(1, int))])
    design = VARIANTS[name].design
    design = replace(design, search_size=SMALL_SEARCH.get(name, design.search_size))
    recipe = replace(
        SMALL_DATA,
        pairs=60 if design.backbone == "pysot-resnet50" else 100 if name == "siamfc" else 160,
        batch=2,
        augmentation=Augmentation(scale=0, flip=0, grey=0, margin=70),
        quick_share=0,
        learning_rate=RATES.get(name.partition("-")[0], 1e-3),
        warm_up=0.1,
        optimiser="adamw",
        seed=SEED,
    )
    trainer = Trainer(Job({name: design}, [source], recipe, Path("out")))
    batch, features = trainer.batches[0], {}
    monkeypatch.setattr(trainer.batches, "from_step", lambda *_: [batch] * recipe.steps)
    compute = trainer._features  # the pairs never change, so neither do a frozen backbone's maps
    monkeypatch.setattr(
        trainer,
        "_features",
        lambda learner, pixels: features.get(id(pixels)) or features.setdefault(id(pixels), compute(learner, pixels)),
    )
    return trainer, batch


def train_as_it_will_track(trainer, name):
    """The loss at each step.

    Tracking uses BatchNorm's stored statistics, which a short run on two pairs would leave far from those that it
    trained with. So each layer stores its latest. One that sees templates and search crops in turn has two sets, but
    room for one: it is frozen at their mean after the first step, while there is no progress to undo.
    """
    modules = trainer.learners[name].network.modules()
    norms = [module for module in modules if isinstance(module, nn.BatchNorm2d) and module.training]
    for norm in norms:
        norm.momentum = None
    steps = trainer.run()
    first = next(steps)
    for norm in norms:
        norm.momentum = 1.0
        norm.train(norm.num_batches_tracked.item() == 1)
    return [losses[name] for losses in (first, *steps)]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tsdtrack", *FULL_SIZE])
def test_overfits_a_few_pairs_then_saves_reloads_and_tracks(name, monkeypatch):
    clip = Registry().dataset("demo").sequences[0]
    frame, box = clip.frames.at(40), clip.boxes[40]
    trainer, batch = trainer_of_two_pairs(name, frame, box, monkeypatch)
    history = train_as_it_will_track(trainer, name)
    assert history[-1] < 0.5 * history[0]

    # The network alone chooses. Anchors that are neither positive nor negative have untrained boxes and, as in pysot,
    # score nearly as high as the positives: a penalty would pick whichever happened to have the right size.
    settings = [("weights", f"out/{name}.safetensors"), ("window", 0), ("penalty", 0)]
    if trainer.learners[name].backbone_mode == "scratch":  # unlike a frozen one, it never ran in 8 bits while training
        settings.append(("precision", "half"))
    tracker = resolve(Registry(), [name], settings)[0].build()
    tracker.init(frame, tuple(box))
    target, middle = tracker.state, tracker.design.search_size / 2
    for template, search, corners in zip(
        *(each.numpy() for each in (batch.templates, batch.search, batch.boxes)), strict=True
    ):
        # The next frame is a crop that it trained on, seen from its centre and at its scale.
        truth = from_corners(corners[None].astype(float) + middle)
        (kernel,) = tracker.runtime.embed([template], alone=True)
        target.centre, target.size, target.stretch, target.kernel = np.full(2, middle), truth[0, 2:], 1, kernel
        found = tracker.update(search).box
        assert overlap(np.array([found]), truth)[0] > 0.6
        if len(tracker.scales) == 1:  # the box above owes most of its size to the last one, so check the regression too
            scores, _, proposed = tracker.runtime.propose([kernel], [search[None]], alone=True)
            assert overlap(from_corners(proposed[scores > 0.5] + middle), truth).max() > 0.8
