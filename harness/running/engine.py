"""A worker's loop: steps its trackers through the sequences that it is given, a frame at a time."""

import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from ..arrays import Image
from ..errors import InputError
from .courses import Course
from .drivers import Driver
from .messages import Advanced, Failed, Finished, Message, Ready, Sized, Task
from .trials import Trial
from .watchdog import Watchdog

FRAMES_AHEAD = 3
REPORT_SECONDS = 0.25


def format_error(error: BaseException) -> str:
    """The traceback from where it enters the tracker."""
    trace = error.__traceback__
    while trace and Path(trace.tb_frame.f_code.co_filename).parent == Path(__file__).parent:
        trace = trace.tb_next
    return "".join(traceback.format_exception(type(error), error, trace)).rstrip()


def _ahead(frames: Iterator[Image]) -> Iterator[Image]:
    with ThreadPoolExecutor(1) as decoder:
        coming = deque(decoder.submit(next, frames, None) for _ in range(FRAMES_AHEAD))
        while (frame := coming.popleft().result()) is not None:
            coming.append(decoder.submit(next, frames, None))
            yield frame


def _frames(course: Course) -> Iterator[Image]:
    yield from islice(course.frames.read(course.start), course.length)


class Stream:
    def __init__(self, task: Task, batched: bool, read_ahead: bool) -> None:
        self.task, self.batched, self.index = task, batched, 0
        self.frames = _ahead(_frames(task.course)) if read_ahead or batched else _frames(task.course)
        self.trials = {tracker: Trial(task.course) for tracker in task.trackers}


class Engine:
    def __init__(
        self,
        drivers: list[Driver],
        send: Callable[[Message], None],
        watchdog: Watchdog,
        may_batch: bool,
        read_ahead: bool,
    ) -> None:
        self.drivers, self.send, self.watchdog, self.read_ahead = drivers, send, watchdog, read_ahead
        self.batched = may_batch and len(drivers) == 1 and drivers[0].can_batch
        self.streams: list[Stream] = []
        self.unreported, self.reported_at = 0, time.monotonic()

    def run(self, next_task: Callable[[], Task | None]) -> None:
        tracker = self.drivers[0].tracker
        self.send(Ready(self.batched, str(getattr(tracker, "device", "")), self.drivers[0].deterministic))
        while True:
            while len(self.streams) < (tracker.batch_size if self.batched else 1) and (task := next_task()):
                self.streams.append(Stream(task, self.batched and not task.only_timed, self.read_ahead))
                if task.only_timed and hasattr(tracker, "complexity"):
                    self.send(Sized(*tracker.complexity()))
                for number in task.trackers:
                    self.drivers[number].begin(task.course.name, task.repetition)
            if not (running := len(self.streams)):
                return
            while len(self.streams) == running:
                self._advance()
            self.watchdog.rest()

    def _advance(self) -> None:
        batch: list[tuple[Stream, Image]] = []
        for stream in self.streams:
            self.watchdog.feed()
            if (frame := self._next_frame(stream)) is None:
                continue
            for number, trial in list(stream.trials.items()):
                if stream.batched and stream.index > trial.starts_at:
                    batch.append((stream, frame))
                elif stream.index >= trial.starts_at:
                    self._call(stream, number, frame.copy() if len(stream.trials) > 1 else frame)
        if batch:  # an error here ends the worker, and the scheduler tries each sequence alone
            self.watchdog.feed()
            trials = [stream.trials[0] for stream, _ in batch]
            answers = self.drivers[0].step([trial.state for trial in trials], [frame for _, frame in batch])
            for (stream, _), trial, answer in zip(batch, trials, answers, strict=True):
                trial.record(stream.index, answer)
        self._move_on()

    def _next_frame(self, stream: Stream) -> Image | None:
        try:
            if (frame := next(stream.frames, None)) is None:
                course = stream.task.course
                raise InputError(f"{course.frames} ended after {stream.index} of {course.length} frames.")
        except InputError as error:
            for number in stream.trials:
                self.send(Failed(stream.task.number, number, str(error), bad_input=True))
            stream.trials.clear()
            return None
        return frame

    def _call(self, stream: Stream, number: int, frame: Image) -> None:
        driver, trial, index = self.drivers[number], stream.trials[number], stream.index
        try:
            if index > trial.starts_at:
                answer, trial.track.seconds[index] = driver.update(frame)
                trial.record(index, answer)
            elif stream.batched:
                trial.state = driver.tracker.start(frame, trial.initial_box(index))
            else:
                trial.track.seconds[index] = driver.init(frame, trial.initial_box(index))
        except Exception as error:
            self.send(Failed(stream.task.number, number, f"At frame {index + 1}:\n{format_error(error)}"))
            del stream.trials[number]

    def _move_on(self) -> None:
        for stream in self.streams:
            stream.index += 1
            self.unreported += 0 if stream.task.only_timed else len(stream.trials)
            if stream.index == stream.task.course.length:
                self.watchdog.rest()  # sending waits for the parent, which may be suspended
                for number, trial in stream.trials.items():
                    self.send(Finished(stream.task.number, number, trial.track, timed=not stream.batched))
                stream.trials.clear()
        self.streams = [stream for stream in self.streams if stream.trials]
        if not self.streams or time.monotonic() - self.reported_at > REPORT_SECONDS:
            self.send(Advanced(self.unreported))
            self.unreported, self.reported_at = 0, time.monotonic()
