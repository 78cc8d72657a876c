"""Finds the usual mistakes in a tracker, and explains each."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from .. import geometry
from ..base.arrays import Floats, Image
from ..contracts.answers import BadAnswerError
from ..contracts.episode import Episode
from ..contracts.loop import run_episode
from ..contracts.registry import Registry
from ..contracts.sequence import Sequence
from .setups import Setup
from .workers.inspecting import WatchedDriver
from .workers.messages import Died
from .workers.remote import AnyDriver, Host
from .workers.remote_call import call_in_worker
from .workers.resources import Resources
from .workers.watchdog import Watchdog

CHECKED_FRAMES = 12


def check_tracker(setup: Setup, registry: Registry, timeout: float) -> list[str]:
    first, *_, second = registry.dataset(registry.default_dataset).sequences
    findings = call_in_worker(partial(_examine, first, second), setup, Resources(1), timeout)
    return [f"It did not survive a short synthetic clip. {findings.error}"] if isinstance(findings, Died) else findings


class _Examiner:
    def __init__(self, setup: Setup, host: Host, watchdog: Watchdog) -> None:
        self.setup = setup
        self.host = host
        self.watchdog = watchdog
        self.changed_frame = False

    def fresh(self) -> AnyDriver:
        self.watchdog.rest()
        return self.host.open(self.setup, WatchedDriver)

    def track(self, driver: AnyDriver, sequence: Sequence, repetition: int = 1) -> Floats:
        episode = Episode.from_truth(sequence, range(CHECKED_FRAMES))
        self.watchdog.rest()
        driver.apply(WatchedDriver.seed, sequence.name, repetition)
        return run_episode(driver, episode, self._frames(driver, sequence), sequence.text).boxes

    def _frames(self, driver: AnyDriver, sequence: Sequence) -> Iterator[Image]:
        assert sequence.frames
        for frame in sequence.frames.read():
            self.watchdog.feed()
            yield frame
            self.changed_frame |= driver.apply(WatchedDriver.has_changed_frame)


def _examine(first: Sequence, second: Sequence, setup: Setup, host: Host, watchdog: Watchdog) -> list[str]:
    try:
        return list(_findings(_Examiner(setup, host, watchdog), first, second))
    except BadAnswerError as error:
        return [f"Wrong return type: {error}"]


def _findings(examiner: _Examiner, first: Sequence, second: Sequence) -> Iterator[str]:
    def same(a: Floats, b: Floats) -> bool:
        return np.allclose(a, b, rtol=0, atol=1e-6, equal_nan=True)

    driver = examiner.fresh()
    boxes = examiner.track(driver, first)
    yield from _wrong_format(boxes[1:3], first.boxes[1:3])
    if np.isnan(boxes[1:]).all():
        yield "It returns NaN, which means lost, on every frame of an easy clip."
    if len(impossible := boxes[np.isinf(boxes).any(1) | (boxes[:, 2:] < 0).any(1)]):
        yield f"It returned {impossible[0].tolist()}. A box must be finite, and its width and height not negative."
    if examiner.changed_frame:
        yield "It changes the input frame. Work on `frame.copy()`: other toolkits reuse the array."
    later = examiner.track(driver, second)
    after_another = examiner.track(driver, first)
    if not same(boxes, examiner.track(examiner.fresh(), first)):
        yield (
            "It is nondeterministic: a new instance gave other boxes with the same seeds. Draw from `random`, "
            "`numpy.random` or `torch`, which are seeded for each sequence, and keep no state in globals or the class."
        )
    elif not same(boxes, after_another) or not same(later, examiner.track(examiner.fresh(), second)):
        yield "State leaks between sequences: its boxes depend on what it tracked before. Reset everything in `init`."
    elif driver.deterministic and not same(boxes, examiner.track(driver, first, repetition=2)):
        yield (
            "It is declared deterministic, but its boxes depend on the random seed. VOT and GOT-10k would run "
            "it only once."
        )


def _wrong_format(boxes: Floats, truth: Floats) -> Iterator[str]:
    """Just after its start, any tracker is near its target, in whatever format it answers."""
    if np.isnan(boxes).all():
        return
    readings = {
        "corners (x1, y1, x2, y2)": geometry.from_corners(boxes),
        "the centre and the size (cx, cy, w, h)": np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, 2:]]),
        "rows before columns (y, x, h, w)": boxes[:, [1, 0, 3, 2]],
        "the height before the width (x, y, h, w)": boxes[:, [0, 1, 3, 2]],
    }
    as_given = float(np.nan_to_num(geometry.overlap(boxes, truth)).mean())
    overlaps = {name: np.nan_to_num(geometry.overlap(reading, truth)).mean() for name, reading in readings.items()}
    guess = "fractions of the image" if np.nanmax(abs(boxes)) <= 1 else max(overlaps, key=overlaps.__getitem__)
    if overlaps.get(guess, 1) > max(as_given + 0.2, 0.5):
        yield (
            f"Wrong box format: it seems to return {guess}. Return the top-left corner and the size, in "
            "pixels: x, y, w, h."
        )
    elif as_given < 0.1:
        yield (
            f"It is off its target in the second frame: {boxes[0].tolist()} for {truth[0].tolist()}. Boxes are "
            "x, y, w, h."
        )
