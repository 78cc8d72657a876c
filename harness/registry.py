"""Finds plugins and what they offer. A broken one is recorded, and stops no other."""

import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from fnmatch import fnmatchcase
from functools import cached_property, partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import pluggy

from . import hooks
from .dataset import Dataset, DatasetSpec
from .errors import InputError, unknown
from .hooks import CommandSpec
from .loading import describe_failure, import_file
from .tracker import TrackerSpec

Spec = TypeVar("Spec", TrackerSpec, DatasetSpec, CommandSpec)


class Entry(NamedTuple, Generic[Spec]):
    spec: Spec
    origin: str


class Registry:
    def __init__(self, files: Iterable[Path] = ()) -> None:
        self.manager = pluggy.PluginManager("harness")
        self.manager.add_hookspecs(hooks)
        self.broken: dict[str, str] = {}
        """The error of each plugin that failed, by origin."""
        self.files: list[Path] = []
        """Users' files that were imported: workers import them too."""
        for point in entry_points(group="harness"):
            self._register(point.value, point.load)
        for file in dict.fromkeys(files):
            if not file.is_file():
                raise InputError(f"The plugin {file} does not exist.")
            if self._register(str(file), partial(import_file, file)):
                self.files.append(file.resolve())

    def _register(self, origin: str, load: Callable[[], object]) -> bool:
        try:
            with redirect_stdout(sys.stderr):
                plugin = load()
            if not self.manager.is_registered(plugin):
                self.manager.register(plugin, origin)
        except (Exception, SystemExit) as error:
            self.broken[origin] = describe_failure(error)
        return origin not in self.broken

    def _collect(self, hook: pluggy.HookCaller, kind: type[Spec]) -> list[Entry[Spec]]:
        entries = []
        for implementation in hook.get_hookimpls():
            try:
                offered = implementation.function() or []
                if not isinstance(offered, Iterable):
                    raise InputError(f"{hook.name} must return a list of harness.{kind.__name__}.")
                for spec in offered:
                    if not isinstance(spec, kind):
                        raise InputError(f"{hook.name} returned {spec!r}, not a harness.{kind.__name__}.")
                    entries.append(Entry(spec, implementation.plugin_name))
            except Exception as error:
                self.broken[implementation.plugin_name] = describe_failure(error)
        return entries

    @cached_property
    def trackers(self) -> list[Entry[TrackerSpec]]:
        return self._collect(self.manager.hook.harness_add_trackers, TrackerSpec)

    @cached_property
    def datasets(self) -> list[Entry[DatasetSpec]]:
        return self._collect(self.manager.hook.harness_add_datasets, DatasetSpec)

    @cached_property
    def commands(self) -> list[Entry[CommandSpec]]:
        return self._collect(self.manager.hook.harness_add_commands, CommandSpec)

    def one(self, entries: list[Entry[Spec]], kind: str, name: str) -> Spec:
        found = [entry for entry in entries if entry.spec.name == name]
        found = found or [entry for entry in entries if entry.spec.name.lower() == name.lower()]
        if len(found) > 1:
            raise InputError(f"Two plugins define the {kind} '{name}': {found[0].origin} and {found[1].origin}.")
        if not found:
            causes = "".join(f" The plugin {origin} is broken: {why}" for origin, why in self.broken.items())
            raise InputError(f"{unknown(kind, name, (entry.spec.name for entry in entries))}{causes}")
        return found[0].spec

    def dataset(self, name: str, root: Path | None = None) -> Dataset:
        return Dataset.open(self.one(self.datasets, "dataset", name), root)

    def find_trackers(self, wanted: str) -> list[TrackerSpec]:
        """By registered name, glob, or `file.py:Class`."""
        file, _, attribute = wanted.rpartition(":")
        if file.endswith(".py"):
            return [self._from_file(Path(file), attribute)]
        if wanted.endswith(".py"):
            raise InputError(f"Name the class too: --tracker {wanted}:ClassName.")
        names = dict.fromkeys(entry.spec.name for entry in self.trackers)
        matches = [] if wanted in names else [name for name in names if fnmatchcase(name, wanted)]
        return [self.one(self.trackers, "tracker", name) for name in matches or [wanted]]

    def _from_file(self, file: Path, attribute: str) -> TrackerSpec:
        try:
            module = import_file(file)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(f"{file} failed on import: {describe_failure(error)}") from error
        if not callable(getattr(module, attribute, None)):
            classes = [name for name, value in vars(module).items() if isinstance(value, type)]
            raise InputError(f"{file}: {unknown('class', attribute, classes)}")
        self.files.append(file.expanduser().resolve())
        return TrackerSpec(attribute, getattr(module, attribute))
