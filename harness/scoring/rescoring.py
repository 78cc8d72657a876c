"""One more reading of an evaluation's files, which gives both their frames' results and every protocol's scores."""

from collections import abc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import batched
from typing import NamedTuple

import numpy as np

from ..base.errors import InputError
from ..base.machine import usable_cores
from ..contracts.scorer import Measurement, Scorer
from ..contracts.sequence import Sequence
from ..contracts.tallies import Tally
from ..contracts.trajectory import Trajectory
from ..results.loading import TrajectoryLoader
from .evaluation import FEWEST_AT_ONCE, Evaluation, TrackerScores, scorer_for
from .measuring import FrameResults, Measurer
from .scores import Scores

SUMMED_AT_ONCE = 16
"""So many sequences' tallies are then replaced by their sum, which scores the same and takes less memory."""


class ProtocolScores(NamedTuple):
    values: dict[str, dict[str, float]]
    """By tracker and then metric's name."""
    refused: list[str]
    """The trackers whose files it cannot score, such as those with NaN boxes under pytracking."""
    titles: dict[str, str]
    """Of its metrics, by name."""


class _Group:
    """Some trackers' files for one sequence. Protocols that agree on its episodes share one reading."""

    def __init__(self, evaluation: Evaluation, sequence: Sequence, trackers: abc.Sequence[TrackerScores]) -> None:
        self.dataset = evaluation.dataset
        self.sequence = sequence
        self.trackers = trackers
        self.stored = [(each.results, each.files[sequence.name]) for each in trackers]
        self._loaded: dict[object, list[list[Trajectory]]] = {}

    def load(self, measurer: Measurer) -> tuple[TrajectoryLoader, list[list[Trajectory]]]:
        loader, with_confidence = (
            TrajectoryLoader(self.dataset, self.sequence, measurer.protocol),
            measurer.scorer.uses_confidence,
        )
        key = (with_confidence, *((each.name, each.frames) for each in loader.episodes.values()))
        if key not in self._loaded:
            self._loaded[key] = loader.load(self.stored, with_confidence=with_confidence)
        return loader, self._loaded[key]


class _Totals:
    """Every tracker's tallies under one protocol, as they come in."""

    def __init__(self, evaluation: Evaluation, protocol: str) -> None:
        scorer = scorer_for(evaluation.dataset, protocol, evaluation.registry).without_curves()
        self.measurer = Measurer(evaluation.dataset, protocol, scorer)
        self.measured: dict[TrackerScores, list[Measurement]] = {}
        self.refused: set[TrackerScores] = set()

    def measure(self, group: _Group) -> dict[TrackerScores, Measurement]:
        try:
            loaded = dict(zip(group.trackers, group.load(self.measurer)[1], strict=True))
        except InputError:
            self.refused.update(group.trackers)
            return {}
        # Only the overall scores are wanted, which tags bear on only through `combine`.
        sequence = group.sequence if self.measurer.scorer.combines else replace(group.sequence, tags={})
        return self._measure(sequence, {each: own for each, own in loaded.items() if each not in self.refused})

    def _measure(
        self, sequence: Sequence, loaded: dict[TrackerScores, list[Trajectory]]
    ) -> dict[TrackerScores, Measurement]:
        try:
            fitted, measured = self.measurer.measure_loaded(sequence, list(loaded.values())) if loaded else ([], [])
            self.measurer.add_plugin_tallies(sequence, fitted, measured)
        except InputError:
            if len(loaded) == 1:
                self.refused.update(loaded)
                return {}
            alone = [self._measure(sequence, {each: own}) for each, own in loaded.items()]
            return {tracker: measurement for found in alone for tracker, measurement in found.items()}
        kept = (Measurement(each.tallies, odd_rows=each.odd_rows, extra=each.extra) for each in measured)
        return dict(zip(loaded, kept, strict=True))

    def add(self, tracker: TrackerScores, measurement: Measurement) -> None:
        earlier = self.measured.setdefault(tracker, [])
        earlier.append(measurement)
        if len(earlier) == SUMMED_AT_ONCE and not self.measurer.scorer.combines:
            sums = {key: Tally(*np.sum([each.tallies[key] for each in earlier], 0)) for key in measurement.tallies}
            earlier[:] = [Measurement(sums)]

    def scores(self, trackers: abc.Sequence[TrackerScores]) -> ProtocolScores:
        scores = {
            each.label: Scores(self.measurer.combine(self.measured[each]), {})
            for each in trackers
            if each not in self.refused
        }
        return _read_off(self.measurer.scorer, scores, [each.label for each in trackers if each in self.refused])


def _read_off(scorer: Scorer, scores: dict[str, Scores], refused: list[str]) -> ProtocolScores:
    values = {label: {metric.name: own.value(metric) for metric in scorer.metrics} for label, own in scores.items()}
    return ProtocolScores(values, refused, {metric.name: metric.title for metric in scorer.metrics})


def rescore[T](
    evaluation: Evaluation,
    trackers: abc.Sequence[TrackerScores],
    summarise: abc.Callable[[Sequence, list[FrameResults]], T],
) -> tuple[dict[str, ProtocolScores], list[T]]:
    """The scores of `trackers` under each protocol, and what `summarise` makes of each sequence's frames.

    `summarise` may be called from several threads. The frames' results are not kept.
    """
    own = Measurer(evaluation.dataset, evaluation.protocol, evaluation.scorer.without_curves())
    found = {evaluation.protocol: _read_off(evaluation.scorer, {each.label: each.scores for each in trackers}, [])}
    others = []
    for protocol in (name for name in evaluation.protocols if name not in found):
        try:
            others.append(_Totals(evaluation, protocol))
        except InputError:
            found[protocol] = ProtocolScores({}, [each.label for each in trackers], {})

    def read(sequence: Sequence) -> tuple[T, list[tuple[_Totals, dict[TrackerScores, Measurement]]]]:
        frames, measured = [], []
        for together in batched(trackers, FEWEST_AT_ONCE, strict=False):
            group = _Group(evaluation, sequence, together)
            frames += own.frames_of(*group.load(own), group.stored)
            measured += [(totals, totals.measure(group)) for totals in others]
        return summarise(sequence, frames), measured

    summaries = []
    with ThreadPoolExecutor(usable_cores()) as pool:
        for summary, measured in pool.map(read, evaluation.dataset.sequences):
            summaries.append(summary)
            for totals, by_tracker in measured:
                for tracker, measurement in by_tracker.items():
                    totals.add(tracker, measurement)
    found |= {totals.measurer.protocol: totals.scores(trackers) for totals in others}
    return {name: found[name] for name in evaluation.protocols}, summaries
