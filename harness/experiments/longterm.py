"""VOT's long-term experiment: one run through absences, scored at every threshold of the tracker's confidence."""

from collections import abc
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.errors import InputError
from ..contracts.dataset_spec import DatasetSpec
from ..contracts.episode import Episode
from ..contracts.experiment import Experiment
from ..contracts.layout import Layout
from ..contracts.metric import Curve, Metric
from ..contracts.scorer import Measurement, Scorer
from ..contracts.sequence import Sequence
from ..contracts.tallies import ALL, Tallies, Tally, tally
from ..contracts.trajectory import Code, RowCountError, Trajectory
from .vot_releases import DESCRIPTIONS, RELEASES, Release, check_run, odd_rows, shown_overlaps, stored_truth

THRESHOLDS = 100
_TALLY = "pr"
"""Precision at each threshold, and then recall."""


class LongTerm(Experiment):
    """VOT's long-term: one run, in which the target may vanish. Precision, recall and F from confidences."""

    name = "longterm"
    layout = Layout.vot("longterm", exact_confidence=True)
    protocols = DESCRIPTIONS

    def episodes(self, sequence: Sequence, protocol: str) -> list[Episode]:
        return [Episode.from_truth(sequence, range(sequence.lead_in, len(sequence.boxes)))]

    def scorer(self, spec: DatasetSpec, sequences: abc.Sequence[Sequence], protocol: str) -> Scorer:
        return LongTermScorer(RELEASES[protocol])


def choose_thresholds(confidences: Floats) -> Floats:
    """Descending, from +inf to -inf, at even steps of rank. With too few confidences, -inf is repeated."""
    ranked, inner = np.sort(confidences)[::-1], THRESHOLDS - 2
    if len(ranked) > inner:
        step = len(ranked) // inner
        ranked = ranked[np.linspace(step, len(ranked) - step, inner).round().astype(int)]
    return np.concatenate([[np.inf], ranked, np.full(THRESHOLDS - 1 - len(ranked), -np.inf)])


class RankedFrames(NamedTuple):
    """One run's frames, from the most confident to the least."""

    confidences: Floats
    overlap_sums: Floats
    """Of the first 0, 1, 2, ... frames."""
    present: int
    """Frames that have a target."""

    @classmethod
    def of(cls, confidences: Floats, overlaps: Floats, present: int) -> RankedFrames:
        order = np.argsort(-confidences)[: np.count_nonzero(~np.isnan(confidences))]  # a NaN passes no threshold
        return cls(confidences[order], np.concatenate([[0], overlaps[order].cumsum()]), present)

    def tally(self, thresholds: Floats) -> Tally:
        selected = np.searchsorted(-self.confidences, -thresholds, "right")
        sums = self.overlap_sums[selected]
        precision = np.where(selected, sums / np.maximum(selected, 1), 1)
        return tally(np.concatenate([precision, sums / max(self.present, 1)]), 1)


def curves(ratios: Floats) -> dict[str, Floats]:
    precision, recall = ratios[..., :THRESHOLDS], ratios[..., THRESHOLDS:]
    total = precision + recall
    return {"f_score": 2 * precision * recall / np.where(total, total, 1), "precision": precision, "recall": recall}


def at_best_threshold(name: str, ratios: Floats) -> Floats:
    found = curves(ratios)
    return np.take_along_axis(found[name], found["f_score"].argmax(-1, keepdims=True), -1)[..., 0]


def _metric(name: str, title: str, short: str) -> Metric:
    reduce = partial(at_best_threshold, name)
    return Metric(name, title=title, short=short, is_share=True, tally=_TALLY, reduce=reduce)


_F_SCORE = _metric("f_score", "F-score at the best threshold", "F")
_RANKS = np.linspace(0, 1, THRESHOLDS)


class LongTermScorer(Scorer):
    uses_confidence = True
    metrics = (_F_SCORE, _metric("precision", "Tracking precision", "Pr"), _metric("recall", "Tracking recall", "Re"))
    curves = (
        Curve(
            "pr",
            "Tracking precision and recall",
            "Recall",
            "Precision",
            _RANKS,
            _F_SCORE,
            _TALLY,
            x_limits=(0, 1),
            points=lambda ratios: (curves(ratios)["recall"], curves(ratios)["precision"]),
        ),
        Curve(
            "f_score",
            "F-score",
            "Threshold, as the share of frames that pass it",
            "F-score",
            _RANKS,
            _F_SCORE,
            _TALLY,
            points=lambda ratios: (_RANKS, curves(ratios)["f_score"]),
        ),
    )
    explanations = (
        "At a threshold of confidence, precision is the mean overlap of the frames that pass it, and recall is their "
        "total overlap over the frames that have a target. Each tracker is scored at the threshold of its best F.",
    )

    def __init__(self, release: Release) -> None:
        self.release = release

    def fit(self, sequence: Sequence, trajectory: Trajectory) -> Trajectory:
        if (trajectory.codes == Code.FAILED).any():
            raise InputError(
                f"{trajectory.origin} marks failures with the code 2, so it comes from the reset experiment. "
                "Long-term scores need a run without resets: make one with `harness run --experiment longterm`."
            )
        check_run(sequence, trajectory, LongTerm.name, ("baseline", "realtime", "redetection"))
        rows, confidence = len(trajectory), trajectory.confidence
        if confidence is None:
            return trajectory
        if len(confidence) < rows or confidence[rows:].any():  # blank lines may follow
            raise RowCountError(
                f"{trajectory.origin} has {rows} rows, but its confidence file has {len(confidence)} lines. "
                "It needs one for each frame. The first is usually blank; otherwise, final blank lines do not count."
            )
        return replace(trajectory, confidence=confidence[:rows])

    def measure(self, sequence: Sequence, trackers: list[list[Trajectory]]) -> list[Measurement]:
        release, stored = self.release, stored_truth(sequence)
        frames = np.arange(sequence.lead_in, len(stored))
        truth = release.pixels(stored, sequence.masks).take(frames)
        present = np.count_nonzero(~np.isnan(stored[frames, 0]))

        def measure_one(run: Trajectory) -> Measurement:
            overlaps = release.overlap(release.pixels(run.regions, run.masks), truth, sequence.size)
            confidences = np.zeros(len(run)) if run.confidence is None else run.confidence
            ranked = RankedFrames.of(confidences, overlaps, int(present))
            unranked = np.count_nonzero(np.isnan(confidences[1:]) & ~np.isnan(run.regions[1:, 0]))
            odd = odd_rows(run)._replace(no_confidence=int(run.confidence is None), nan_confidence=int(unranked))
            return Measurement({}, shown_overlaps(sequence, run, overlaps), odd_rows=odd, extra=ranked)

        return [measure_one(runs[0]) for runs in trackers]  # the toolkit asks for one repetition, and reads no more

    def combine(self, measured: list[Measurement]) -> list[Tallies]:
        thresholds = choose_thresholds(np.concatenate([each.extra.confidences for each in measured]))
        return [each.tallies | {(ALL, _TALLY): each.extra.tally(thresholds)} for each in measured]
