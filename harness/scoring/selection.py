"""Works out which results to score on which dataset, from what the user named and what runs remember."""

from collections import abc, defaultdict
from dataclasses import dataclass
from pathlib import Path

from ..dataset import RESET_SUFFIX, Dataset, Experiment
from ..errors import InputError, listing
from ..frames import visible_entries
from ..logs import log
from ..protocols import protocol_named
from ..registry import Registry
from ..results.reading import ResultSet, folder_name, open_results
from .evaluation import Evaluation, evaluate


@dataclass(frozen=True)
class Selection:
    paths: abc.Sequence[Path] = ()
    dataset: str | None = None
    root: Path | None = None
    results: Path = Path("results")
    sequences: abc.Sequence[str] = ()
    protocol: str = "official"
    common: bool = False
    plugins: abc.Sequence[Path] = ()

    def evaluate(self) -> list[Evaluation]:
        protocol, registry, groups = protocol_named(self.protocol), Registry(self.plugins), self._groups()
        if self.root and len({name for name, _ in groups}) > 1:
            raise InputError("These results are for several datasets: with --root, say which with --dataset.")
        datasets = [(self._open(registry, *key, sets), sets) for key, sets in groups.items()]
        # Among several datasets, one that cannot be scored here should not stop the others.
        possible = [each for each in datasets if not each[0].withheld and protocol.covers(each[0].spec)]
        return [evaluate(dataset, sets, protocol, common=self.common) for dataset, sets in possible or datasets]

    def _groups(self) -> dict[tuple[str, bool], list[ResultSet]]:
        """By dataset, and by whether they come from the reset experiment."""
        groups = defaultdict(list)
        for each in open_results(self.paths or self._stored()):
            if not self.paths and each.record and not each.receipts:
                log.warning("Left out: %s, whose run finished no sequence.", each.path)
                continue
            name = self.dataset or (each.record.dataset if each.record else "" if self.paths else each.path.parent.name)
            if not name:
                raise InputError(f"{each.path} does not say what it was run on: pass --dataset NAME --root DIR.")
            if self.paths or not each.record or each.record.dataset == name.lower() or not self.dataset:
                groups[name, bool(each.record and each.record.experiment == Experiment.RESET)].append(each)
        if not groups:
            wanted = f" for {self.dataset}" if self.dataset else ""
            raise InputError(f"There are no results{wanted} under {self.results}. Make some with `harness run`.")
        for name, _ in list(groups):
            # Another toolkit's results cannot say which experiment they are of: they go with our own.
            if (name, True) in groups and not any(each.record for each in groups[name, False]):
                groups[name, True] += groups.pop((name, False))
        return groups

    def _stored(self) -> list[Path]:
        folders = [folder for folder in visible_entries(self.results) if folder.is_dir()]
        if self.dataset:
            own = folder_name(self.dataset).lower()
            folders = [folder for folder in folders if folder.name.lower() in (own, own + RESET_SUFFIX)]
        entries = (entry for folder in folders for entry in visible_entries(folder))
        return [entry for entry in entries if entry.is_dir() or entry.suffix == ".zip"]

    def _open(self, registry: Registry, name: str, resets: bool, sets: list[ResultSet]) -> Dataset:
        records = [each.record for each in sets if each.record]
        roots = sorted({record.root for record in records if record.root})
        if len(roots) > 1 and not self.root and name == "folder":
            raise InputError(f"These runs were on different folders ({' and '.join(roots)}): choose one with --root.")
        remembered = next((Path(root) for root in roots if Path(root).exists()), None)
        if roots and not remembered and not self.root and name == "folder":
            raise InputError(f"{roots[0]}, where these results were made, is gone: pass --root DIR.")
        files = sorted({file for record in records for file in record.plugins})
        if files and not any(entry.spec.name.lower() == name.lower() for entry in registry.datasets):
            raise InputError(f"The dataset '{name}' came from a plugin: pass --plugin {' --plugin '.join(files)}.")
        dataset = registry.dataset(name, self.root or remembered).matching(self.sequences)
        if len(records) == len(sets):  # runs on a few sequences are scored on those
            names = {sequence for record in records for sequence in record.sequences}
            asked = dataset.only(names)
            if not self.sequences and (elsewhere := names - {each.name for each in asked.sequences}):
                log.warning("Not scored, since they are not under %s: %s.", dataset.root, listing(sorted(elsewhere)))
            dataset = asked if asked.sequences else dataset
        return dataset.with_resets() if resets else dataset
