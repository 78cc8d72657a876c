"""Works out which runs the papers' tables need, on the datasets at hand."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness import Dataset, InputError, Registry, log, usual_root
from harness.files import visible_entries
from harness.running import Setting, Setup, identity, problems, resolve, usable_cores
from harness.scoring import ResultSet, folder_name, remembered_root

from . import cited
from .cited import PaperTable

# For the estimate alone: frames a second on one recent x86 core.
RESNET_RATE, SMALL_RATE = 28, 55


def _stored(results: Path, folder: str) -> list[Path]:
    place = results / folder_name(folder)
    return [each for each in visible_entries(place) if each.is_dir()] if place.is_dir() else []


def _is_like(stored: ResultSet, setup: Setup) -> bool:
    """As far as weights and numeric parameters tell. Only the run itself can confirm the rest."""
    if not (record := stored.record):
        return False
    numbers = {key: value for key, value in setup.parameters.items() if isinstance(value, int | float)}
    same_weights = record.identity["weights"] == identity(setup, setup.facts())["weights"]
    return same_weights and numbers.items() <= record.parameters.items()


@dataclass(frozen=True)
class Step:
    dataset: Dataset
    protocol: str
    fills: Mapping[Setup, Sequence[PaperTable]]
    """Each run, with the tables that it fills."""

    def frames_left(self, setup: Setup, results: Path) -> int:
        folder = results / folder_name(self.dataset.folder) / folder_name(setup.label)
        stored = ResultSet(folder) if folder.is_dir() else None
        done = stored.index(self.dataset).keys() - stored.failures.keys() if stored and _is_like(stored, setup) else ()
        return sum(len(each.boxes) for each in self.dataset.sequences if each.name not in done)

    def added_results(self, results: Path) -> Iterator[ResultSet]:
        """Complete results that the user put beside the planned ones, such as a full-size baseline's."""
        planned, total = {folder_name(setup.label) for setup in self.fills}, len(self.dataset.sequences)
        for each in (ResultSet(path) for path in _stored(results, self.dataset.folder) if path.name not in planned):
            if (count := len(each.index(self.dataset))) == total:
                yield each
            else:
                log.warning("Left out: %s, which has results for %d of %d sequences.", each.path, count, total)


def _remembered_root(name: str, results: Path) -> Path | None:
    return next(filter(None, (remembered_root(ResultSet(path)) for path in _stored(results, name))), None)


def datasets_at_hand(registry: Registry, results: Path) -> dict[str, Dataset]:
    """By results folder, so a one-pass dataset is there twice: plain, and with resets."""
    found = {}
    for name in dict.fromkeys(name for names in cited.NEAREST.values() for name in names):
        spec = registry.one(registry.datasets, "dataset", name).spec
        # An empty cell may have been filled from a copy elsewhere, when this one has no frames.
        for root in dict.fromkeys(filter(None, (usual_root(spec), _remembered_root(name, results)))):
            try:
                dataset = registry.dataset(name, root)
                if problem := next(problems(dataset), None):
                    raise InputError(problem)
                found[name] = dataset
                break
            except InputError as error:
                log.info("Not using %s at %s: %s", name, root, error)
    if not found.keys() & set(cited.ONE_PASS):
        log.info("No one-pass benchmark was found under $HARNESS_DATA, so the synthetic demo stands in.")
        found["demo"] = registry.dataset("demo")
    with_resets = (
        found[name].with_experiment(registry.experiment(cited.RESET)) for name in found if name in cited.ONE_PASS
    )
    return found | {each.folder: each for each in with_resets}


def _refusal(setup: Setup) -> InputError | None:
    try:
        setup.facts()
    except InputError as error:
        return error
    return None


def _runnable(setups: Iterable[Setup]) -> Iterator[Setup]:
    """A tracker that ships no weights is passed over. A setting that stops one from running is an error."""
    for setup in setups:
        if not (error := _refusal(setup)):
            yield setup
        elif "weights" in setup.changes or not _refusal(replace(setup, changes={})):
            raise error


def choose_setups(registry: Registry, names: Sequence[str], settings: Sequence[Setting]) -> list[Setup]:
    """As `harness run` would, except that `weights=FILE` goes only to the trackers whose network the file holds."""
    others = list(_runnable(resolve(registry, names, [each for each in settings if each[0] != "weights"])))
    files = [each for each in settings if each[0] == "weights"]
    fitted: list[Setup] = []
    for file in files:
        tried = resolve(registry, names, [file, *(each for each in settings if not each[0].endswith("weights"))])
        errors = [_refusal(setup) for setup in tried]
        if all(errors):
            raise InputError(f"--set weights={file[1]} fits none of these tables' trackers. {errors[-1]}")
        fitting = [setup for setup, error in zip(tried, errors, strict=True) if not error]
        log.info("%s goes to %s.", file[1], ", ".join(dict.fromkeys(setup.spec.name for setup in fitting)))
        fitted += fitting
    replaced = {setup.spec.name for setup in fitted}
    kept = [setup for setup in others if setup.spec.name not in replaced or "weights" in setup.changes]
    return list({setup.label: setup for setup in (*fitted, *kept)}.values())


def plan(registry: Registry, tables: Sequence[PaperTable], settings: Sequence[Setting], results: Path) -> list[Step]:
    at_hand = datasets_at_hand(registry, results)
    protocols: dict[str, str] = {}
    wanted: dict[str, dict[str, list[PaperTable]]] = {}
    for table in tables:
        folders = dict.fromkeys(filter(None, (table.nearest(column, at_hand) for column in table.columns)))
        if not folders:
            log.info("%s stays empty: it needs %s.", table.title, " or ".join(cited.NEAREST[table.datasets[0]]))
        for folder in folders:
            protocols.setdefault(folder, table.protocol)
            for row in (row for row in table.all_rows if row.tracker):
                wanted.setdefault(folder, {}).setdefault(row.tracker, []).append(table)
    if not wanted:
        raise InputError("None of these tables' datasets is here. Set HARNESS_DATA to the folder that holds them.")
    names = list(dict.fromkeys(name for trackers in wanted.values() for name in trackers))
    setups = choose_setups(registry, names, settings)
    if not setups and (error := _refusal(resolve(registry, names[:1], [])[0])):
        raise error
    if lacking := [name for name in names if all(setup.spec.name != name for setup in setups)]:
        log.info("Not run, for lack of weights: %s. Give them with --set NAME:weights=FILE.", ", ".join(lacking))
    return [
        Step(
            at_hand[folder],
            protocols[folder],
            {setup: fills for name, fills in trackers.items() for setup in setups if setup.spec.name == name},
        )
        for folder, trackers in wanted.items()
    ]


def describe(steps: list[Step], results: Path) -> Iterator[str]:
    seconds = 0.0
    for step in steps:
        yield f"{step.dataset.folder} ({step.dataset.coverage}, {step.protocol} protocol):"
        for setup, tables in step.fills.items():
            keys, frames = sorted({key for table in tables for key in table.keys}), step.frames_left(setup, results)
            filled = f"Table{'s' * (len(keys) > 1)} {', '.join(keys)}"
            yield f"  {setup.label} fills {filled}{'' if frames else ' (done already)'}"
            heavy = "resnet50" in str(setup.facts().details.get("backbone"))
            seconds += 8 + frames / usable_cores() / (RESNET_RATE if heavy else SMALL_RATE) if frames else 0
    duration = f"{seconds / 3600:.1f} hours" if seconds > 5400 else f"{max(round(seconds / 60), 1)} min"
    cores = f"{usable_cores()} CPU cores with VNNI and bfloat16"
    yield f"That takes roughly {duration} on {cores}, up to four times as long without."
    yield "A GPU is used if there is one. It resumes if interrupted."
