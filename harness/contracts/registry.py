"""Finds plugins and what they offer. A broken one is recorded, and stops no other."""

from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import pluggy

from ..base.errors import InputError, unknown
from ..base.logs import log
from . import hooks
from .dataset import Dataset
from .dataset_spec import DatasetSpec, own_footage
from .experiment import DEFAULT_PROTOCOL, Experiment
from .hooks import CommandSpec
from .tracker import TrackerSpec
from .user_files import UserFile, class_in, contained, describe_failure, import_file

if TYPE_CHECKING:
    from .metric import Metric

BUILT_IN_EXPERIMENTS = "harness.experiments.plugin"


class _Named(Protocol):
    @property
    def name(self) -> str: ...


class Entry[Spec: _Named](NamedTuple):
    spec: Spec
    origin: str


class Found(NamedTuple):
    spec: TrackerSpec
    file: UserFile | None = None
    """The user's file that it came from."""
    as_plugin: bool = False


class Registry:
    def __init__(self, files: Iterable[Path | UserFile] = (), *, installed: bool = True) -> None:
        self.manager = pluggy.PluginManager("harness")
        self.manager.add_hookspecs(hooks)
        self.broken: dict[str, str] = {}
        """The error of each plugin that failed, by origin."""
        self.files: dict[str, UserFile] = {}
        """Users' plugin files, by origin."""
        if installed:
            from importlib.metadata import entry_points

            self._register(BUILT_IN_EXPERIMENTS, partial(import_module, BUILT_IN_EXPERIMENTS))
            for point in entry_points(group="harness"):
                self._register(point.value, point.load)
        for given in dict.fromkeys(files):
            file = given if isinstance(given, UserFile) else UserFile.read(given)
            origin = str(file.path if given is file else given)
            if file not in self.files.values() and self._register(origin, partial(_plugin_in, file)):
                self.files[origin] = file

    def _register(self, origin: str, load: Callable[[], object]) -> bool:
        try:
            with contained():
                plugin = load()
            if not self.manager.is_registered(plugin):
                self.manager.register(plugin, origin)
            if mistakes := " ".join(self._missed_hooks(plugin)):
                self.broken[origin] = mistakes  # its other hooks still work
            elif not self.manager.get_hookcallers(plugin):
                raise InputError("It has no function marked @harness.hookimpl.")
        except (Exception, SystemExit) as error:
            self.broken[origin] = describe_failure(error)
            return False
        return True

    def _missed_hooks(self, plugin: object) -> Iterator[str]:
        """Functions that were meant as hooks, but that nothing would call."""
        known = [name for name in vars(hooks) if name.startswith("harness_")]
        for name in dir(plugin):
            if options := self.manager.parse_hookimpl_opts(plugin, name):
                hook = options.get("specname") or name
                if hook not in known and not options.get("optionalhook"):
                    yield str(unknown("hook", hook, known))
            elif name.startswith("harness") and (nearest := get_close_matches(name.lower(), known, 1, 0.85)):
                renamed = "" if name in known else f", and the name {nearest[0]}"
                yield f"{name} is never called: it needs @harness.hookimpl{renamed}."

    def warn_of_broken(self) -> None:
        """Hooks are called only when needed, and those for metrics are needed last, so they are tried here."""
        _ = self.metrics
        for origin, error in self.broken.items():
            log.warning("The plugin %s is broken: %s", origin, error)

    def _collect[Spec: _Named](self, hook: str, kind: type[Spec]) -> list[Entry[Spec]]:
        """Calls the hook for one plugin at a time, so that an error is that plugin's alone."""
        entries: list[Entry[Spec]] = []
        implementations = getattr(self.manager.hook, hook).get_hookimpls()
        for origin, plugin in {each.plugin_name: each.plugin for each in implementations}.items():
            call = self.manager.subset_hook_caller(hook, self.manager.get_plugins() - {plugin})
            try:
                with contained():
                    entries += [Entry(spec, origin) for offered in call() for spec in _checked(offered, hook, kind)]
            except (Exception, SystemExit) as error:
                self.broken[origin] = describe_failure(error)
        return entries

    @cached_property
    def trackers(self) -> list[Entry[TrackerSpec]]:
        return self._collect("harness_add_trackers", TrackerSpec)

    @cached_property
    def datasets(self) -> list[Entry[DatasetSpec]]:
        return self._collect("harness_add_datasets", DatasetSpec)

    @cached_property
    def experiments(self) -> list[Entry[Experiment]]:
        return self._collect("harness_add_experiments", Experiment)  # type: ignore[type-abstract]

    @cached_property
    def commands(self) -> list[Entry[CommandSpec]]:
        return self._collect("harness_add_commands", CommandSpec)

    @cached_property
    def metrics(self) -> list[Metric]:
        from .metric import Metric

        entries = self._collect("harness_add_metrics", Metric)
        for metric, origin in entries:
            if metric.function is None:
                raise InputError(f"The metric '{metric.name}' of {origin} needs a function of the boxes and the truth.")
        return [self.one(entries, "metric", metric.name).spec for metric, _ in entries]

    def one[Spec: _Named](self, entries: list[Entry[Spec]], kind: str, name: str) -> Entry[Spec]:
        found = [entry for entry in entries if entry.spec.name == name]
        found = found or [entry for entry in entries if entry.spec.name.lower() == name.lower()]
        if len(found) > 1:
            raise InputError(f"Two plugins define the {kind} '{name}': {found[0].origin} and {found[1].origin}.")
        if not found:
            causes = "".join(f" The plugin {origin} is broken: {why}" for origin, why in self.broken.items())
            raise InputError(f"{unknown(kind, name, (entry.spec.name for entry in entries))}{causes}")
        return found[0]

    def dataset(self, name: str, root: Path | None = None, attributes: str | None = None) -> Dataset:
        """With its own experiment. With `attributes="root"`, the root's label files take the place of built-in ones."""
        spec = self.one(self.datasets, "dataset", name).spec
        return Dataset.open(spec, self.experiment(spec.experiment), root, attributes)

    @property
    def default_dataset(self) -> str:
        """The name of the one to use when none is named."""
        if not (names := [spec.name for spec, _ in self.datasets if spec.is_default]):
            raise InputError(f"No plugin offers a default dataset. Broken plugins: {self.broken or 'none'}.")
        return names[0]

    def experiment(self, name: str) -> Experiment:
        return self.one(self.experiments, "experiment", name).spec

    def protocol(self, name: str) -> str:
        """The name as experiments spell it. Any that one of them has is known."""
        known = {DEFAULT_PROTOCOL, *(each for experiment, _ in self.experiments for each in experiment.protocols)}
        if not (found := [each for each in known if each.lower() == name.lower()]):
            raise unknown("protocol", name, known)
        return found[0]

    def write_report(self, evaluations: Iterable[Any], out: Path) -> Path:
        written: Path | None = self.manager.hook.harness_write_report(evaluations=list(evaluations), out=out)
        if written is None:
            raise InputError(f"No plugin writes reports. Broken plugins: {self.broken or 'none'}.")
        return Path(written).absolute()

    def footage(self, entry: str) -> str:
        """The footage key of `dataset/sequence`, whether or not that dataset is installed."""
        name, _, sequence = entry.partition("/")
        spec = next((spec for spec, _ in self.datasets if spec.name.lower() == name.lower()), None)
        return spec.footage(sequence) if spec else own_footage(name, sequence)

    def find_trackers(self, wanted: str) -> list[Found]:
        """By registered name, glob, or `file.py:Class`."""
        if reference := class_reference(wanted):
            return [Found(TrackerSpec(reference[1], class_in(*reference)), reference[0])]
        if wanted.lower().endswith((".toml", ".ini")):
            raise InputError(f"Name the file and one of its trackers: --plugin {wanted} --tracker NAME.")
        if wanted.endswith(".py"):
            raise InputError(f"Name the class too: --tracker {wanted}:ClassName.")
        names = dict.fromkeys(entry.spec.name for entry in self.trackers)
        matches = [] if wanted in names else [name for name in names if fnmatchcase(name, wanted)]
        entries = (self.one(self.trackers, "tracker", name) for name in matches or [wanted])
        return [Found(spec, self.files.get(origin), as_plugin=True) for spec, origin in entries]


def _checked[Spec: _Named](offered: object, hook: str, kind: type[Spec]) -> Iterator[Spec]:
    if not isinstance(offered, Iterable):
        raise InputError(f"{hook} must return a list of harness.{kind.__name__}.")
    for spec in offered:
        if not isinstance(spec, kind):
            raise InputError(f"{hook} returned {spec!r}, not a harness.{kind.__name__}.")
        if not getattr(spec, "name", ""):
            raise InputError(f"{hook} returned a {type(spec).__name__} that has no `name`.")
        yield spec


def _plugin_in(file: UserFile) -> object:
    if file.is_code:
        return import_file(file)
    return resolve_name("harness.adapters.entries:Entries")(file)  # a built-in plugin, and so found by name


def class_reference(wanted: str) -> tuple[UserFile, str] | None:
    """The two parts of `file.py:Class`."""
    file, _, attribute = wanted.rpartition(":")
    return (UserFile.read(Path(file)), attribute) if file.endswith(".py") else None
