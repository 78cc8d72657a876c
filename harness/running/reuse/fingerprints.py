"""Digests of Python values. Unlike a pickle's, they are equal in every process, and wherever the project is."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ...files.disk import digest, is_inside

_BOOKKEEPING = ("__module__", "__dict__", "__weakref__", "__firstlineno__", "__slotnames__")
_ANNOTATIONS = ("__annotations__", "__annotate_func__", "__annotations_cache__")
"""The last appears only once something has asked for them."""
_DIGESTED_AS = {
    "harness.base.errors": "harness.errors",
    "harness.contracts.dataset_spec": "harness.dataset",
    "harness.contracts.sequence": "harness.dataset",
    "harness.contracts.tracker": "harness.tracker",
    "harness.files.box_files": "harness.tables",
    "harness.files.frames": "harness.frames",
}
"""Stored digests know the harness's public classes by these modules, and must stay equal wherever a class moves."""


def portable(path: str | Path, home: Path) -> str:
    """Relative to `home` or to the working directory, if it lies in one."""
    whole = Path(os.path.normpath(Path(path).absolute()))
    inside = (whole.relative_to(folder) for folder in (home, Path.cwd()) if is_inside(whole, folder))
    return next(inside, whole).as_posix()


def is_importable(value: Any) -> bool:
    module = getattr(value, "__module__", "__main__")
    return module != "__main__" and getattr(sys.modules.get(module), getattr(value, "__qualname__", ""), None) is value


def fingerprint(root: Any, home: Path, own_module: str = "") -> str:
    """A class or function counts by its code if it is of `own_module` or cannot be imported, and otherwise by name."""
    known: dict[int, tuple[Any, str]] = {}  # holds each value too, so that its id is not used again

    def of(value: Any) -> str:
        if isinstance(value, (str, Path)):
            return repr(portable(value, home) if os.path.isabs(value) else str(value))  # noqa: PTH117 (any text)
        if isinstance(value, (int, float, bytes, type(None))):
            return digest(value) if isinstance(value, bytes) else repr(value)
        if id(value) not in known:
            known[id(value)] = value, "itself"
            try:
                is_set = type(value) in (set, frozenset)
                parts = sorted(map(of, value)) if is_set else [of(part) for part in _parts(value, own_module)]
            except Exception:  # a lock or a native object, of which only the type can be seen
                parts = []
            known[id(value)] = value, digest(repr([type(value).__name__, parts]).encode())
        return known[id(value)][1]

    return of(root)


def _parts(value: Any, own_module: str) -> Iterable[Any]:
    if type(value) in (list, tuple, dict):
        return value.items() if isinstance(value, dict) else value
    if isinstance(value, ModuleType):
        return value.__name__, vars(value).get("__version__")
    if isinstance(value, (type, FunctionType)) and is_importable(value) and value.__module__ != own_module:
        package = sys.modules.get(value.__module__.partition(".")[0])
        return package, _DIGESTED_AS.get(value.__module__, value.__module__), value.__qualname__
    if isinstance(value, type):
        members = {k: v for k, v in vars(value).items() if k not in _BOOKKEEPING + _ANNOTATIONS}
        return value.__name__, value.__bases__, members
    if isinstance(value, FunctionType):
        used = {name: value.__globals__[name] for name in _names(value.__code__) if name in value.__globals__}
        return value.__code__, value.__defaults__, value.__kwdefaults__, value.__closure__, used
    if isinstance(value, CodeType):
        return value.co_code, value.co_consts, value.co_names
    # The pickle of a PyTorch tensor holds a memory address.
    if any(kind.__name__ == "TensorBase" for kind in type(value).__mro__):
        return str(value.dtype), value.detach().cpu().to_dense().dequantize().numpy()
    import cloudpickle

    reduce = cloudpickle.Pickler.dispatch_table.get(type(value), lambda value: value.__reduce_ex__(4))
    return [list(part) if isinstance(part, Iterator) else part for part in reduce(value)]


def _names(code: CodeType) -> list[str]:
    inner = (name for each in code.co_consts if isinstance(each, CodeType) for name in _names(each))
    return [*code.co_names, *inner]
