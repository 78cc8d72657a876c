"""The training loop. Trackers trained together see the very same pairs, which keeps ablations fair."""

import csv
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from torch import Tensor

from harness import InputError
from harness.files import digest
from harness.running import describe_hardware

from ..siamese.architectures import Architecture
from ..siamese.models import Model
from ..siamese.network import Targets
from ..siamese.precision import activation_ranges, float_type
from ..siamese.weights import BackboneMode, Card
from . import resuming
from .adapting import AdaptedBackbone
from .batches import Batch, Batches
from .features import FrozenFeatures
from .learner import Learner
from .recipes import Recipe
from .scenes import Scenes
from .tracks import Source

LOG_EVERY = 20
CROP_SETTINGS = ("template_size", "search_size", "target_size", "blind_border", "template_context", "squaring")


@dataclass(frozen=True)
class Job:
    designs: Mapping[str, Architecture]
    sources: Sequence[Source]
    recipe: Recipe
    out: Path
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    workers: int = 0
    backbone_dir: Path | None = None
    save_every: int = 200
    validate_every: int = 0
    validate: Callable[[str, Path], Mapping[str, float]] | None = None
    """Tracks real video with a tracker's weights file, and returns its scores."""
    tuned_on: Sequence[str] = ()
    trained_on: Sequence[str] = ()
    starts: Mapping[str, Model] = field(default_factory=dict)
    """The weights that each tracker starts from, if any."""


class Trainer:
    def __init__(self, job: Job) -> None:
        self.job = job
        first, *others = job.designs.values()
        for key in CROP_SETTINGS:
            if any(getattr(other, key) != getattr(first, key) for other in others):
                raise InputError(f"These trackers take different crops ({key}): train them one at a time.")
        distributed = torch.distributed.is_initialized()
        self.rank = torch.distributed.get_rank() if distributed else 0
        self.processes = torch.distributed.get_world_size() if distributed else 1
        self.scenes = Scenes(job.sources, first, job.recipe.augmentation, job.recipe.seed)
        self.batches = Batches(self.scenes, job.recipe, self.rank, self.processes)
        self.typical_crops = Batches(self.scenes, job.recipe)[0].search[:16].to(job.device)
        self.learners = {
            name: Learner(design, job.recipe, job.device, job.backbone_dir, job.starts.get(name))
            for name, design in job.designs.items()
        }
        self.dtype = float_type(job.device)
        self.frozen: dict[str, FrozenFeatures] = {}
        self.adapted = self._adapted_backbones()
        self.trainable: dict[str, resuming.Trainable] = {**self.learners, **self.adapted}
        self.data = {source.name: len(source) for source in job.sources}
        self.rare = sorted({glob for source in job.sources for glob in source.footage if glob})
        self.settings = {
            "trackers": {name: asdict(design) for name, design in job.designs.items()},
            "data": self.data,
            "--rare": [sorted(Counter(filter(None, source.footage)).items()) for source in job.sources],
            "recipe settings": asdict(job.recipe),
            "starting weights": {name: digest(start.file.read_bytes()) for name, start in job.starts.items()},
        }
        self.state_file, self.log_file = job.out / "resume.safetensors", job.out / "log.csv"
        job.out.mkdir(parents=True, exist_ok=True)
        self.progress = resuming.Progress()
        if self.state_file.exists():
            self.progress = resuming.restore(self.state_file, self.trainable, self.settings)

    @torch.no_grad()
    def _adapted_backbones(self) -> dict[str, AdaptedBackbone]:
        groups = defaultdict(list)
        for learner in self.learners.values():
            if learner.backbone_mode == BackboneMode.ADAPTED:
                groups[_backbone_key(learner)].append(learner)
        adapted = {}
        for key, (first, *others) in groups.items():
            if not all(_same(other.starting_deltas, first.starting_deltas) for other in others):
                raise InputError("These weights adapted their backbone in different ways: train them one at a time.")
            adapted[key] = AdaptedBackbone(first.network.backbone, self.job.recipe, self.typical_crops, self.dtype)
            if first.starting_deltas:
                adapted[key].load_factors(first.starting_deltas)
        return adapted

    def run(self) -> Iterator[dict[str, float]]:
        """Train to the end, giving each tracker's loss after each step."""
        job, progress = self.job, self.progress
        self._rewind_log()
        recent: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
        clock = time.monotonic()
        for batch in self.batches.from_step(progress.step, job.workers, job.device):
            terms = self._step(batch)
            progress.step += 1
            progress.hours += (time.monotonic() - clock) / 3600
            for name, values in terms.items():
                for term, value in values.items():
                    recent[name, f"{term}_loss"].append(value)
            last = progress.step == job.recipe.steps
            validating = last or (job.validate_every > 0 and progress.step % job.validate_every == 0)
            saving = validating or progress.step % job.save_every == 0
            if self.rank == 0 and (saving or progress.step % LOG_EVERY == 0):
                self._log({key: sum(values) / len(values) for key, values in recent.items()})
                recent.clear()
                if saving:
                    self._save(validating)
            clock = time.monotonic()
            yield {name: sum(values.values()) for name, values in terms.items()}

    def _step(self, batch: Batch) -> dict[str, dict[str, float]]:
        targets, terms = Targets(batch.boxes, batch.present), {}
        shared = {key: backbone(batch.templates, batch.search) for key, backbone in self.adapted.items()}
        for name, learner in self.learners.items():
            crops: Sequence[Tensor | list[Tensor]] = (batch.templates, batch.search)
            if learner.backbone_mode.uses_imagenet:
                if (key := _backbone_key(learner)) not in shared:
                    shared[key] = [self._features(learner, pixels) for pixels in (batch.templates, batch.search)]
                crops = shared[key]
            terms[name] = learner.step(self.progress.step, *crops, targets, dtype=self.dtype)
        for backbone in self.adapted.values():
            backbone.step(self.progress.step)
        # Reading a loss waits for the GPU, so all of its work is queued first.
        return {name: {term: float(value) for term, value in losses.items()} for name, losses in terms.items()}

    @torch.no_grad()
    def _features(self, learner: Learner, pixels: Tensor) -> list[Tensor]:
        if (key := _backbone_key(learner)) not in self.frozen:
            backbone = learner.network.backbone
            self.frozen[key] = FrozenFeatures(backbone, self.dtype, activation_ranges(backbone, self.typical_crops))
        return self.frozen[key](pixels)

    def _save(self, validating: bool) -> None:
        job, progress = self.job, self.progress
        for name, learner in self.learners.items():
            file = job.out / f"{name}.safetensors"
            adapted = self.adapted.get(_backbone_key(learner))
            learner.export(file, self._card(name), self.typical_crops, adapted.factors() if adapted else {})
            if validating and job.validate:
                self._log({(name, metric): value for metric, value in job.validate(name, file).items()})
        progress.log_bytes = self.log_file.stat().st_size
        resuming.save(self.state_file, self.trainable, progress, self.settings)

    def _card(self, name: str) -> Card:
        job, design = self.job, self.job.designs[name]
        card = Card(
            family=type(design).__name__,
            architecture=asdict(design),
            backbone=self.learners[name].backbone_mode,
            recipe=asdict(job.recipe),
            data=self.data,
            pairs_seen=self.progress.step * job.recipe.batch,
            hours=round(self.progress.hours, 3),
            hardware=f"{self.processes} x {_describe(job.device)}",
            trained_with=list(job.designs),
            tuned_on=list(job.tuned_on),
            trained_on=list(job.trained_on),
            rare=self.rare,
        )
        start = job.starts.get(name)
        return card.after(start.card) if start and start.card else card

    def _rewind_log(self) -> None:
        """Drop rows from after the checkpoint: those steps are about to be taken again."""
        if self.rank == 0:
            with self.log_file.open("a", encoding="utf-8") as log:
                log.truncate(self.progress.log_bytes)
                if not self.progress.log_bytes:
                    log.write("step,pairs,tracker,metric,value\n")

    def _log(self, values: Mapping[tuple[str, str], float]) -> None:
        step = self.progress.step
        with self.log_file.open("a", encoding="utf-8", newline="") as log:
            rows = ((step, step * self.job.recipe.batch, *key, f"{value:.5f}") for key, value in values.items())
            csv.writer(log, lineterminator="\n").writerows(rows)


def _backbone_key(learner: Learner) -> str:
    design = learner.network.architecture
    return f"{design.backbone} at stride {design.stride}"


def _same(first: Mapping[str, Tensor], second: Mapping[str, Tensor]) -> bool:
    return first.keys() == second.keys() and all(torch.equal(first[key], second[key]) for key in first)


def _describe(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    user = "Apple GPU" if device.type == "mps" else f"{torch.get_num_threads()}-thread process"
    return f"{user} on {describe_hardware()}"
