"""Digests of what decides a tracker's boxes and is known before it runs. `dependencies` sees the rest."""

import inspect
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import cloudpickle

from ..files import digest, digest_file
from ..tracker import TrackerFacts
from .dependencies import WEIGHT_SUFFIXES, named_weights
from .setups import Setup


def identity(setup: Setup, facts: TrackerFacts) -> dict[str, str]:
    if setup.file:
        sources, code = [setup.file.path], setup.file.source
    else:
        sources = _sources(setup.spec.factory)
        code = _digest_files(sources).encode() + _stable_bytes(setup.spec.factory)
    values = [value for value in setup.parameters.values() if isinstance(value, str | Path)]
    values += [file for source in sources[:1] for file in named_weights(source)]
    weights = [*map(Path, facts.files), *(file for value in values for file in _files_at(value))]
    return {
        "tracker": setup.spec.name,
        "parameters": digest(_stable_bytes(sorted(setup.parameters.items()))),
        "source": digest(code),
        "weights": _digest_files(weights),
    }


class _OrderingSets(cloudpickle.Pickler):  # type: ignore[misc]
    def persistent_id(self, value: object) -> list[bytes] | None:
        """A set of strings has another order in each process."""
        return sorted(map(_stable_bytes, value)) if isinstance(value, set | frozenset) else None


def _stable_bytes(value: Any) -> bytes:
    """A notebook's class pickles by value, which covers its code and the globals that it uses."""
    _OrderingSets(pickled := BytesIO()).dump(value)
    return re.sub(rb"\x8c\x20[0-9a-f]{32}", b"", pickled.getvalue())  # cloudpickle's random number for each class


def _digest_files(files: Iterable[Path]) -> str:
    return digest("".join(sorted(map(digest_file, {file.resolve() for file in files}))).encode())


def _files_at(value: str | Path) -> list[Path]:
    with suppress(OSError, ValueError, RuntimeError):  # most strings are no path at all
        path = Path(value).expanduser()
        if value and path.is_dir():
            return [file for file in path.iterdir() if file.suffix in WEIGHT_SUFFIXES and file.is_file()]
        return [path] if path.is_file() and path.suffix != ".log" else []
    return []


def _sources(factory: Any) -> list[Path]:
    """The factory's own file, then the rest of its package."""
    while isinstance(factory, partial):
        factory = factory.func
    module = inspect.getmodule(factory)
    package = sys.modules.get(module.__name__.partition(".")[0]) if module else None
    others = [file for folder in getattr(package, "__path__", []) for file in Path(folder).rglob("*.py")]
    return [file for file in (Path(getattr(module, "__file__", None) or ""), *others) if file.is_file()]
