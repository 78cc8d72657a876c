"""Works out what the papers' tables need from the datasets at hand, and runs what is missing."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import InputError
from harness.dataset import RESET_SUFFIX, Dataset, usual_root
from harness.frames import visible_entries
from harness.logs import log
from harness.machine import usable_cores
from harness.protocols import PROTOCOLS
from harness.registry import Registry
from harness.results.reading import ResultSet, folder_name
from harness.running.courses import problems
from harness.running.setups import Setup, resolve

from . import cited

# For the estimate alone: frames a second on one recent x86 core.
RESNET_RATE, SMALL_RATE = 28, 55


@dataclass(frozen=True)
class Step:
    dataset: Dataset
    protocol: str
    setups: list[Setup]

    def frames_left(self, setup: Setup, results: Path) -> int:
        folder = results / folder_name(self.dataset.folder) / folder_name(setup.label)
        done = ResultSet(folder).index(self.dataset) if folder.is_dir() else {}
        return sum(len(each.boxes) for each in self.dataset.sequences if each.name not in done)

    def added_results(self, results: Path) -> list[ResultSet]:
        """Complete results that the user put beside the planned ones, such as a full-size baseline's."""
        planned = {folder_name(setup.label) for setup in self.setups}
        entries = visible_entries(results / folder_name(self.dataset.folder))
        sets = (ResultSet(each) for each in entries if each.name not in planned and each.is_dir())
        return [each for each in sets if len(each.index(self.dataset)) == len(self.dataset.sequences)]


def datasets_at_hand(registry: Registry) -> dict[str, Dataset]:
    """By results folder, so a one-pass dataset is there twice: plain, and with resets."""
    found = {}
    for name in dict.fromkeys(name for names in cited.NEAREST.values() for name in names):
        if usual_root(registry.one(registry.datasets, "dataset", name).spec):
            try:
                dataset = registry.dataset(name)
                if problem := next(problems(dataset), None):
                    raise InputError(problem)
                found[name] = dataset
            except InputError as error:
                log.info("Not using %s: %s", name, error)
    if not found.keys() & set(cited.ONE_PASS):
        log.info("No one-pass benchmark was found under $HARNESS_DATA, so the synthetic demo stands in.")
        found["demo"] = registry.dataset("demo")
    return found | {name + RESET_SUFFIX: each.with_resets() for name, each in found.items() if name in cited.ONE_PASS}


def _ready(setup: Setup) -> bool:
    try:
        setup.facts()
    except InputError:
        return False
    return True


def plan(registry: Registry) -> list[Step]:
    at_hand, wanted = datasets_at_hand(registry), dict[str, tuple[str, dict[str, None]]]()
    for table in cited.tables():
        for folder in filter(None, (table.nearest(column, at_hand) for column in table.columns if column.dataset)):
            _, names = wanted.setdefault(folder, (table.protocol, {}))
            names |= dict.fromkeys(row.tracker for row in table.all_rows if row.tracker)
    return [
        Step(at_hand[folder], PROTOCOLS[protocol].name, list(filter(_ready, resolve(registry, names))))
        for folder, (protocol, names) in wanted.items()
    ]


def describe(steps: list[Step], results: Path) -> Iterator[str]:
    seconds = 0.0
    for step in steps:
        left = {setup: frames for setup in step.setups if (frames := step.frames_left(setup, results))}
        names = ", ".join(setup.label for setup in left) or "done already"
        yield f"{step.dataset.folder} ({step.dataset.coverage}, {step.protocol} protocol): {names}"
        for setup, frames in left.items():
            heavy = "resnet50" in str(setup.facts().details.get("backbone"))
            seconds += 8 + frames / usable_cores() / (RESNET_RATE if heavy else SMALL_RATE)
    duration = f"{seconds / 3600:.1f} hours" if seconds > 5400 else f"{max(round(seconds / 60), 1)} min"
    yield f"That takes roughly {duration} on {usable_cores()} CPU cores, and less on a GPU. It resumes if interrupted."
