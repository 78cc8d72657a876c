"""Works out which results to score on which dataset, from what the user named and what runs remember."""

from collections import abc
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from ..base.errors import InputError, listing, unknown
from ..base.logs import log
from ..contracts.dataset import Dataset
from ..contracts.dataset_choice import as_options, narrow
from ..contracts.experiment import DEFAULT_PROTOCOL
from ..contracts.registry import Registry
from ..results.grouping import Group, Grouping
from ..results.reading import ResultSet, tell_apart
from .evaluation import Evaluation, evaluate, no_labels
from .faults import one_error
from .named_paths import NamedPath, named_paths


@dataclass(frozen=True, kw_only=True)
class Selection:
    paths: abc.Sequence[Path | NamedPath | str] = ()
    """Text is `[NAME=]DIR`. With none, all under `results`: then what cannot be scored is named, and stops no other."""
    datasets: abc.Sequence[str] = ()
    roots: abc.Sequence[Path | None] = ()
    results: Path = Path("results")
    trackers: abc.Sequence[str] = ()
    """Globs for the labels to keep."""
    sequences: abc.Sequence[str] = ()
    experiment: str | None = None
    """By default, whichever each set of results is of."""
    protocol: str = DEFAULT_PROTOCOL
    common: bool = False
    attributes: str | None = None
    plugins: abc.Sequence[Path] = ()

    @cached_property
    def _names(self) -> dict[Path, str]:
        """Each folder, with the name that it was given or an empty one."""
        return dict(named_paths(self.paths))

    def evaluate(self) -> list[Evaluation]:
        registry = Registry(self.plugins)
        protocol = registry.protocol(self.protocol)
        experiment = registry.experiment(self.experiment).name if self.experiment else None
        if self.paths and self.results != Selection.results:
            log.warning("Only the named result folders are scored, and nothing else under %s.", self.results)
        grouping = Grouping(registry, self.datasets, self.roots, self.attributes, experiment)
        groups = grouping.of_paths(list(self._names), self._names) if self.paths else grouping.under(self.results)
        registry.warn_of_broken()
        self._refuse_namesakes(groups)
        tell_apart(group.sets for group in groups)
        groups = [Group(self._as_run(group), group.sets) for group in self._narrowed(groups)]
        scorable = [
            group for group in groups if not group.dataset.withheld and group.dataset.experiment.covers(protocol)
        ]
        for dataset in (group.dataset for group in groups if scorable and group not in scorable):
            cause = (
                no_labels(dataset) if dataset.withheld else f"{protocol} has no {dataset.experiment.name} experiment."
            )
            log.warning("Left out: %s. %s", dataset.folder, cause)
        evaluations, errors = [], []
        for group in scorable or groups:
            try:
                evaluations.append(self._evaluate(group, protocol, registry))
            except InputError as error:
                errors.append(error)
        if errors:
            raise one_error(errors)
        if not any(each.trackers or each.failed for each in evaluations):
            raise InputError("\n".join(str(error) for each in evaluations for error in each.left_out.values()))
        _warn_of_unread(groups)
        options = as_options(self.sequences, self.attributes, self.plugins)
        options += [f"--experiment={self.experiment}"] if self.experiment else []
        return [
            replace(each, options=options, renamed=[results for results in each.sets if self._is_renamed(results)])
            for each in evaluations
        ]

    def positions(self, evaluations: abc.Sequence[Evaluation]) -> dict[str, int]:
        """Where each tracker was named: among `trackers`, or else among `paths`. Empty if neither is given."""
        found: dict[str, int] = {}
        for results in (results for each in evaluations for results in (*each.sets, *each.left_out)):
            label = results.label
            if label in self.trackers:  # so that `*` and then a name puts that one last
                found[label] = self.trackers.index(label)
            elif self.trackers:
                found[label] = next(at for at, pattern in enumerate(self.trackers) if _matches(label, pattern))
            elif self.paths:
                position = list(self._names).index(results.paths[0])
                found[label] = min(position, found.get(label, position))
        return found

    def _is_renamed(self, results: ResultSet) -> bool:
        return bool(self._names.get(results.paths[0]))

    def _refuse_namesakes(self, groups: list[Group]) -> None:
        for group in groups:
            for named in filter(self._is_renamed, group.sets):
                if others := [each for each in group.sets if each.label == named.label and each is not named]:
                    raise InputError(
                        f"{named.path} and {others[0].path} would both be '{named.label}' on {group.dataset.folder}. "
                        "Give each a name of its own."
                    )

    def _narrowed(self, groups: list[Group]) -> list[Group]:
        labels = {each.label for group in groups for each in group.sets}
        wanted = set() if self.trackers else labels
        for pattern in self.trackers:
            if not (found := {label for label in labels if _matches(label, pattern)}):
                raise unknown("tracker among the results", pattern, labels)
            wanted |= found
        datasets = narrow([group.dataset for group in groups], self.sequences)
        kept = ([each for each in group.sets if each.label in wanted] for group in groups)
        narrowed = map(Group, datasets, kept, strict=True)
        return [group for group in narrowed if group.dataset.sequences and group.sets]

    def _evaluate(self, group: Group, protocol: str, registry: Registry) -> Evaluation:
        dataset, sets = group.dataset, group.sets
        if self.paths or dataset.withheld or not dataset.experiment.covers(protocol):
            return evaluate(dataset, sets, protocol, common=self.common, registry=registry)
        dataset, started = dataset.labelled(), _started(group)
        left_out = _faults(dataset, [each for each in sets if each not in started], protocol, registry, common=False)
        try:
            evaluation = evaluate(dataset, started, protocol, common=self.common, registry=registry)
        except InputError:
            left_out |= _faults(dataset, started, protocol, registry, common=self.common)
            sound = [each for each in started if each not in left_out]
            evaluation = evaluate(dataset, sound, protocol, common=self.common, registry=registry)
        return replace(evaluation, left_out=left_out)

    def _as_run(self, group: Group) -> Dataset:
        """Runs on a few sequences are scored on those. One that was interrupted does not widen the others'."""
        dataset, sets = group.dataset, group.sets if self.paths else _started(group)
        if not all(each.record for each in sets):
            return dataset
        finished = [each for each in sets if not each.interrupted]
        names = {name for each in (finished if not self.paths else []) or sets for name in each.asked}
        for each in (each for each in sets if not set(each.asked) <= names):
            log.warning("%s is unfinished: run it again to do the rest of its sequences.", each.path)
        if not self.sequences and (elsewhere := names - {each.name for each in dataset.whole}):
            log.warning("Not scored, since they are not under %s: %s.", dataset.root, listing(sorted(elsewhere)))
        asked = dataset.only(names)
        return asked if asked.sequences else dataset


def _matches(label: str, pattern: str) -> bool:
    return label == pattern or fnmatchcase(label, pattern)


def _started(group: Group) -> list[ResultSet]:
    """A folder with nothing in it must not decide which sequences the others are scored on."""
    return [each for each in group.sets if each.box_files(group.dataset) or each.failures]


def _faults(
    dataset: Dataset, sets: list[ResultSet], protocol: str, registry: Registry, *, common: bool
) -> dict[ResultSet, InputError]:
    """The error of each set that cannot be scored even alone."""
    errors = {}
    for each in sets:
        try:
            evaluate(dataset, [each], protocol, common=common, registry=registry)
        except InputError as error:
            errors[each] = error
    return errors


def _warn_of_unread(groups: list[Group]) -> None:
    for each in dict.fromkeys(each for group in groups for each in group.sets):
        datasets = [group.dataset for group in groups if each in group.sets]
        if any(map(each.box_files, datasets)):
            each.warn_of_unread(datasets)
