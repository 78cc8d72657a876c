"""A class in a user's file, which is imported only where it runs. That may be under another interpreter."""

from __future__ import annotations

import inspect
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ..base.errors import InputError
from ..base.signatures import signature_of
from ..contracts.user_files import UserFile, class_in


class Unsent(NamedTuple):
    """Stands for a default value that only its own interpreter can hold."""

    kind: str


class FileClass:
    def __init__(self, file: UserFile, name: str, in_plugin: bool = False, python: Path | None = None) -> None:
        """With `in_plugin`, `name` is that of a `TrackerSpec` which the file's hook returns."""
        self.file, self.name, self.in_plugin, self.python = file, name, in_plugin, python

    def __reduce__(self) -> tuple[Any, ...]:
        return FileClass, (self.file, self.name, self.in_plugin)

    def __call__(self, **parameters: Any) -> Any:
        return self.load()(**parameters)

    def load(self) -> Any:
        if not self.in_plugin:
            return class_in(self.file, self.name)
        return next(spec.factory for spec in class_in(self.file, "harness_add_trackers")() if spec.name == self.name)

    @cached_property
    def __signature__(self) -> inspect.Signature:
        if not self.python:
            return signature_of(self.load())
        from .interpreter.client import Interpreter, InterpreterDied, find_python, versions_under

        versions_under(python := find_python(self.python))
        with Interpreter(python, stdout=2) as interpreter:
            try:
                parameters = interpreter.call(_parameters, self)
            except InterpreterDied as error:
                raise InputError(f"{self.file.path} failed on import. {error}") from error
            except InputError as error:
                raise InputError(f"{error} That was under {python}.") from error
        return inspect.Signature([inspect.Parameter(name, kind, **details) for name, kind, details in parameters])


def _parameters(maker: FileClass) -> list[tuple[str, int, dict[str, Any]]]:
    described = []
    for each in signature_of(maker).parameters.values():
        details: dict[str, Any] = {"annotation": str(each.annotation)}
        if each.default is not each.empty:
            details["default"] = each.default if _is_plain(each.default) else Unsent(type(each.default).__name__)
        described.append((each.name, int(each.kind), details))
    return described


def _is_plain(value: Any) -> bool:
    if type(value) in (list, tuple, dict):
        return all(map(_is_plain, value.items() if isinstance(value, dict) else value))
    is_number = type(value).__module__ == "numpy" and not getattr(value, "ndim", 1)
    return is_number or isinstance(value, Path) or type(value) in (str, int, float, bool, type(None))
