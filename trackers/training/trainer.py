"""The training loop. Trackers trained together see the very same pairs, which keeps ablations fair."""

import csv
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from torch import Tensor

from harness import InputError
from harness.machine import describe_hardware

from ..siamese.architectures import Architecture
from ..siamese.network import Targets
from ..siamese.precision import FrozenBackbone, activation_ranges, float_type
from ..siamese.weights import Card
from . import resuming
from .batches import Batch, Batches
from .learner import Learner
from .recipes import Recipe
from .scenes import Scenes
from .tracks import Source

LOG_EVERY = 20
CACHE_FRIENDLY_PIXELS = 4 * 256**2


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


class Trainer:
    def __init__(self, job: Job) -> None:
        self.job = job
        first, *others = job.designs.values()
        if any(_geometry(other) != _geometry(first) for other in others):
            raise InputError("These trackers take crops of different sizes: train them one at a time.")
        distributed = torch.distributed.is_initialized()
        self.rank = torch.distributed.get_rank() if distributed else 0
        self.processes = torch.distributed.get_world_size() if distributed else 1
        self.scenes = Scenes(job.sources, first, job.recipe.augmentation, job.recipe.seed)
        self.batches = Batches(self.scenes, job.recipe, self.rank, self.processes)
        self.typical_crops = Batches(self.scenes, job.recipe)[0].search[:16].to(job.device)
        self.learners = {
            name: Learner(design, job.recipe, job.device, job.backbone_dir) for name, design in job.designs.items()
        }
        self.dtype = float_type(job.device)
        self.frozen: dict[tuple[str, int], FrozenBackbone] = {}
        self.data = {source.name: len(source.tracks) for source in job.sources}
        designs = {name: asdict(design) for name, design in job.designs.items()}
        self.settings = {"trackers": designs, "data": self.data, "recipe settings": asdict(job.recipe)}
        self.state_file, self.log_file = job.out / "resume.safetensors", job.out / "log.csv"
        job.out.mkdir(parents=True, exist_ok=True)
        self.progress = resuming.Progress()
        if self.state_file.exists():
            self.progress = resuming.restore(self.state_file, self.learners, self.settings)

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
        shared: dict[tuple[str, int], list[list[Tensor]]] = {}
        for name, learner in self.learners.items():
            crops: Sequence[Tensor | list[Tensor]] = (batch.templates, batch.search)
            if learner.backbone_mode == "frozen":
                key = (learner.network.architecture.backbone, learner.network.architecture.stride)
                if key not in shared:
                    shared[key] = [self._features(learner, pixels) for pixels in (batch.templates, batch.search)]
                crops = shared[key]
            losses = learner.step(self.progress.step, *crops, targets, dtype=self.dtype)
            terms[name] = {term: float(value) for term, value in losses.items()}
        return terms

    @torch.no_grad()
    def _features(self, learner: Learner, pixels: Tensor) -> list[Tensor]:
        design, backbone, side = learner.network.architecture, learner.network.backbone, pixels.shape[1]
        if (key := (design.backbone, design.stride)) not in self.frozen:
            ranges = activation_ranges(backbone, self.typical_crops)
            self.frozen[key] = FrozenBackbone(backbone, self.dtype, ranges)
        at_once = max(CACHE_FRIENDLY_PIXELS // side**2, 1) if pixels.is_cpu else len(pixels)
        return [torch.cat(stage) for stage in zip(*map(self.frozen[key], pixels.split(at_once)), strict=True)]

    def _save(self, validating: bool) -> None:
        job, progress = self.job, self.progress
        for name, learner in self.learners.items():
            file = job.out / f"{name}.safetensors"
            learner.export(file, self._card(learner), self.typical_crops)
            if validating and job.validate:
                self._log({(name, metric): value for metric, value in job.validate(name, file).items()})
        progress.log_bytes = self.log_file.stat().st_size
        resuming.save(self.state_file, self.learners, progress, self.settings)

    def _card(self, learner: Learner) -> Card:
        job, design = self.job, learner.network.architecture
        gpu = torch.cuda.get_device_name(job.device) if job.device.type == "cuda" else None
        cpu = f"{torch.get_num_threads()}-thread process on {describe_hardware()}"
        return Card(
            family=type(design).__name__,
            architecture=asdict(design),
            backbone=learner.backbone_mode,
            recipe=asdict(job.recipe),
            data=self.data,
            pairs_seen=self.progress.step * job.recipe.batch,
            hours=round(self.progress.hours, 3),
            hardware=f"{self.processes} x {gpu or cpu}",
            trained_with=list(job.designs),
            tuned_on=list(job.tuned_on),
        )

    def _rewind_log(self) -> None:
        """Drop rows from after the checkpoint: those steps are about to be taken again."""
        if self.rank == 0:
            with self.log_file.open("a") as log:
                log.truncate(self.progress.log_bytes)
                if not self.progress.log_bytes:
                    log.write("step,pairs,tracker,metric,value\n")

    def _log(self, values: Mapping[tuple[str, str], float]) -> None:
        step = self.progress.step
        with self.log_file.open("a", newline="") as log:
            rows = ((step, step * self.job.recipe.batch, *key, f"{value:.5f}") for key, value in values.items())
            csv.writer(log, lineterminator="\n").writerows(rows)


def _geometry(design: Architecture) -> tuple[float, ...]:
    return design.template_size, design.search_size, design.target_size
