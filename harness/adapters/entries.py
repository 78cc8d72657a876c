"""Trackers that need no code: the entries of a TOML file, or of VOT's `trackers.ini`."""

import configparser
import inspect
import os
import re
import sys
import tomllib
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ..base.errors import InputError, unknown
from ..contracts.hooks import hookimpl
from ..contracts.tracker import TrackerFacts, TrackerSpec
from ..contracts.user_files import UserFile
from ..files.disk import decode
from .file_class import FileClass

_ADAPTERS = {
    "pytracking": "harness.adapters.pytracking_adapter:PytrackingAdapter",
    "pysot": "harness.adapters.pysot_adapter:PysotAdapter",
    "trax": "harness.adapters.trax_adapter:TraxAdapter",
}
_OPEN_PREFIXES = {"pytracking": ("params.",), "pysot": ("cfg.",), "trax": ("env_", "arg_")}
_INI_KEYS = ("command", "protocol", "python", "paths", "linkpaths", "timeout")


class Entries:
    """The plugin that such a file stands for. A faulty entry stops no other, and says why when it is used."""

    def __init__(self, file: UserFile) -> None:
        text = decode(file.source, file.path)
        self.folder, self.origin = file.path.parent, file.path
        try:
            self.tables = _from_ini(text) if file.path.suffix.lower() == ".ini" else _from_toml(text)
        except (configparser.Error, tomllib.TOMLDecodeError) as error:
            raise InputError(f"{file.path} cannot be read: {' '.join(str(error).split())}") from None
        if not self.tables:
            raise InputError(f"{file.path} has no tracker. One begins [trackers.NAME], or [NAME] in an INI file.")

    @hookimpl
    def harness_add_trackers(self) -> Iterator[TrackerSpec]:
        for name, table in self.tables.items():
            try:
                yield self._spec(name, dict(_flattened(table)))
            except InputError as error:
                refuse = partial(_refuse, f"{self.origin}, tracker '{name}': {error}")
                yield TrackerSpec(name, _unusable, "A faulty entry.", facts=refuse)

    def _spec(self, name: str, keys: dict[str, Any]) -> TrackerSpec:
        adapter = keys.pop("adapter", None)
        description = str(keys.pop("description", ""))
        if not isinstance(deterministic := keys.pop("deterministic", None), bool | None):
            raise InputError("`deterministic` takes true or false.")
        spec = partial(TrackerSpec, name, description=description, deterministic=deterministic)
        python = self._program(keys.pop("python")) if "python" in keys else None
        if adapter is None and "class" in keys:
            file, _, attribute = str(keys.pop("class")).rpartition(":")
            if not file:
                raise InputError('`class` is written "file.py:Class".')
            maker = FileClass(UserFile.read(self._path("class", file)), attribute, python=python)
            keys = {key: self._beside(value) for key, value in keys.items()}
            return spec(partial(maker, **keys), python=python or Path(sys.executable))
        if not isinstance(adapter, str) or adapter not in _ADAPTERS:
            lacking = f'It needs `adapter`, one of {", ".join(_ADAPTERS)}, or `class = "file.py:Class"`.'
            raise InputError(lacking) if adapter is None else unknown("adapter", str(adapter), _ADAPTERS)
        kind = resolve_name(_ADAPTERS[adapter])
        typed = {key: self._typed(kind, _OPEN_PREFIXES[adapter], key, value) for key, value in keys.items()}
        facts = partial(_check, kind, f"{self.origin}, tracker '{name}'")
        if adapter == "trax":  # its `python` is for the program that it starts
            return spec(partial(kind, **typed, python=python), facts=facts)
        return spec(partial(kind, **typed), facts=facts, python=python or Path(sys.executable))

    def _typed(self, kind: type, open_prefixes: tuple[str, ...], key: str, value: Any) -> Any:
        if key.startswith(open_prefixes):
            return value
        parameters = inspect.signature(kind).parameters
        annotations = {name: str(each.annotation) for name, each in parameters.items() if each.kind != each.VAR_KEYWORD}
        if key not in annotations:
            raise unknown("key", key, [*annotations, "adapter", "python", "deterministic", "description"])
        annotation = annotations[key]
        if "Sequence" in annotation:
            paths = value if isinstance(value, list) else re.split(f"[;{os.pathsep}]", str(value))
            return [self._path(key, each) for each in paths if each]
        if "Path" in annotation:
            return self._path(key, value)
        if "float" in annotation:
            try:
                return float(value)
            except TypeError, ValueError:
                raise InputError(f"`{key}` takes a number.") from None
        if "bool" in annotation and not isinstance(value, bool):
            raise InputError(f"`{key}` takes true or false.")
        return str(value) if "str" in annotation else value

    def _path(self, key: str, value: object) -> Path:
        if not isinstance(value, str):
            raise InputError(f"`{key}` takes a path, in quotes.")
        return Path(os.path.normpath(self.folder / Path(value.strip()).expanduser()))

    def _program(self, value: object) -> Path:
        """A bare name, such as `python3.8`, is looked up on the PATH."""
        path = self._path("python", value)
        return Path(str(value)) if Path(str(value)).name == value and not path.exists() else path

    def _beside(self, value: Any) -> Any:
        """A class's parameters have no known types, so text is a path if it looks like one and names something."""
        if isinstance(value, str) and ("/" in value or Path(value).suffix) and self._path("", value).exists():
            return str(self._path("", value))
        return value


def _from_toml(text: str) -> dict[str, Any]:
    content = tomllib.loads(text)
    tables = content.pop("trackers", {})
    if content or not isinstance(tables, dict) or not all(isinstance(each, dict) for each in tables.values()):
        raise InputError("Everything in it must be in tables named [trackers.NAME].")
    return tables


def _from_ini(text: str) -> dict[str, Any]:
    """The toolkit's other keys, such as `label`, `tags` and `restart`, change nothing here."""
    parser = configparser.ConfigParser()
    parser.read_string(text)
    tables = {}
    for name in parser.sections():
        section = parser[name]
        keys = {key: section[key] for key in section if key in _INI_KEYS or key.startswith(_OPEN_PREFIXES["trax"])}
        if keys.get("protocol") == "traxpython" and not keys.get("paths"):
            keys["paths"] = "."  # as the toolkit has it
        tables[name] = {"adapter": "trax", "description": section.get("label", ""), **keys}
    return tables


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """A repository's own settings get dotted keys, which `--set` can reach."""
    for key, value in table.items():
        if isinstance(value, dict) and (prefix or (key in ("params", "cfg") and "adapter" in table)):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _check(kind: Any, entry: str, parameters: Mapping[str, Any]) -> TrackerFacts:
    """All that can be told without loading it."""
    try:
        for key, value in parameters.items():
            for path in value if isinstance(value, list) else [value]:
                if isinstance(path, Path) and key not in ("python", "linkpaths") and not path.exists():
                    raise InputError(f"`{key}` names {path}, which does not exist.")
        kind.check(**parameters)
    except InputError as error:
        raise InputError(f"{entry}: {error}") from None
    return TrackerFacts()


def _unusable(**_: Any) -> None:
    pass


def _refuse(message: str, _parameters: Mapping[str, Any]) -> TrackerFacts:
    raise InputError(message)
