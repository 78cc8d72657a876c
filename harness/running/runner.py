"""Runs trackers on a dataset, resuming whatever is already done."""

import platform
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from itertools import batched
from pathlib import Path
from pickle import PicklingError

from ..adapters.interpreter.client import versions_under
from ..base.errors import InputError, listing
from ..base.limits import DEFAULT_TIMEOUT
from ..base.logs import log
from ..base.machine import describe_hardware
from ..base.progress import Bar
from ..contracts.dataset import Dataset
from ..results.bundles import write_bundles
from ..results.reading import ResultSet, folder_name
from ..results.record import RunRecord
from ..results.writing import RunFolder
from .instances import Instance
from .labels import for_the_record, label
from .plan import PlannedEpisode, plan_episodes
from .resolving import in_this_process
from .reuse.caller_globals import remember_unchanged
from .reuse.identity import identity, remarks
from .reuse.stored import StoredResults
from .scheduler import Assignment, Scheduler
from .setups import Setup
from .task_queue import TaskQueue
from .tracker_progress import TrackerProgress
from .workers.conversation import Worker
from .workers.forking import sharing_imports
from .workers.frame_cache import cache_budget
from .workers.messages import WorkerConfig
from .workers.resources import Pool, Resources


@dataclass(frozen=True)
class Run:
    setups: Sequence[Setup]
    dataset: Dataset
    protocol: str
    results: Path
    plugin_files: Sequence[Path] = ()
    resources: Resources = field(default_factory=Resources)
    timeout: float = DEFAULT_TIMEOUT
    force: bool = False

    @sharing_imports()
    def execute(self) -> list[ResultSet]:
        """Each tracker's results, which say where it failed. One whose results are unconfirmed is left out."""
        if not 0 < self.timeout < 1e6:
            raise InputError("--timeout must be a positive number of seconds.")
        setups = [self._fitted(setup) for setup in self.setups]
        folders = {setup: self._folder(setup) for setup in setups}
        plan = plan_episodes(self.dataset, self.protocol)
        with ExitStack() as stack:
            pool = stack.enter_context(self.resources.acquired(setups))
            for setup, folder in folders.items():
                former = folder.path.with_name(folder_name(label(setup.spec.name, setup.changes)))
                stack.enter_context(folder.claimed(folder.path if setup.given_label else former))
            configs = {setup: self._config([setup], pool) for setup in folders}
            trackers = self._open(folders, configs, plan, pool)
            bar = Bar(self.dataset.spec.name, "frames", live=self.resources.workers != 0)  # it would cover a debugger
            queues = [TaskQueue(group, plan, bar.grow) for group in self._groups(trackers)]
            if trackers and not bar.total:
                log.info("Nothing to run: the stored results are current. --force redoes them.")
            if assignments := list(self._assign(queues, pool)):
                with bar:
                    Scheduler(assignments, bar.advance).run()
            for progress in trackers:
                write_bundles(progress.folder, self.dataset, self.protocol)
        for progress in trackers:
            setup, found = progress.setup, progress.folder.record.dependencies
            remember_unchanged(configs[setup].caller_globals, setup.home, found)
            for remark in remarks(found):
                log.warning("%s: %s", setup.label, remark)
        if refusals := dict.fromkeys(progress.refusal for progress in trackers if progress.refusal):
            raise InputError(" ".join(refusals))
        if unreadable := dict.fromkeys(error for progress in trackers for error in progress.bad_input):
            raise InputError(f"{listing(unreadable, 3)} The other sequences' results are stored.")
        return [ResultSet(progress.folder.path) for progress in trackers]

    def _fitted(self, setup: Setup) -> Setup:
        """To the dataset, and to where it runs. An instance stays in this process unless workers are asked for."""
        workers, fitted = self.resources.workers, setup.on(self.dataset.spec)
        stays = workers is None and not self.resources.ray and isinstance(setup.spec.factory, Instance)
        return in_this_process(fitted) if workers == 0 or stays else fitted

    def _open(
        self,
        folders: dict[Setup, RunFolder],
        configs: dict[Setup, WorkerConfig],
        plan: list[PlannedEpisode],
        pool: Pool,
    ) -> list[TrackerProgress]:
        """Confirms the stored results, with as many workers at once as every tracker may have."""
        stored = StoredResults(self.dataset, self.protocol, plan, force=self.force)
        size = min((pool.size(setup) for setup in folders), default=1)
        started: list[Worker] = []

        def launch(setup: Setup, number: int) -> Worker:
            started.append(worker := pool.launcher(setup)(number))
            return worker

        def open_one(setup: Setup, number: int) -> bool:
            return stored.open(setup, folders[setup], configs[setup], partial(launch, setup, number))

        usable = {setup: open_one(setup, 0) for setup in folders if setup.in_process}
        setups = [setup for setup in folders if not setup.in_process]
        with ThreadPoolExecutor(size) as threads:
            try:
                for together in batched(setups, size, strict=False):
                    usable.update(zip(together, threads.map(open_one, together, range(size)), strict=True))
            except BaseException:  # such as Ctrl-C
                for worker in started[-2 * size :]:
                    worker.stop()
                raise
        repetitions = self.dataset.experiment.repetitions(self.protocol)
        return [
            TrackerProgress(setup, folders[setup], repetitions, redo=self.force) for setup in folders if usable[setup]
        ]

    def _config(self, setups: list[Setup], pool: Pool) -> WorkerConfig:
        try:
            config = WorkerConfig.for_setups(setups, self.timeout, self.plugin_files)
        except (TypeError, AttributeError, PicklingError) as error:
            raise InputError(
                f"{setups[0].label} cannot be sent to a worker process ({error}). Create such objects in its __init__."
            ) from error
        experiment = self.dataset.experiment
        unwatched = tuple(folder.resolve() for folder in (self.results, self.dataset.root) if folder)
        return config._replace(
            may_batch=experiment.may_batch and not experiment.depends_on_speed,
            keeps_polygons=experiment.layout.has_codes,
            cache_bytes=cache_budget(pool.size(setups[0])),
            read_ahead=not config.in_process and pool.cores > pool.size(setups[0]) * self.resources.threads,
            scope=config.scope._replace(unwatched=unwatched),
        )

    def _folder(self, setup: Setup) -> RunFolder:
        facts, dataset = setup.facts(), self.dataset
        record = RunRecord(
            label=setup.label,
            tracker=setup.spec.name,
            parameters={key: for_the_record(value, setup.home) for key, value in setup.parameters.items()},
            identity=identity(setup, facts),
            dataset=dataset.spec.name,
            root=str(dataset.root) if dataset.root else None,
            protocol=self.protocol,
            experiment=dataset.experiment.name,
            sequences=[sequence.name for sequence in dataset.sequences],
            home=str(setup.home),
            plugins=[str(file) for file in self.plugin_files],
            tuned_on=list(facts.tuned_on),
            trained_on=list(facts.trained_on),
            note=facts.note,
            details=dict(facts.details),
            environment=_environment(self.resources, setup),
        )
        return RunFolder(
            self.results / folder_name(dataset.folder) / folder_name(setup.label), record, dataset.experiment.layout
        )

    def _groups(self, trackers: list[TrackerProgress]) -> list[list[TrackerProgress]]:
        """Only trackers of one file share a worker, since what is loaded there counts for all of them."""
        groups: dict[object, list[TrackerProgress]] = {}
        for each in trackers:
            setup = each.setup
            shares = setup.spec.shares_process and setup.deterministic and not self.dataset.experiment.depends_on_speed
            kind = setup.source, setup.as_plugin, setup.python, setup.in_process, setup.is_live
            groups.setdefault(kind if shares else each, []).append(each)
        return list(groups.values())

    def _assign(self, queues: list[TaskQueue], pool: Pool) -> Iterator[Assignment]:
        first = 0
        for queue in (each for each in queues if each.tasks):
            size = pool.size(queue.trackers[0].setup)
            # Taking turns to start lets trackers with few tasks run side by side.
            queue.divide([(first + offset) % size for offset in range(size)])
            first += len(queue.tasks)
            setups = [progress.setup for progress in queue.trackers]
            yield Assignment(queue, self._config(setups, pool), pool.launcher(setups[0]))


def _environment(resources: Resources, setup: Setup) -> dict[str, str]:
    facts = {
        "date": time.strftime("%Y-%m-%d %H:%M:%S"),
        "hardware": "a Ray cluster" if resources.ray else describe_hardware(),
        "threads": str(resources.threads),
        "python": platform.python_version(),
    }
    libraries = () if setup.python else ("numpy", "torch", "opencv-contrib-python-headless")
    for package in ("tsdtrack-harness", *libraries):
        with suppress(PackageNotFoundError):
            facts[package] = version(package)
    return facts | (versions_under(setup.python) if setup.python else {})
