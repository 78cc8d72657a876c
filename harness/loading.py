"""Imports a user's Python file, much as Python would run it."""

import hashlib
import sys
from contextlib import redirect_stdout
from importlib import invalidate_caches
from importlib.util import find_spec, module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from .errors import InputError


class UserFile(NamedTuple):
    """With its text, so that a whole run uses one version, whatever is edited meanwhile."""

    path: Path
    source: bytes

    @classmethod
    def read(cls, path: Path) -> "UserFile":
        if not (path := path.expanduser().resolve()).is_file():
            raise InputError(f"{path} is not a Python file.")
        return cls(path, path.read_bytes())


loaded: dict[UserFile, ModuleType] = {}
_added_folders: set[str] = set()


def original_search_path() -> list[str]:
    """`sys.path` without the folders of users' files, which could shadow one another."""
    entries = (entry for entry in sys.path if entry not in _added_folders)
    # An editable install has an entry that is no path.
    return [str(Path(entry).absolute()) if Path(entry).exists() else entry for entry in entries]


def import_file(file: UserFile) -> ModuleType:
    if file not in loaded:
        arguments, sys.argv = sys.argv, [str(file.path)]  # scripts parse them on import
        try:
            with redirect_stdout(sys.stderr):
                loaded[file] = _execute(file)
        finally:
            sys.argv = arguments
    return loaded[file]


def _execute(file: UserFile) -> ModuleType:
    path = file.path
    root = next(folder for folder in path.parents if not (folder / "__init__.py").is_file())
    _search_first(root, path.parent, Path.cwd())
    name = ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    known = name in sys.modules
    if not _imports_as(name, path):
        name = f"harness_file_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    elif name in sys.modules and not known:  # its package has just imported it
        return sys.modules[name]
    spec = find_spec(name) if _imports_as(name, path) else spec_from_loader(name, None)
    assert spec
    sys.modules[name] = module = module_from_spec(spec)
    module.__file__ = str(path)
    try:
        exec(compile(file.source, path, "exec"), module.__dict__)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _imports_as(name: str, path: Path) -> bool:
    """Under its own name, a tracker's child processes can import it too. The name may be taken, or not be one."""
    spec = find_spec(name) if path.stem.isidentifier() and name != "__main__" else None
    return bool(spec and spec.origin and Path(spec.origin).resolve() == path)


def _search_first(root: Path, *fallbacks: Path) -> None:
    """Two users' folders often both hold a `config.py`: the earlier one's is forgotten."""
    others = [Path(folder) for folder in _added_folders if folder != str(root)]
    for name, module in list(sys.modules.items()):
        top, origin = name.partition(".")[0], getattr(module, "__dict__", {}).get("__file__")
        theirs = others and isinstance(origin, str) and any(origin.startswith(str(each / top)) for each in others)
        if theirs and top != __package__ and ((root / top).is_dir() or (root / f"{top}.py").is_file()):
            del sys.modules[name]
    _added_folders.update({str(folder) for folder in (root, *fallbacks)} - set(sys.path))
    sys.path[:] = dict.fromkeys([str(root), *sys.path, *map(str, fallbacks)])
    invalidate_caches()


def describe_failure(error: BaseException) -> str:
    """An exception and where it was raised, on one line."""
    trace, place = error.__traceback__, ""
    while trace and not isinstance(error, SyntaxError | InputError):
        if not trace.tb_frame.f_code.co_filename.startswith("<frozen"):
            place = f" ({trace.tb_frame.f_code.co_filename}, line {trace.tb_lineno})"
        trace = trace.tb_next
    return f"{type(error).__name__}: {error}{place}"
