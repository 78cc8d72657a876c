"""Turns the options of `harness train` into a job, and runs it, alone or under torchrun."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, fields, replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import torch

import harness
from harness import InputError
from harness.errors import unknown
from harness.logs import log
from harness.machine import usable_cores
from harness.progress import Bar
from harness.registry import Registry
from harness.running.setups import parse_settings, parse_value

from ..catalogue import VARIANTS
from ..siamese.architectures import Architecture
from .recipes import PAPER, PAPER_LOSS_WEIGHTS, RECIPES, Recipe
from .sources import read_source, split_pair
from .trainer import Job, Trainer

Value = TypeVar("Value", bound=Architecture | Recipe)


def _changed(value: Value, settings: dict[str, Any]) -> Value:
    own = {key: (text, getattr(value, key)) for key, text in settings.items() if key in _keys(value)}
    return replace(value, **{key: parse_value(str(text), now, key) for key, (text, now) in own.items()})


def _keys(value: Architecture | Recipe) -> set[str]:
    return {each.name for each in fields(value) if isinstance(getattr(value, each.name), str | int | float)} - {"name"}


@dataclass(frozen=True)
class Request:
    trackers: list[str]
    data: list[str]
    recipe: str
    settings: list[str]
    out: Path
    validate: list[str]
    validate_every: int
    save_every: int
    rare: list[str]
    workers: int | None
    device: str

    def carry_out(self) -> list[Path]:
        """The weight files; none from torchrun's other processes."""
        with self._on_device() as device, ExitStack() as stack:
            trainer = Trainer(job := self._job(device))
            if trainer.progress.step and trainer.rank == 0:
                log.info("Resuming from step %d of %d.", trainer.progress.step, job.recipe.steps)
            bar = Bar("training", "steps", job.recipe.steps, trainer.progress.step)
            if trainer.rank == 0:
                stack.enter_context(bar)
            for losses in trainer.run():
                if trainer.rank == 0:
                    bar.advance(1, f"loss {sum(losses.values()) / len(losses):.3f}")
            return [self.out / f"{name}.safetensors" for name in job.designs if trainer.rank == 0]

    @contextmanager
    def _on_device(self) -> Iterator[torch.device]:
        if self.device.partition(":")[0] not in ("auto", "cpu", "cuda") or "," in self.device:
            raise InputError(f"--device {self.device}: use auto, cpu, cuda or cuda:N. For several GPUs, use torchrun.")
        if self.device.startswith("cuda") and not torch.cuda.is_available():
            raise InputError(f"--device {self.device}: there is no CUDA GPU here.")
        device = torch.device("cpu")
        if self.device != "cpu" and torch.cuda.is_available():
            device = torch.device("cuda", int(os.environ.get("LOCAL_RANK") or self.device.partition(":")[2] or 0))
            torch.cuda.set_device(device)
        if "RANK" not in os.environ:
            yield device
            return
        # The other processes wait while the first validates.
        torch.distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=timedelta(hours=6))
        try:
            yield device
        finally:
            torch.distributed.destroy_process_group()

    def _job(self, device: torch.device) -> Job:
        if self.recipe not in RECIPES:
            raise unknown("recipe", self.recipe, RECIPES)
        if strangers := [name for name in self.trackers if name not in VARIANTS]:
            raise unknown("trainable tracker", strangers[0], VARIANTS)
        settings, recipe = dict(parse_settings(self.settings)), RECIPES[self.recipe]
        designs = {VARIANTS[name].name: VARIANTS[name].design for name in self.trackers}
        known = {"backbone_dir"}.union(_keys(recipe), *map(_keys, designs.values()))
        if extra := settings.keys() - known:
            raise unknown("setting", min(extra), known)
        backbone_dir = Path(settings["backbone_dir"]).expanduser() if "backbone_dir" in settings else None
        defaults = PAPER_LOSS_WEIGHTS if recipe is PAPER else {}
        checks = [split_pair(text, "--validate") for text in self.validate]
        held_out = [(name, root, Registry().dataset(name, root).sequences) for name, root in checks]
        sources = [read_source(text, self.rare) for text in self.data]
        folders = {track.images[0].parent for source in sources for track in source.tracks}
        for name, root, sequences in held_out:
            if {getattr(each.frames, "folder", None) for each in sequences} & {each.resolve() for each in folders}:
                raise InputError(f"--validate {name}:{root} holds footage that is also in the training data.")
        spare_cores = usable_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1)) - 1
        return Job(
            designs={name: _changed(design, defaults | settings) for name, design in designs.items()},
            sources=sources,
            recipe=_changed(recipe, settings),
            out=self.out,
            device=device,
            workers=self.workers if self.workers is not None else min(spare_cores, 16) * (device.type == "cuda"),
            backbone_dir=backbone_dir,
            save_every=self.save_every,
            validate_every=self.validate_every,
            validate=partial(_validate, checks, backbone_dir) if checks else None,
            tuned_on=[f"{name}/{each.name}" for name, _, sequences in held_out for each in sequences],
        )


def _validate(checks: list[tuple[str, Path]], backbone_dir: Path | None, name: str, file: Path) -> dict[str, float]:
    scores: dict[str, float] = {}
    for dataset, root in checks:
        with tempfile.TemporaryDirectory() as scratch:
            table = harness.run(
                name, dataset, root, set={"weights": file, "backbone_dir": backbone_dir}, results=scratch
            )
        overall = table[(table["subset"] == "all") & (table["metric"] != "fps")]
        scores |= {
            f"{dataset}_{metric}": value for metric, value in zip(overall["metric"], overall["value"], strict=True)
        }
    log.info("%s: %s", name, ", ".join(f"{key} {value:.3f}" for key, value in scores.items()))
    return scores
