"""Digests of everything that decides a tracker's boxes, so that old results never pass for new."""

import ast
import hashlib
import inspect
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import cloudpickle

from ..loading import MODULE_PREFIX
from ..results.writing import digest
from ..tracker import TrackerFacts
from .setups import Setup

DATA_SUFFIXES = (".pth", ".pt", ".ckpt", ".safetensors", ".onnx", ".npz", ".npy", ".bin", ".tar", ".h5", ".pkl")
CONFIG_SUFFIXES = (".yaml", ".yml", ".toml", ".json", ".cfg", ".ini")
MOST_FILES_IN_FOLDER = 64
_HARNESS = Path(__file__).parent.parent.resolve()


def identity(setup: Setup, facts: TrackerFacts) -> dict[str, str]:
    factory = setup.spec.factory
    while isinstance(factory, partial):
        factory = factory.func
    sources, named = _sources(factory)
    values = [value for value in setup.parameters.values() if isinstance(value, str | Path)]
    weights = [*facts.files, *named, *(file for value in values for file in _files_at(value))]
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
    digests = []
    for file in {file.resolve() for file in files}:
        with file.open("rb") as stream:
            digests.append(hashlib.file_digest(stream, "sha256").digest())
    return digest(b"".join(sorted(digests)))


def _files_at(value: str | Path) -> list[Path]:
    with suppress(OSError, ValueError, RuntimeError):
        path = Path(value).expanduser()
        if value and path.is_dir():
            inside = sorted(file for file in path.iterdir() if file.suffix in DATA_SUFFIXES and file.is_file())
            return inside[:MOST_FILES_IN_FOLDER]
        return [path] if path.is_file() else []
    return []


def _sources(factory: Any) -> tuple[set[Path], set[Path]]:
    """The factory's code, with the user's own modules that it imports; and the data files that they name."""
    module = inspect.getmodule(factory)
    package = sys.modules.get(module.__name__.partition(".")[0]) if module else None
    pending = [file for folder in getattr(package, "__path__", []) for file in Path(folder).rglob("*.py")]
    if file := getattr(module, "__file__", None):
        pending.append(Path(file))
    if (getattr(package, "__name__", "")).startswith("harness_trackers"):
        return set(pending), set()  # their `facts` name their files
    if module and module.__name__ == "__main__":  # a notebook has no file to read its imports from
        used = (inspect.getmodule(value) for value in list(vars(module).values()))
        pending += [Path(file) for each in used if (file := getattr(each, "__file__", None)) and _is_users(Path(file))]
    roots, sources, named = ([Path(entry).resolve() for entry in sys.path if _is_users(Path(entry))], set(), set())
    while pending:
        if (source := pending.pop().resolve()) not in sources and source.suffix == ".py" and source.is_file():
            sources.add(source)
            for found in _references(source, roots):
                pending.append(found) if found.suffix == ".py" else named.add(found)
    return sources, named


def _is_users(path: Path) -> bool:
    libraries = [Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib", "platlib")]
    return not any(path.resolve().is_relative_to(folder) for folder in (*libraries, _HARNESS))


def _references(source: Path, roots: list[Path]) -> Iterator[Path]:
    try:
        nodes = list(ast.walk(ast.parse(source.read_bytes())))
    except SyntaxError:
        return
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            if node.value.endswith(DATA_SUFFIXES + CONFIG_SUFFIXES):
                yield from (file for base in (source.parent, Path()) for file in _files_at(base / node.value))
        elif isinstance(node, ast.Import | ast.ImportFrom):
            level, parent = (node.level, node.module or "") if isinstance(node, ast.ImportFrom) else (0, "")
            for root in source.parents[level - 1 : level] if level else [source.parent, *roots]:
                for alias in node.names:
                    path = root
                    for part in filter(None, f"{parent}.{alias.name}".split(".")):
                        path = path / part
                        files = (path.with_name(f"{part}.py"), path / "__init__.py")
                        yield from (file for file in files if file.is_file() and not file.is_relative_to(_HARNESS))
