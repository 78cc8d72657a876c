"""A tracker's size, memory and speed."""

import math
import time
from collections import abc
from functools import partial

from ..base.arrays import Image
from ..base.errors import InputError, counted
from ..base.limits import DEFAULT_TIMEOUT
from ..base.machine import describe_hardware
from ..contracts.episode import Episode
from ..contracts.loop import EpisodeRun, run_episode
from ..contracts.registry import Registry
from ..contracts.sequence import Sequence
from ..files.text_table import Cell, TextTable
from .setups import Setup
from .workers.inspecting import count_torch, peak_bytes
from .workers.messages import Died
from .workers.remote import AnyDriver, Host
from .workers.remote_call import call_in_worker
from .workers.resources import Resources
from .workers.watchdog import Watchdog

WARM_UP_FRAMES, BATCHED_FRAMES = 5, 30
COLUMNS = {
    "Parameters (M)": ".2f",
    "GFLOPs": ".2f",
    "Peak memory (MB)": ".0f",
    "FPS (single stream)": ".1f",
    "Batched throughput (frames/s)": ".1f",
    "Batch": ".0f",
}


def profile_trackers(setups: abc.Sequence[Setup], registry: Registry, resources: Resources) -> TextTable:
    clip, rows = registry.dataset(registry.default_dataset).sequences[0], []
    for setup in setups:
        measured = call_in_worker(partial(_measure, clip), setup, resources, timeout=DEFAULT_TIMEOUT)
        if isinstance(measured, Died):
            raise InputError(f"{setup.label} could not be profiled. {measured.error}")
        device, values = measured
        rows.append([Cell(setup.label), *map(Cell.number, values, COLUMNS.values(), strict=True), Cell(device)])
    notes = [
        "GFLOPs count each multiply-add of convolutions and matrix products once, for one template and one frame.",
        (
            "Speeds are for synthetic 480 x 320 video, without decoding. Memory is the worker's resident "
            "peak, libraries included."
        ),
    ]
    title = f"One worker with {counted(resources.threads, 'thread')} on {describe_hardware()}"
    return TextTable(title, ["Tracker", *COLUMNS, "Device"], rows, notes)


def _measure(clip: Sequence, setup: Setup, host: Host, _: Watchdog) -> tuple[str, list[float]]:
    assert clip.frames
    driver, frames = host.open(setup), list(clip.frames.read())
    episode = Episode.from_truth(clip, range(len(frames)))
    seconds = run_episode(driver, episode, frames, clip.text).seconds
    assert seconds is not None
    fps = float(1 / seconds[1 + WARM_UP_FRAMES :].mean())
    throughput, batch = (
        (_throughput(driver, episode, frames), driver.batch_size) if driver.can_batch else (math.nan,) * 2
    )
    memory = driver.apply(peak_bytes) / 1e6
    start = EpisodeRun(episode, clip.text).start_arguments(driver, frames[0])
    parameters, operations = driver.complexity() or driver.apply(count_torch, frames[:2], *start)
    values = [parameters / 1e6, operations / 1e9, memory, fps, throughput, batch]
    return driver.placement.get("device", "cpu"), values


def _throughput(driver: AnyDriver, episode: Episode, frames: list[Image]) -> float:
    """Frames a second, in a full batch."""
    first, *later = frames[: 1 + BATCHED_FRAMES]
    arguments = EpisodeRun(episode).start_arguments(driver, first)
    states = [driver.start(first, *arguments) for _ in range(driver.batch_size)]
    ended_at = []
    for frame in later:
        driver.step(states, [frame] * len(states))
        ended_at.append(time.perf_counter())
    warm = ended_at[WARM_UP_FRAMES:]
    return len(states) * (len(warm) - 1) / (warm[-1] - warm[0])
