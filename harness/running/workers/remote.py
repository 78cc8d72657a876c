"""A tracker under another interpreter. The same host and driver as at home run there, and these stand for them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...adapters.interpreter.channel import Handle
from ...adapters.interpreter.client import Interpreter
from ...base.arrays import Box, Image
from ...contracts.answers import Answer
from ..reuse.recording import Scope
from ..setups import Setup
from .drivers import LocalDriver
from .hosts import LocalHost


class RemoteDriver:
    def __init__(self, interpreter: Interpreter, handle: Handle, timeout: float) -> None:
        self.interpreter, self.handle, self.timeout = interpreter, handle, timeout
        self.extras: Collection[str] = self._ask("extras")
        self.deterministic: bool = self._ask("deterministic")
        self.can_batch: bool = self._ask("can_batch")
        self.batch_size: int = self._ask("batch_size") if self.can_batch else 1

    def _ask(self, name: str, *arguments: Any, **options: Any) -> Any:
        return self.interpreter.call_method(self.handle, name, *arguments, **options)

    @property
    def placement(self) -> dict[str, str]:
        return dict(self._ask("placement"))

    def begin(self, sequence: str, repetition: int, batched: bool = False) -> None:
        self._ask("begin", sequence, repetition, batched)

    def end(self) -> None:
        self._ask("end")

    def has_drawn(self, sequence: str, repetition: int) -> bool:
        return bool(self._ask("has_drawn", sequence, repetition))

    def init(self, frame: Image, box: Box, extras: Mapping[str, Any]) -> float:
        return float(self._ask("init", frame, box, extras, timeout=self.timeout))

    def update(self, frame: Image) -> tuple[Answer, float]:
        answer, seconds = self._ask("update", frame, timeout=self.timeout)
        return answer, seconds

    def start(self, frame: Image, box: Box, extras: Mapping[str, Any]) -> Any:
        return self._ask("start", frame, box, extras, keep=True, timeout=self.timeout)

    def step(self, states: Sequence[Any], frames: Sequence[Image]) -> list[Answer]:
        return list(self._ask("step", states, frames, timeout=self.timeout))

    def complexity(self) -> tuple[float, float] | None:
        counts: tuple[float, float] | None = self._ask("complexity")
        return counts

    def apply(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._ask("apply", function, *arguments)


class RemoteHost:
    def __init__(self, python: Path, scope: Scope | None, timeout: float) -> None:
        self.interpreter, self.timeout = Interpreter(python), timeout
        try:
            self.handle = self.interpreter.call(LocalHost, scope, keep=True)
        except BaseException:
            self.close()
            raise

    def load(self, setups: Sequence[Setup]) -> list[RemoteDriver]:
        drivers = self.interpreter.call_method(self.handle, "load", setups, keep=True)
        handles = (self.interpreter.call_method(drivers, "__getitem__", each, keep=True) for each in range(len(setups)))
        return [RemoteDriver(self.interpreter, handle, self.timeout) for handle in handles]

    def open(self, setup: Setup, kind: type[LocalDriver] = LocalDriver) -> RemoteDriver:
        handle = self.interpreter.call_method(self.handle, "open", setup, kind, keep=True)
        return RemoteDriver(self.interpreter, handle, self.timeout)

    def news(self, expected: Collection[str]) -> dict[str, str]:
        return dict(self.interpreter.call_method(self.handle, "news", expected))

    def close(self) -> None:
        self.interpreter.close()


type AnyDriver = LocalDriver | RemoteDriver
type Host = LocalHost | RemoteHost
