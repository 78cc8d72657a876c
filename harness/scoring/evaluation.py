"""Scores several trackers on one dataset under one protocol."""

from collections import abc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from ..dataset import Dataset, Experiment, Sequence, name_key
from ..errors import InputError, listing
from ..machine import usable_cores
from ..protocols import Protocol
from ..results.reading import ResultSet, SequenceFiles
from .attributes import Attributes, attributes_of
from .one_pass import OnePassScorer
from .pooled import PooledScorer
from .reset import ResetScorer, weigh_by_tags
from .scorer import Measurement, Scorer
from .tallies import ALL, Metric, Scores, Tallies, Tally, tally

FPS = Metric("fps", "FPS (single stream)", "fps", np.ones(1))
TRACKERS_AT_ONCE = 12
_UNTIMED = tally(0, 0)


@dataclass(frozen=True, eq=False)
class TrackerScores:
    results: ResultSet
    files: dict[str, SequenceFiles]
    scores: Scores
    nan_rows: int
    cut_rows: int

    @property
    def label(self) -> str:
        return self.results.label

    @property
    def fps(self) -> float:
        record = self.results.record
        return record.single_stream_fps or np.nan if record and record.batched else self.scores.value(FPS)


@dataclass(frozen=True, eq=False)
class Evaluation:
    dataset: Dataset
    """Only the sequences that were scored."""
    protocol: Protocol
    scorer: Scorer
    attributes: Attributes
    sets: abc.Sequence[ResultSet]
    """All that were given, ranked or not."""
    trackers: list[TrackerScores]
    """Best first."""
    failed: dict[str, dict[str, str]] = field(default_factory=dict)
    """Trackers that are not ranked, with their error on each sequence."""
    common_only: bool = False

    def tuned(self, tracker: TrackerScores) -> list[bool]:
        """For each sequence, whether the tracker's weights or settings were chosen on it."""
        record = tracker.results.record
        # uav123 and uav123-10fps are the same footage.
        places = (entry.partition("/") for entry in (record.tuned_on if record else []))
        used = {(dataset.partition("-")[0], name_key(name)) for dataset, _, name in places}
        footage = self.dataset.spec.name.partition("-")[0]
        return [(footage, name_key(sequence.name)) in used for sequence in self.dataset.sequences]

    def measure(self, sequence: Sequence) -> list[Measurement]:
        """Each tracker's frame-by-frame results, read again: keeping them all would take much memory."""
        return self.scorer.measure(
            sequence, [(each.results, each.files[sequence.name].repetitions) for each in self.trackers]
        )


def scorer_for(dataset: Dataset, protocol: Protocol) -> Scorer:
    if dataset.spec.experiment == Experiment.RESET:
        return ResetScorer(protocol.reset_rules(), dataset)
    if dataset.spec.experiment == Experiment.GOT10K:
        return PooledScorer()
    return OnePassScorer(protocol.one_pass_rules(dataset.spec))


def evaluate(
    dataset: Dataset, sets: abc.Sequence[ResultSet], protocol: Protocol, *, common: bool = False
) -> Evaluation:
    if dataset.withheld:
        raise InputError(no_labels(dataset))
    indexes = {each: each.index(dataset) for each in sets}
    names = [sequence.name for sequence in dataset.sequences]
    errors = {each: {name: each.failures[name] for name in names if name in each.failures} for each in sets}
    if common:
        dataset = dataset.only(
            name for name in names if all(name in indexes[each] and name not in errors[each] for each in sets)
        )
        if not dataset.sequences:
            raise InputError(
                f"No sequence of {dataset.spec.name} has results from all of {listing(each.label for each in sets)}. "
                "Name the result folders that you want to compare."
            )
    failed = {each.label: errors[each] for each in sets if errors[each] and not common}
    complete = [each for each in sets if each.label not in failed]
    for each in complete:
        _check_complete(each, indexes[each], dataset)
    scorer, attributes = scorer_for(dataset, protocol), attributes_of(dataset)

    def measure_all(sequence: Sequence) -> list[tuple[Tallies, int, int]]:
        kept = []
        for first in range(0, len(complete), TRACKERS_AT_ONCE):
            group = [(each, indexes[each][sequence.name]) for each in complete[first : first + TRACKERS_AT_ONCE]]
            measured = scorer.measure(sequence, [(each, files.repetitions) for each, files in group])
            for (each, files), own in zip(group, measured, strict=True):
                own.tallies[ALL, "fps"] = _speed(each, files, scorer.mean_of_rates)
                kept.append((own.tallies, own.nan_rows, own.cut_rows))
        return kept

    with ThreadPoolExecutor(usable_cores()) as pool:
        by_tracker = zip(*pool.map(measure_all, dataset.sequences), strict=True)
    trackers = []
    for each, measured in zip(complete, by_tracker, strict=True):
        tallies, nan_rows, cut_rows = map(list, zip(*measured, strict=True))
        if isinstance(scorer, ResetScorer) and scorer.rules.weighs_tags:
            weigh_by_tags(tallies)
        trackers.append(
            TrackerScores(each, indexes[each], Scores(tallies, attributes.members), sum(nan_rows), sum(cut_rows))
        )
    trackers.sort(key=lambda tracker: -np.nan_to_num(tracker.scores.value(scorer.metrics[0])))
    return Evaluation(
        dataset, protocol, scorer, attributes, sets, trackers, failed, len(dataset.sequences) < len(names)
    )


def no_labels(dataset: Dataset) -> str:
    name = dataset.spec.name
    if dataset.spec.family not in ("got10k", "trackingnet"):
        return f"{name} has only a first box for each sequence, so there is nothing to score against."
    return (
        f"The labels of {name} are withheld, so only its server can score it. Make the zip to submit with "
        f"`harness export RESULT_DIR --dataset {name} --root DIR --out FILE.zip`."
    )


def _check_complete(results: ResultSet, index: dict[str, SequenceFiles], dataset: Dataset) -> None:
    missing, total = ([each.name for each in dataset.sequences if each.name not in index], len(dataset.sequences))
    starts = {each.name: each.start for each in dataset.sequences} if results.receipts else {}
    for receipt in results.receipts:
        if receipt.start and starts.get(receipt.sequence, receipt.start) != receipt.start:
            raise InputError(
                f"{results.path} tracked {receipt.sequence} from the box {receipt.start}, but under this root it "
                f"starts at {starts[receipt.sequence]}. Pass the --root that it ran on, or run it again."
            )
    if len(missing) == total and not results.record:
        raise InputError(f"{results.path} holds no results for {dataset.spec.name}, such as {missing[0]}.txt.")
    if missing:
        raise InputError(
            f"{results.path} has results for {total - len(missing)} of {total} sequences; it lacks {listing(missing)}. "
            "Run those, name only the result folders that you want, or pass --common to score what all trackers have."
        )


def _speed(results: ResultSet, files: SequenceFiles, mean_of_rates: bool) -> Tally:
    if not files.times:
        return _UNTIMED
    # A file's first row times the initialisation, which only got10k counts.
    skip = 0 if mean_of_rates else max(len(files.boxes) // len(files.times), 1)
    seconds = np.concatenate([results.values(file)[skip:] for file in files.times])
    seconds = seconds[(seconds > 0) & np.isfinite(seconds)]
    return tally((1 / seconds).sum(), len(seconds)) if mean_of_rates else tally(len(seconds), seconds.sum())
