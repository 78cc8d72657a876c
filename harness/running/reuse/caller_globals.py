"""Carries to a worker what the caller of `harness.run` changed in its own modules, which the worker imports afresh."""

import pickle
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from ...base.errors import InputError
from ...base.pickling import pickle_with_code
from ...contracts.user_files import is_library, module_files, when_imported
from .dependencies import Dependencies
from .fingerprints import fingerprint
from .observing import unobserved


class Value(NamedTuple):
    digest: str
    pickled: bytes | None


class ModuleState(NamedTuple):
    file: str
    values: dict[tuple[str, ...], Value]
    """By the chain of attributes that leads to each."""


_as_imported: dict[tuple[int, tuple[str, ...]], tuple[str, object]] = {}
"""The digest of each value that was found to be its file's own, by the id of its module's spec, which it keeps."""


def _settings(owner: Any, module: str, chain: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """A module's globals, its classes' attributes, and its functions' defaults."""
    if isinstance(owner, FunctionType):
        yield from (((*chain, name), getattr(owner, name)) for name in ("__defaults__", "__kwdefaults__"))
        return
    for name, value in list(vars(owner).items()):
        place = (*chain, name)
        origin = (value.__module__, value.__qualname__) if isinstance(value, type | FunctionType) else None
        if origin == (module, ".".join(place)):
            yield from _settings(value, module, place)
        elif not name.startswith("__") and not isinstance(value, ModuleType | property | staticmethod | classmethod):
            yield place, value


def capture(home: Path, package: tuple[str, ...]) -> dict[str, ModuleState]:
    """In the caller's process."""
    pickles: dict[int, bytes | None] = {}  # one for each object, so that two names for it stay one object

    def sendable(value: Any) -> Value:
        if id(value) not in pickles:
            try:
                pickles[id(value)] = pickle_with_code(value)
            except Exception:  # which matters only if the worker's own value differs
                pickles[id(value)] = None
        return Value(fingerprint([value], home), pickles[id(value)])

    states = {}
    for name, file in module_files().items():
        if not name.startswith("__") and (file.startswith(package) or not is_library(file)):
            module = sys.modules[name]
            values = {place: sendable(value) for place, value in _settings(module, name)}
            spec = getattr(module, "__spec__", None)
            changed = (place for place in values if _as_imported.get((id(spec), place)) != (values[place].digest, spec))
            states[name] = ModuleState(file, {place: values[place] for place in changed})
    return states


def remember_unchanged(states: dict[str, ModuleState], home: Path, dependencies: dict[str, str]) -> None:
    """After a run. If such a value's file is then edited, as beside a notebook, the edit reaches the next run."""
    for name, state in states.items():
        spec = getattr(sys.modules.get(name), "__spec__", None)
        was_loaded = Dependencies(home, ()).key(Path(state.file)) in dependencies
        for place, value in state.values.items():
            if was_loaded and f"global {'.'.join([name, *place])}" not in dependencies:
                _as_imported[id(spec), place] = value.digest, spec


def restore(states: dict[str, ModuleState], home: Path, found: dict[str, str]) -> None:
    """In the worker. Each value that differs goes into `found`, beside the one that its file gave."""
    loaded: dict[int, Any] = {}

    @unobserved()
    def update(name: str, module: ModuleType) -> None:
        fresh = {place: fingerprint([value], home) for place, value in _settings(module, name)}
        for place, value in states[name].values.items():
            if value.digest == fresh.get(place) or not (owner := _owner(module, place)):
                continue
            title = ".".join([name, *place])
            if value.pickled is None:
                raise InputError(
                    f"{title} differs from what its file gives, and cannot be sent to a worker process. "
                    "Create it in the tracker's __init__, or pass the tracker as 'file.py:Class'."
                )
            if id(value.pickled) not in loaded:
                loaded[id(value.pickled)] = pickle.loads(value.pickled)
            setattr(owner, place[-1], loaded[id(value.pickled)])
            found.update({f"global {title}": value.digest, f"default {title}": fresh.get(place, "")})

    for name in states:
        when_imported(name, partial(update, name))


def _owner(module: ModuleType, place: tuple[str, ...]) -> Any:
    """None if the file no longer defines it."""
    owner: Any = module
    for name in place[:-1]:
        owner = getattr(owner, name, None)
    return owner
