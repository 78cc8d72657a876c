"""How many workers to start, and on which devices."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import psutil

from .. import machine
from ..errors import InputError
from . import cluster
from .processes import LocalWorker, Worker

MEMORY_PER_WORKER = 2 * 2**30


@dataclass(frozen=True)
class Resources:
    workers: int | None = None
    threads: int = 1
    """For each worker. Fixed, since a library's rounding can depend on it."""
    device: str = "auto"
    ray: str | None = None

    @contextmanager
    def acquired(self) -> Iterator["Pool"]:
        if (self.workers is not None and self.workers < 1) or self.threads < 1:
            raise InputError("--workers and --threads must be at least 1.")
        if self.ray:
            with cluster.connected(self.ray) as (cores, gpus):
                yield Pool(self, cores, cores, self._choose([str(number) for number in range(gpus)]))
        else:
            room = psutil.virtual_memory().total // MEMORY_PER_WORKER
            yield Pool(self, machine.usable_cores(), room, self._choose(machine.gpus()))

    def _choose(self, gpus: list[str]) -> list[str]:
        if self.device in ("auto", "cpu"):
            return gpus if self.device == "auto" else []
        if not re.fullmatch(r"cuda(:\d+(,\d+)*)?", self.device):
            raise InputError(f"--device {self.device}: use auto, cpu, cuda, or numbers such as cuda:0,1.")
        numbers = [int(number) for number in re.findall(r"\d+", self.device)]
        if max(numbers, default=0) >= len(gpus):
            raise InputError(f"--device {self.device}: CUDA GPUs here: {len(gpus) or 'none'}.")
        return [gpus[number] for number in numbers] or gpus


@dataclass(frozen=True)
class Pool:
    asked: Resources
    cores: int
    room: int
    """Workers that fit in memory."""
    gpus: list[str]

    def size(self, uses_gpu: bool) -> int:
        usual = len(self.gpus) if uses_gpu and self.gpus else min(self.cores // self.asked.threads, self.room)
        return self.asked.workers or max(usual, 1)

    def launcher(self, uses_gpu: bool) -> "partial[Worker]":
        return partial(self._launch, self.gpus if uses_gpu else [])

    def _launch(self, gpus: list[str], number: int) -> Worker:
        gpu = gpus[number % len(gpus)] if gpus else "" if self.asked.device == "cpu" else None
        return (cluster.RayWorker if self.asked.ray else LocalWorker)(self.asked.threads, gpu)
