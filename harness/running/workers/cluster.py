"""The same workers on a Ray cluster. Each is supervised by an actor, which holds its cores and GPU."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...base.devices import Device
from ...base.errors import InputError
from . import gpu_probe
from .messages import Died, Message
from .processes import NO_GPUS, LocalWorker


@contextmanager
def connected(address: str) -> Iterator[tuple[int, int]]:
    """Gives the cluster's cores and GPUs."""
    try:
        import ray
    except ImportError as error:
        advice = "install this package with its extra, as `pip install '.[ray]'`, under Python 3.14"
        raise InputError(f"--ray needs Ray: {advice}. Ray has no build for 3.15.") from error
    ours = not ray.is_initialized()
    try:
        if ours:
            ray.init(address, logging_level=logging.ERROR)
    except (ConnectionError, ValueError) as error:
        raise InputError(f"There is no Ray cluster at {address}: {error}") from error
    try:
        resources = ray.cluster_resources()
        yield int(resources.get("CPU", 0)), int(resources.get("GPU", 0))
    finally:
        if ours:
            ray.shutdown()


def ask(question: gpu_probe.Question, gpus: int) -> gpu_probe.Answer:
    """One of the cluster's `gpus` is tried, and stands for all."""
    import ray

    kind, chosen = question.device
    if max(chosen, default=0) >= gpus:
        return gpu_probe.Answer([], f"the cluster has {gpus or 'no'} GPUs")
    task: Any = ray.remote(num_gpus=1)(gpu_probe.ask)
    working, fault = ray.get(task.remote(question._replace(device=Device(kind))))
    return gpu_probe.Answer(list(chosen or range(gpus)) if working else [], fault)


class RayWorker:
    def __init__(self, threads: int, device: str, _gpu: str | None) -> None:
        import ray

        self.ray: Any = ray
        # Ray sets CUDA_VISIBLE_DEVICES for an actor that holds a GPU, and the worker inherits it.
        actor = self.ray.remote(num_cpus=threads, num_gpus=int(device == "cuda"))(LocalWorker)
        self.actor = actor.remote(threads, device, None if device == "cuda" else NO_GPUS, Path.cwd())

    def send(self, pickled: bytes) -> None:
        self.actor.send.remote(pickled)

    def receive(self) -> Message:
        try:
            message: Message = self.ray.get(self.actor.receive.remote())
        except self.ray.exceptions.RayError as error:
            return Died(str(error), blameless=not getattr(error, "actor_init_failed", False))
        return message

    def stop(self) -> None:
        with suppress(self.ray.exceptions.RayError):
            self.ray.get(self.actor.stop.remote(), timeout=1)
        self.ray.kill(self.actor)
