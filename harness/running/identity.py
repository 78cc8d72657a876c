"""Digests of what decides a tracker's boxes and is known before it runs. `dependencies` sees the rest."""

import ast
import inspect
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import cloudpickle

from ..files import digest, digest_file
from ..loading import MODULE_PREFIX
from ..tracker import TrackerFacts
from .dependencies import WEIGHT_SUFFIXES
from .setups import Setup


def identity(setup: Setup, facts: TrackerFacts) -> dict[str, str]:
    sources = _sources(setup.spec.factory)
    values = [value for value in setup.parameters.values() if isinstance(value, str | Path)]
    weights = [*facts.files, *(file for value in (*values, *_named_weights(sources[:1])) for file in _files_at(value))]
    return {
        "tracker": setup.spec.name,
        "parameters": digest(_stable_bytes(sorted(setup.parameters.items()))),
        "source": digest(_digest_files(sources).encode() + _stable_bytes(setup.spec.factory)),
        "weights": _digest_files(weights),
    }


def _stable_bytes(value: Any) -> bytes:
    """A notebook's class pickles by value, which covers its code and the globals that it uses."""
    pickled = cloudpickle.dumps(value)
    # Left out: the random number that cloudpickle gives each class, and where a plugin file happens to be.
    return re.sub(rb"\x8c\x20[0-9a-f]{32}|" + MODULE_PREFIX.encode() + rb"[0-9a-f]{12}", b"", pickled)


def _digest_files(files: Iterable[Path]) -> str:
    return digest("".join(sorted(map(digest_file, {file.resolve() for file in files}))).encode())


def _files_at(value: str | Path) -> list[Path]:
    with suppress(OSError, ValueError, RuntimeError):  # most strings are no path at all
        path = Path(value).expanduser()
        if value and path.is_dir():
            return [file for file in path.iterdir() if file.suffix in WEIGHT_SUFFIXES and file.is_file()]
        return [path] if path.is_file() else []
    return []


def _sources(factory: Any) -> list[Path]:
    """The factory's own file, then the rest of its package."""
    while isinstance(factory, partial):
        factory = factory.func
    module = inspect.getmodule(factory)
    package = sys.modules.get(module.__name__.partition(".")[0]) if module else None
    others = [file for folder in getattr(package, "__path__", []) for file in Path(folder).rglob("*.py")]
    return [file for file in (Path(getattr(module, "__file__", None) or ""), *others) if file.is_file()]


def _named_weights(sources: Iterable[Path]) -> Iterator[Path]:
    """Libraries such as safetensors and ONNX Runtime open files where Python cannot see it."""
    for source in sources:
        for node in ast.walk(ast.parse(source.read_bytes())) if source.suffix == ".py" else ():
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.endswith(WEIGHT_SUFFIXES):
                yield from (source.parent / node.value, Path(node.value))
