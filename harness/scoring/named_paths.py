"""`[NAME=]RESULT_DIR`: result folders, and the names to show for them."""

import glob
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..base.errors import InputError


class NamedPath(NamedTuple):
    path: Path
    name: str = ""


def _existing(text: str) -> list[Path]:
    """A shell expands neither `~` nor `*` after `NAME=`."""
    path = Path(text).expanduser()
    if path.exists():
        return [path]
    return [Path(each) for each in sorted(glob.glob(str(path)))]  # noqa: PTH207 (it may be absolute)


def _parse(argument: str) -> list[NamedPath]:
    """Both a name and a sweep's folder may have `=` in them, so what exists decides where to split."""
    splits = [("", argument), *((argument[:at], argument[at + 1 :]) for at, sign in enumerate(argument) if sign == "=")]
    for name, text in splits:
        if text and (paths := _existing(text)):
            return [NamedPath(path, name.strip()) for path in paths]
    return []


def named_paths(arguments: Iterable[Path | NamedPath | str]) -> list[NamedPath]:
    """A folder that is given twice, as by a glob and then with a name, counts where it has its name."""
    found: dict[Path, NamedPath] = {}
    missing = []
    for given in arguments:
        if isinstance(given, str):
            text, parsed = given, _parse(given)
        else:
            path, name = given if isinstance(given, NamedPath) else NamedPath(given)
            text = str(path)
            parsed = [NamedPath(each, name) for each in _existing(str(path))]
        if not parsed:
            missing.append(text)
        for each in parsed:
            if each.name:
                found.pop(each.path.absolute(), None)
            found.setdefault(each.path.absolute(), each)
    if missing:
        raise InputError("\n".join(f"The results {each} do not exist." for each in missing))
    return list(found.values())
