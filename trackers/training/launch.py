"""Turns the options of `harness train` into a job, and runs it, alone or under torchrun."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, fields, replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

import torch

import harness
from harness import InputError, Registry, log, unknown
from harness.running import Bar, parse_settings, parse_value, usable_cores

from ..siamese.architectures import Architecture
from ..siamese.devices import torch_device
from ..siamese.models import Model, Variant
from ..siamese.specs import variant_of
from ..siamese.weights import BackboneMode
from ..tsdtrack.architecture import HeadArchitecture
from .recipes import NETWORK_SETTINGS, RECIPES, Recipe
from .sources import read_sources, split_pair
from .tracks import Source
from .trainer import Job, Trainer


def _changed[Value: Architecture | Recipe](value: Value, settings: dict[str, Any]) -> Value:
    own = {key: (text, getattr(value, key)) for key, text in settings.items() if key in _keys(value)}
    return replace(value, **{key: parse_value(str(text), now, key) for key, (text, now) in own.items()})


def _keys(value: Architecture | Recipe) -> set[str]:
    return {each.name for each in fields(value) if isinstance(getattr(value, each.name), str | int | float)} - {"name"}


def _going_on_adapting(recipe: Recipe, starts: Iterable[Model]) -> Recipe:
    """A recipe that would freeze the backbone goes on with the deltas of the weights that it starts from."""
    adapted = [start.card.recipe for start in starts if start.card and start.card.backbone == BackboneMode.ADAPTED]
    if not adapted or recipe.backbone_rate or recipe.backbone_rank:
        return recipe
    rank, rate = adapted[0]["backbone_rank"], recipe.delta_rate or adapted[0]["delta_rate"]
    return replace(recipe, backbone_rank=rank, delta_rate=rate)


def _suited(design: Architecture, recipe: Recipe) -> Architecture:
    return _changed(design, NETWORK_SETTINGS.get(recipe.name, {})) if isinstance(design, HeadArchitecture) else design


@dataclass(frozen=True, kw_only=True)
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
    start_from: Path | None
    contains: list[str]
    plugins: list[Path]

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
        device = torch_device(self.device, int(os.environ["LOCAL_RANK"]) if "LOCAL_RANK" in os.environ else None)
        if device.type == "cuda":
            torch.cuda.set_device(device)
        if "RANK" not in os.environ:
            yield device
            return
        if device.type == "mps":
            raise InputError("--device mps has one GPU: train without torchrun.")
        backend = "nccl" if device.type == "cuda" and torch.distributed.is_nccl_available() else "gloo"
        # The other processes wait while the first validates.
        torch.distributed.init_process_group(backend, timeout=timedelta(hours=6))
        try:
            yield device
        finally:
            torch.distributed.destroy_process_group()

    def _job(self, device: torch.device) -> Job:
        if self.recipe not in RECIPES:
            raise unknown("recipe", self.recipe, RECIPES)
        registry = Registry(self.plugins)
        registry.warn_of_broken()
        recipe, variants = RECIPES[self.recipe], _variants(registry, self.trackers)
        settings = _one_value_each(self.settings)
        starts = {name: self._start(self.start_from, variant) for name, variant in variants.items() if self.start_from}
        designs = {name: starts.get(name, variant).design for name, variant in variants.items()}
        known = {"backbone_dir"}.union(_keys(recipe), *map(_keys, designs.values()))
        if extra := settings.keys() - known:
            raise unknown("setting", min(extra), known)
        backbone_dir = Path(settings["backbone_dir"]).expanduser() if "backbone_dir" in settings else None
        recipe = _changed(recipe, settings)
        if "backbone_rank" not in settings:
            recipe = _going_on_adapting(recipe, starts.values())
        if recipe.backbone_rank and (recipe.backbone_rate or not recipe.delta_rate):
            raise InputError("backbone_rank adapts a frozen backbone: it needs backbone_rate=0 and a delta_rate.")
        designs = {name: _changed(_suited(design, recipe), settings) for name, design in designs.items()}
        if not all(0 <= design.squaring <= 1 for design in designs.values()):
            raise InputError(f"'squaring' must be between 0 and 1, not {settings['squaring']}.")
        if malformed := [name for name in self.contains if not all(name.partition("/"))]:
            raise InputError(f"--contains {malformed[0]}: write it as DATASET/SEQUENCE.")
        checks = [split_pair(text, "--validate") for text in self.validate]
        held_out = [(name, root, registry.dataset(name, root).sequences) for name, root in checks]
        sources = _read_once(self.data, self.rare)
        folders = {Path(folder).resolve() for source in sources for folder in source.folders}
        for name, root, sequences in held_out:
            if {getattr(each.frames, "folder", None) for each in sequences} & folders:
                raise InputError(f"--validate {name}:{root} holds footage that is also in the training data.")
        spare_cores = usable_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1)) - 1
        return Job(
            designs=designs,
            sources=sources,
            recipe=recipe,
            out=self.out,
            device=device,
            workers=self.workers if self.workers is not None else min(spare_cores, 16) * (device.type == "cuda"),
            backbone_dir=backbone_dir,
            save_every=self.save_every,
            validate_every=self.validate_every,
            validate=partial(self._validate, checks, backbone_dir) if checks else None,
            tuned_on=[f"{name}/{each.name}" for name, _, sequences in held_out for each in sequences],
            trained_on=self.contains,
            starts=starts,
        )

    def _start(self, folder: Path, variant: Variant) -> Model:
        if folder.resolve() == self.out.resolve():
            raise InputError(f"--out {self.out} would overwrite the weights that training starts from.")
        return variant.model(None if folder == Path("shipped") else folder / f"{variant.name}.safetensors")

    def _validate(
        self, checks: list[tuple[str, Path]], backbone_dir: Path | None, name: str, file: Path
    ) -> dict[str, float]:
        scores: dict[str, float] = {}
        for dataset, root in checks:
            with tempfile.TemporaryDirectory() as scratch:
                table = harness.run(
                    name,
                    dataset,
                    root,
                    set={"weights": file, "backbone_dir": backbone_dir},
                    results=scratch,
                    plugins=self.plugins,
                )
            overall = table[(table["subset"] == "all") & (table["metric"] != "fps")]
            scores |= {
                f"{dataset}_{metric}": value for metric, value in zip(overall["metric"], overall["value"], strict=True)
            }
        log.info("%s: %s", name, ", ".join(f"{key} {value:.3f}" for key, value in scores.items()))
        return scores


def _read_once(data: list[str], rare: list[str]) -> list[Source]:
    """Under torchrun, the first process reads the annotations and sends them to the others."""
    if not torch.distributed.is_initialized():
        return read_sources(data, rare)
    own = read_sources(data, rare) if torch.distributed.get_rank() == 0 else [Source(text, ()) for text in data]
    sources = []
    for source in own:  # one at a time, since sending makes two more copies
        message = [source]
        torch.distributed.broadcast_object_list(message)
        sources += message
    return sources


def _variants(registry: Registry, names: list[str]) -> dict[str, Variant]:
    """By the name of each one's weights, which several trackers may share."""
    variants = {}
    for found in (each for name in names for each in registry.find_trackers(name)):
        if not (variant := variant_of(found.spec)):
            raise InputError(f"{found.spec.name} cannot be trained: only trackers registered by siamese_spec can.")
        variants[variant.name] = variant
    return variants


def _one_value_each(texts: list[str]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for key, value in parse_settings(texts):
        if settings.setdefault(key, value) != value:
            raise InputError(f"--set {key} has two values. Training sweeps nothing: run it once for each.")
    return settings
