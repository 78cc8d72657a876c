"""The hooks through which built-ins and outsiders alike add to the harness."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from .dataset_spec import DatasetSpec
    from .experiment import Experiment
    from .metric import Metric
    from .tracker import TrackerSpec

hookspec = pluggy.HookspecMarker("harness")
hookimpl = pluggy.HookimplMarker("harness")


@dataclass(frozen=True)
class CommandSpec:
    name: str
    function: Callable[..., None]
    """A Typer command: its signature gives the options, and its docstring the help."""
    python: Callable[..., object] | None = None
    """Its form as a function, for the commands that `harness` offers as such: `table` and `plot`."""


@hookspec
def harness_add_trackers() -> Iterable[TrackerSpec] | None:
    """The plugin's trackers."""


@hookspec
def harness_add_datasets() -> Iterable[DatasetSpec] | None:
    """The plugin's datasets."""


@hookspec
def harness_add_experiments() -> Iterable[Experiment] | None:
    """The plugin's experiments."""


@hookspec
def harness_add_metrics() -> Iterable[Metric] | None:
    """The plugin's metrics, which are added to those of every experiment."""


@hookspec
def harness_add_commands() -> Iterable[CommandSpec] | None:
    """The plugin's subcommands of `harness`."""


@hookspec(firstresult=True)
def harness_write_report(evaluations: Sequence[Any], out: Path) -> Path | None:
    """Write the report of these `harness.scoring.Evaluation`s, and return where it is. None leaves it to another."""
