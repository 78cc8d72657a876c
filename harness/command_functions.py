"""`harness.table` and `harness.plot`. The reports plugin has them, and the core imports no plugin."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .base.errors import InputError
from .contracts.registry import Registry

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


def _function(registry: Registry, command: str) -> Callable[..., Any]:
    if not (function := registry.one(registry.commands, "command", command).spec.python):
        raise InputError(f"The plugin that has `harness {command}` gives no Python function for it.")
    return function


_registry = Registry()
table: Callable[..., DataFrame] = _function(_registry, "table")
plot: Callable[..., Figure] = _function(_registry, "plot")
