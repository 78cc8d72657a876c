"""A tracker with its parameters chosen."""

from __future__ import annotations

import copy
import inspect
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..adapters.adapter import Adapter
from ..adapters.file_class import FileClass
from ..base.errors import InputError
from ..base.signatures import signature_of
from ..contracts.tracker import TrackerFacts, TrackerSpec
from ..contracts.user_files import UserFile, as_input_error, import_file
from .instances import Instance
from .labels import label, short_text, with_portable_path

if TYPE_CHECKING:
    from ..contracts.dataset_spec import DatasetSpec

REQUIRED = inspect.Parameter.empty


def signature(spec: TrackerSpec) -> dict[str, inspect.Parameter]:
    parameters = signature_of(spec.factory).parameters.values()
    named = {each.name: each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)}
    # What the spec binds for a `**kwargs` is a parameter too, and so is its interpreter.
    bound = {**getattr(spec.factory, "keywords", {}), **({"python": Path(spec.python)} if spec.python else {})}
    others = {name: any_keyword(value) for name, value in bound.items() if name not in named}
    return {**named, **others}


def any_keyword(default: Any = REQUIRED) -> inspect.Parameter:
    return inspect.Parameter("keyword", inspect.Parameter.KEYWORD_ONLY, default=default)


def description(spec: TrackerSpec) -> str:
    factory = spec.factory.func if isinstance(spec.factory, partial) else spec.factory
    return spec.description or (factory.__doc__ or "").strip().partition("\n")[0]


@dataclass(frozen=True, eq=False)
class Setup:
    spec: TrackerSpec
    file: UserFile | None = None
    as_plugin: bool = False
    changes: Mapping[str, Any] = field(default_factory=dict)
    given_label: str = ""
    dataset_defaults: Mapping[str, Any] = field(default_factory=dict)
    """The parameters that follow from the dataset, where the user has not chosen them."""
    in_process: bool = False
    is_live: bool = False
    """Whether it uses the caller's own objects, in the caller's process. Their state can be neither copied nor told."""

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker imports the tracker's own file and no other, since files may configure one shared library."""
        # Its `facts` may live in a catalogue that imports every other tracker.
        spec = replace(self.spec, facts=TrackerSpec.facts)
        rest = self.file, self.as_plugin, self.changes, self.given_label, self.dataset_defaults
        if self.file and self.file.is_code and not isinstance(self.maker, FileClass):
            if not self.python:
                return _from_own_file, (spec.name, *rest)
            spec = replace(spec, factory=FileClass(self.file, spec.name, self.as_plugin))
        return Setup, (spec, *rest)

    def on(self, dataset: DatasetSpec) -> Setup:
        """As it runs on that dataset."""
        if not self.adapter:
            return self
        chosen = {*getattr(self.spec.factory, "keywords", ()), *self.changes}
        usual = self.adapter.defaults_for(dataset)
        return replace(self, dataset_defaults={key: value for key, value in usual.items() if key not in chosen})

    @cached_property
    def python(self) -> Path | None:
        """The interpreter that it runs under, if that is not the harness's own."""
        if not self.spec.python:
            return None
        from ..adapters.interpreter.client import find_python

        python = find_python(Path(self.changes.get("python", self.spec.python)))
        return None if python == Path(sys.executable) else python

    @property
    def maker(self) -> Any:
        """The class or function, without the arguments that its spec binds. For an instance, its class."""
        if isinstance(self.spec.factory, Instance):
            return type(self.spec.factory.tracker)
        return self.spec.factory.func if isinstance(self.spec.factory, partial) else self.spec.factory

    @property
    def adapter(self) -> type[Adapter] | None:
        return self.maker if isinstance(self.maker, type) and issubclass(self.maker, Adapter) else None

    @property
    def is_program(self) -> bool:
        return bool(self.adapter and self.adapter.is_program)

    @cached_property
    def source(self) -> Path | None:
        """The file that defines it. A notebook's class has none."""
        file = self.file.path if self.file else getattr(inspect.getmodule(self.maker), "__file__", None)
        return Path(file).resolve() if file and Path(file).is_file() else None

    @cached_property
    def home(self) -> Path:
        """The folder that its paths are relative to, so that a project can move."""
        return self.source.parent if self.source else Path.cwd()

    @property
    def package(self) -> tuple[str, ...]:
        """Where its own code lies, which may be among the installed packages."""
        top = "" if self.file else getattr(self.maker, "__module__", "").partition(".")[0]
        folders = getattr(sys.modules.get(top), "__path__", ()) if top != "harness" else ()
        return tuple(f"{folder}{os.sep}" for folder in folders) or (str(self.source),)

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The changed parameters that define it, with paths as they are from its folder."""
        defining = (key for key in sorted(self.changes) if key not in self.spec.unlabelled)
        return {key: with_portable_path(self.changes[key], self.home) for key in defining}

    @cached_property
    def label(self) -> str:
        texts = {key: short_text(value, self.home) for key, value in self.settings.items()}
        return self.given_label or label(self.spec.name, texts)

    @property
    def parameters(self) -> dict[str, Any]:
        defaults = {name: each.default for name, each in signature(self.spec).items()}
        return {**defaults, **self.dataset_defaults, **self.changes}

    @property
    def deterministic(self) -> bool:
        """As far as can be known before it is built."""
        return self.is_deterministic(self.spec.factory)

    def is_deterministic(self, tracker: Any) -> bool:
        """The spec's word, or else that of `tracker`: its class or an instance."""
        declared = self.spec.deterministic
        return getattr(tracker, "is_deterministic", False) is True if declared is None else declared

    def facts(self) -> TrackerFacts:
        """Raises `InputError` if it cannot run as it is."""
        if self.python:
            from ..adapters.interpreter.client import versions_under

            if not self.file:
                raise InputError(f"{self.spec.name} has `python`, so its TrackerSpec must be in a --plugin file.")
            versions_under(self.python)
        if missing := [name for name, value in self.parameters.items() if value is REQUIRED]:
            raise InputError(f"{self.spec.name} needs a value for '{missing[0]}': pass --set {missing[0]}=VALUE.")
        with as_input_error(f"The `facts` of {self.spec.name} failed"):
            return self.spec.facts(self.parameters)

    def named_paths(self) -> Iterator[Path]:
        """The files and folders that its parameters may name. Native code would read them unseen."""
        ignored = {*self.spec.unlabelled, *(["python"] if self.spec.python else [])}
        values = [value for key, value in self.parameters.items() if key not in ignored]
        listed = [each for value in values if isinstance(value, list) for each in value if isinstance(each, Path)]
        for value in values + listed:
            if isinstance(value, (str, Path)):
                with suppress(OSError, ValueError, RuntimeError):  # most strings are no path at all
                    path = Path(os.path.normpath(Path(value).expanduser()))
                    if path.exists() or path.suffix:
                        yield path

    def build(self) -> Any:
        """From copies, so that no state lives on in a parameter."""
        given = {key: value for key, value in self.changes.items() if key != "python" or not self.spec.python}
        return self.spec.factory(**self.dataset_defaults, **(given if self.is_live else copy.deepcopy(given)))


def _from_own_file(name: str, file: UserFile, as_plugin: bool, *rest: Any) -> Setup:
    from ..contracts.registry import Registry

    module = import_file(file)
    if as_plugin:
        return Setup(Registry([file], installed=False).find_trackers(name)[0].spec, file, True, *rest)
    return Setup(TrackerSpec(name, getattr(module, name)), file, False, *rest)
