"""How many workers to start, and on which devices."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from pickle import PicklingError
from typing import NamedTuple

import psutil

from ...base import machine
from ...base.devices import DEVICE_VARIABLE, parse_device
from ...base.errors import InputError
from ...base.logs import log
from ...base.pickling import pickle_with_code
from ...contracts.user_files import original_search_path
from ..setups import Setup
from . import cluster, gpu_probe
from .conversation import Worker
from .in_process import InProcessWorker
from .libraries import slow_imports
from .processes import NO_GPUS, LocalWorker, worker_variables

MEMORY_PER_WORKER = 2 * 2**30


@dataclass(frozen=True)
class Resources:
    workers: int | None = None
    threads: int = 1
    """For each worker. Fixed, since a library's rounding can depend on it."""
    device: str = "auto"
    ray: str | None = None

    @contextmanager
    def acquired(self, setups: Sequence[Setup]) -> Iterator[Pool]:
        """Raises `InputError` if one of the trackers cannot use the device that was asked for."""
        if (self.workers or 0) < 0 or self.threads < 1:
            raise InputError("--threads must be at least 1, and --workers at least 0.")
        if self.workers == 0 and self.ray:
            raise InputError("--workers 0 runs trackers in this process, so it does not go with --ray.")
        if parse_device(self.device).kind == "mps" and self.ray:
            raise InputError("--device mps is this machine's own GPU, so it does not go with --ray.")
        if self.ray:
            with cluster.connected(self.ray) as (cores, gpus):
                yield Pool(self, setups, cores, cores, gpus)
        else:
            yield Pool(self, setups, machine.usable_cores(), psutil.virtual_memory().total // MEMORY_PER_WORKER)


class Placement(NamedTuple):
    """Where one tracker's workers run."""

    device: str
    """`cpu`, `cuda` or `mps`."""
    gpus: Sequence[str | None] = (None,)
    """The workers' CUDA_VISIBLE_DEVICES, in turn; None leaves it as it is."""


class Pool:
    def __init__(self, asked: Resources, setups: Sequence[Setup], cores: int, room: int, cluster_gpus: int = 0) -> None:
        """`room` is how many workers fit in memory."""
        self.asked, self.cores, self.room, self.cluster_gpus = asked, cores, room, cluster_gpus
        self.device = parse_device(asked.device)
        self.placements: dict[Setup, Placement] = {}
        if self.device.kind in ("cuda", "mps"):  # refused before anything is stored, even if no tracker needs it
            for setup in [each for each in setups if each.spec.uses_gpu] or setups[:1]:
                self.placements[setup] = self._place_on_gpus(setup)

    def size(self, setup: Setup) -> int:
        device, gpus = self._placement(setup)
        usual = min(self.cores // self.asked.threads, self.room) if device == "cpu" else len(gpus)
        return 1 if setup.in_process else self.asked.workers or max(usual, 1)

    def launcher(self, setup: Setup) -> partial[Worker]:
        return partial(self._launch, setup, self._placement(setup))

    def _launch(self, setup: Setup, placement: Placement, number: int) -> Worker:
        threads = self.asked.threads
        device = placement.device
        gpu = placement.gpus[number % len(placement.gpus)]
        if self.asked.ray:
            return cluster.RayWorker(threads, device, gpu)
        if not setup.in_process:
            return LocalWorker(threads, device, gpu, libraries=slow_imports(setup))
        if setup.python or setup.is_program:  # the variables are for the process that it starts
            return InProcessWorker(threads, worker_variables(threads, device, gpu))
        # Libraries would read the others only once, and go on obeying them after the run.
        return InProcessWorker(threads, {DEVICE_VARIABLE: device}, next(iter(self.device.numbers), None))

    def _placement(self, setup: Setup) -> Placement:
        if self.device.kind == "cpu":
            return Placement("cpu", [NO_GPUS])
        if not setup.spec.uses_gpu:
            return Placement("cpu")
        if setup.is_live and self.device.kind == "auto":  # its objects are already wherever the caller put them
            return Placement("cuda" if gpu_probe.torch_has_gpu() else "cpu")
        if setup not in self.placements:
            worth_asking = self.cluster_gpus > 0 if self.asked.ray else gpu_probe.may_have_gpu()
            self.placements[setup] = self._place_on_gpus(setup) if worth_asking else Placement("cpu")
        return self.placements[setup]

    def _place_on_gpus(self, setup: Setup) -> Placement:
        pickled = b""
        with suppress(TypeError, AttributeError, PicklingError):  # starting its worker will report that
            pickled = b"" if setup.is_live or setup.python else pickle_with_code(setup)
        question = gpu_probe.Question(self.device, original_search_path(), pickled, Path.cwd())
        if setup.python:
            question = question._replace(search_path=None, setup=setup, python=setup.python)
        question = question._replace(is_program=setup.is_program)
        working, fault = cluster.ask(question, self.cluster_gpus) if self.asked.ray else gpu_probe.ask(question)
        if self.device.kind != "auto" and (not working or (fault and self.device.numbers)):
            raise InputError(f"--device {self.asked.device}: {fault}. Pass --device cpu to go without.")
        if self.device.kind == "mps":
            return Placement("mps")
        if fault:
            log.warning("%s runs on %s: %s.", setup.label, "the other GPUs" if working else "the CPU", fault)
        if not working:
            return Placement("cpu", [NO_GPUS if fault else None])
        visible = None if self.asked.ray else os.environ.get("CUDA_VISIBLE_DEVICES")
        names = dict(enumerate(visible.split(","))) if visible else {}
        return Placement("cuda", [names.get(number, str(number)).strip() for number in working])
