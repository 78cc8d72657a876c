"""A run as a user asks for it, from the command line or from Python."""

from collections import abc
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from ..logs import log
from ..protocols import protocol_named
from ..registry import Registry
from ..scoring.evaluation import Evaluation, evaluate, no_labels
from .resources import Resources
from .runner import Run
from .setups import Setting, resolve


class Outcome(NamedTuple):
    evaluations: list[Evaluation]
    """Empty where the labels are withheld."""
    failed: bool
    report: Path | None


@dataclass(frozen=True, kw_only=True)
class Request:
    trackers: abc.Sequence[Any]
    settings: abc.Sequence[Setting]
    dataset: str
    root: Path | None
    sequences: abc.Sequence[str]
    protocol: str
    results: Path
    plugins: abc.Sequence[Path]
    resources: Resources
    timeout: float
    reset: bool
    force: bool
    report: bool

    def carry_out(self) -> Outcome:
        registry, protocol = Registry(self.plugins), protocol_named(self.protocol)
        setups = resolve(registry, self.trackers, self.settings)
        for origin, error in registry.broken.items():
            log.warning("The plugin %s is broken: %s", origin, error)
        dataset = registry.dataset(self.dataset, self.root).matching(self.sequences)
        dataset = dataset.with_resets() if self.reset else dataset
        plugins = [file.path for file in registry.files.values()]
        stored = Run(
            setups, dataset, protocol, self.results, plugins, self.resources, self.timeout, self.force
        ).execute()
        failed = any(each.name in results.failures for results in stored for each in dataset.sequences)
        if dataset.withheld:
            log.info("%s The results are in %s.", no_labels(dataset), stored[0].path.parent)
            return Outcome([], failed, None)
        evaluations = [evaluate(dataset, stored, protocol)]
        return Outcome(evaluations, failed, self._write_report(registry, evaluations) if self.report else None)

    def _write_report(self, registry: Registry, evaluations: list[Evaluation]) -> Path:
        out = self.results / "report.html"
        written: Path | None = registry.manager.hook.harness_write_report(evaluations=evaluations, out=out)
        if written is None:
            raise InputError(f"No plugin writes reports. Broken plugins: {registry.broken or 'none'}.")
        return written.absolute()
