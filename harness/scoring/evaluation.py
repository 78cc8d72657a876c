"""Scores several trackers on one dataset under one protocol."""

from collections import abc
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import batched

import numpy as np

from ..base.errors import InputError
from ..base.machine import usable_cores
from ..contracts.dataset import Dataset
from ..contracts.experiment import DEFAULT_PROTOCOL
from ..contracts.metric import Metric
from ..contracts.registry import Registry
from ..contracts.scorer import Measurement, OddRows, Scorer
from ..contracts.sequence import Sequence
from ..contracts.tallies import ALL
from ..contracts.user_files import as_input_error
from ..results import parsed_files
from ..results.matching import SequenceFiles
from ..results.reading import ResultSet
from .attributes import Attributes, attributes_of
from .faults import BadFile, Indexes, bad_files, coverage_errors, in_common, index_all, one_error
from .measuring import FrameResults, Measurer
from .scores import Scores
from .speed import FPS, conditions

MEASUREMENTS_AT_ONCE = 8400
"""Trackers times sequences."""
FEWEST_AT_ONCE, MOST_AT_ONCE = 12, 30
"""Trackers in a group. Fewer are slower, and more take too much memory."""


@dataclass(frozen=True, eq=False)
class TrackerScores:
    results: ResultSet
    files: dict[str, SequenceFiles]
    scores: Scores
    odd_rows: OddRows
    untimed: int
    """Sequences without times."""

    @property
    def label(self) -> str:
        return self.results.label

    @property
    def note(self) -> str:
        return self.results.note

    def value(self, metric: Metric) -> float:
        return self.fps if metric is FPS else self.scores.value(metric)

    @property
    def fps(self) -> float:
        """Over all the scored sequences. A batched run of format 1 has only the figure that it stored."""
        if not self.untimed:
            return self.scores.value(FPS)
        record = self.results.record
        return (record.single_stream_fps if record else None) or np.nan


@dataclass(frozen=True, eq=False)
class Evaluation:
    dataset: Dataset
    """Only the sequences that were scored."""
    protocol: str
    scorer: Scorer
    registry: Registry
    attributes: Attributes
    sets: abc.Sequence[ResultSet]
    """All that were given, ranked or not."""
    trackers: list[TrackerScores]
    """Best first."""
    footage: abc.Mapping[str, str]
    """The footage key of each `dataset/sequence` that a tracker was tuned or trained on."""
    failed: dict[str, dict[str, str]] = field(default_factory=dict)
    """Trackers that are not ranked, with their error on each sequence."""
    not_in_common: abc.Sequence[str] = ()
    """The sequences that `--common` left out."""
    bad_files: abc.Sequence[BadFile] = ()
    """Why it left out those that were not just missing."""
    left_out: dict[ResultSet, InputError] = field(default_factory=dict)
    """Folders under `--results` that could not be scored."""
    renamed: abc.Collection[ResultSet] = ()
    """Those whose label was given as `NAME=DIR`."""
    options: abc.Sequence[str] = ()
    """The `--sequence`, `--plugin` and `--attributes` that were given."""

    @cached_property
    def timed_under(self) -> set[str]:
        """The conditions under which the trackers that have an FPS were timed."""
        return {conditions(each.results) for each in self.trackers if not np.isnan(each.fps)}

    def tuned(self, tracker: TrackerScores) -> list[bool]:
        """For each sequence, whether the tracker's weights or settings were chosen on its footage."""
        return self._among(tracker.results.record.tuned_on if tracker.results.record else [])

    def trained(self, tracker: TrackerScores) -> list[bool]:
        """For each sequence, whether its footage is in the tracker's training data."""
        return self._among(tracker.results.record.trained_on if tracker.results.record else [])

    def seen(self, tracker: TrackerScores) -> list[bool]:
        """For each sequence, whether the tracker was tuned or trained on it."""
        return [tuned or trained for tuned, trained in zip(self.tuned(tracker), self.trained(tracker), strict=True)]

    def _among(self, entries: list[str]) -> list[bool]:
        used = {self.footage[entry] for entry in entries}
        return [bool(used) and self.dataset.spec.footage(each.name) in used for each in self.dataset.sequences]

    @property
    def metrics(self) -> abc.Sequence[Metric]:
        """The experiment's, and then those of plugins. The first ranks the trackers."""
        return self.scorer.metrics

    @property
    def protocols(self) -> abc.Mapping[str, str]:
        """Those that can score these results, each with its description. Empty if they all score them alike."""
        return self.dataset.experiment.protocols

    def under(self, protocol: str, sets: abc.Sequence[ResultSet] | None = None) -> Evaluation:
        """The ranked trackers, or some of them, as another protocol scores them."""
        indexes = {each.results: each.files for each in self.trackers if sets is None or each.results in sets}
        return _evaluate(self.dataset, indexes, protocol, self.registry)

    def frames(self, sequence: Sequence, trackers: abc.Sequence[TrackerScores] | None = None) -> list[FrameResults]:
        """Each tracker's frame-by-frame results, read again: keeping them all would take much memory."""
        stored = [
            (each.results, each.files[sequence.name]) for each in (self.trackers if trackers is None else trackers)
        ]
        return Measurer(self.dataset, self.protocol, self.scorer).frames(sequence, stored)


def scorer_for(dataset: Dataset, protocol: str, registry: Registry) -> Scorer:
    """The experiment's, with the metrics of plugins."""
    dataset.experiment.check_protocol(protocol)
    with as_input_error(f"The {dataset.experiment.name} experiment could not make its scorer"):
        scorer = copy(dataset.experiment.scorer(dataset.spec, dataset.sequences, protocol))
        taken = {name for metric in (*scorer.metrics, FPS) for name in (metric.name, metric.tally)}
    if not scorer.metrics:
        raise InputError(f"The scorer of the {dataset.experiment.name} experiment has no metrics.")
    if clashing := [metric.name for metric in registry.metrics if metric.name in taken]:
        raise InputError(f"A plugin's metric is named '{clashing[0]}', as is one of {dataset.experiment.name}'s own.")
    scorer.metrics = [*scorer.metrics, *registry.metrics]
    return scorer


def evaluate(
    dataset: Dataset,
    sets: abc.Sequence[ResultSet],
    protocol: str = DEFAULT_PROTOCOL,
    *,
    common: bool = False,
    registry: Registry | None = None,
) -> Evaluation:
    if dataset.withheld:
        raise InputError(no_labels(dataset))
    dataset, registry = dataset.labelled(), registry or Registry()
    indexes, errors = index_all(dataset, sets, protocol)
    scored = in_common(dataset, indexes) if common else dataset
    errors += coverage_errors(scored, indexes)
    first_error = None
    if not errors:
        try:
            return _with_omitted(_evaluate(scored, indexes, protocol, registry), dataset)
        except InputError as error:
            first_error = error
    files = bad_files(Measurer(scored, protocol, scorer_for(scored, protocol, registry)), indexes)
    if first_error and not files:
        raise first_error
    sound = scored.only({each.name for each in scored.sequences} - {each.sequence for each in files})
    can_go_on = bool(sound.sequences) and all(each.is_alone for each in files)
    if errors or not (common and can_go_on):
        advice = "Mend the files, or pass --common to leave their sequences out for all trackers."
        raise one_error(errors, files, advice if files and can_go_on and not common else "")
    return _with_omitted(replace(_evaluate(sound, indexes, protocol, registry), bad_files=files), dataset)


def _with_omitted(evaluation: Evaluation, chosen: Dataset) -> Evaluation:
    scored = {each.name for each in evaluation.dataset.sequences}
    return replace(evaluation, not_in_common=[each.name for each in chosen.sequences if each.name not in scored])


def _evaluate(dataset: Dataset, indexes: Indexes, protocol: str, registry: Registry) -> Evaluation:
    sets, names = list(indexes), [sequence.name for sequence in dataset.sequences]
    errors = {each: {name: each.failures[name] for name in names if name in each.failures} for each in sets}
    failed = {each.label: errors[each] for each in sets if errors[each]}
    complete = [each for each in sets if each.label not in failed]
    scorer = scorer_for(dataset, protocol, registry)
    measurer, attributes = Measurer(dataset, protocol, scorer), attributes_of(dataset, by_tags=scorer.uses_tags)

    parsed_files.kept.expect(len(complete) * sum(len(each.boxes) for each in dataset.sequences))
    trackers = []
    # A group at a time, since measurements take several times the memory of the scores that are made of them.
    at_once = min(max(MEASUREMENTS_AT_ONCE // len(names), FEWEST_AT_ONCE), MOST_AT_ONCE)
    for together in batched(complete, at_once, strict=False):
        group = {each: indexes[each] for each in together}
        trackers += _score_group(measurer, group, attributes)
    trackers.sort(key=lambda tracker: _rank(tracker, scorer.metrics[0]))
    return Evaluation(dataset, protocol, scorer, registry, attributes, sets, trackers, _footage(sets, registry), failed)


def _score_group(measurer: Measurer, indexes: Indexes, attributes: Attributes) -> list[TrackerScores]:
    def measure_all(sequence: Sequence) -> list[Measurement]:
        group, kept = [(each, index[sequence.name]) for each, index in indexes.items()], []
        for (each, files), own in zip(group, measurer.measure(sequence, group), strict=True):
            own.tallies[ALL, FPS.tally] = measurer.speed(sequence, each, files)
            kept.append(Measurement(own.tallies, odd_rows=own.odd_rows, extra=own.extra))
        return kept

    with ThreadPoolExecutor(usable_cores()) as pool:
        by_tracker = zip(*pool.map(measure_all, measurer.dataset.sequences), strict=True)
    trackers = []
    for (each, index), measured in zip(indexes.items(), by_tracker, strict=True):
        tallies = measurer.combine(list(measured))
        untimed = sum(not own[ALL, FPS.tally].weight[0] for own in tallies)
        odd_rows = OddRows.total(own.odd_rows for own in measured)
        scores = Scores(tallies, attributes.members, measurer.scorer.metrics)
        trackers.append(TrackerScores(each, index, scores, odd_rows, untimed))
    return trackers


def _rank(tracker: TrackerScores, lead: Metric) -> float:
    """Lowest for the best."""
    value = tracker.scores.value(lead)
    if np.isnan(value):
        return np.inf
    return -value if lead.higher_is_better else value


def _footage(sets: abc.Sequence[ResultSet], registry: Registry) -> dict[str, str]:
    entries = {entry for each in sets if each.record for entry in (*each.record.tuned_on, *each.record.trained_on)}
    return {entry: registry.footage(entry) for entry in entries}


def no_labels(dataset: Dataset) -> str:
    name = dataset.spec.name
    if dataset.spec.submission is None:
        return f"{name} has only a first box for each sequence, so there is nothing to score against."
    return (
        f"The labels of {name} are withheld, so only its server can score it. Make the zip to submit with "
        f"`harness export RESULT_DIR --dataset {name} --root DIR --out FILE.zip`."
    )
