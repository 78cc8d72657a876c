"""VOT's short-term experiment since 2020: a run from each anchor, forwards or backwards, with no resets."""

from collections import abc

import numpy as np

from ..base import limits
from ..base.arrays import Flags, Floats
from ..base.errors import InputError, listing
from ..contracts.dataset_spec import DatasetSpec
from ..contracts.episode import Episode
from ..contracts.experiment import Experiment
from ..contracts.layout import Layout
from ..contracts.metric import Metric, Scatter
from ..contracts.scorer import Measurement, OddRows, Scorer
from ..contracts.sequence import Sequence
from ..contracts.tallies import ALL, Tally, tally
from ..contracts.trajectory import Trajectory
from .reset_scores import default_interval, eao_curve
from .vot_releases import DESCRIPTIONS, RELEASES, Release, check_run, odd_rows, shown_overlaps, stored_truth

ANCHOR_SPACING = 50
LOW_OVERLAP = 0.1
GRACE = 10
"""Low frames in a row that make a failure."""
EAO_INTERVAL = (115, 754)
"""VOT configures 755, but its curve ends one frame sooner."""


class MultiStart(Experiment):
    """VOT's since 2020: a run from each anchor, forwards or backwards. Accuracy, robustness and EAO."""

    name = "multistart"
    layout = Layout.vot("baseline", run="{sequence}_{episode}")
    protocols = DESCRIPTIONS
    other_folders: tuple[str, ...] = ("realtime",)
    """Those of a workspace whose files look like this experiment's."""

    def episodes(self, sequence: Sequence, protocol: str) -> list[Episode]:
        anchors = placed_anchors(sequence) if sequence.anchors is None else sequence.anchors
        starts = np.flatnonzero(anchors).tolist()
        if len(starts) > limits.EPISODES:
            raise InputError(f"{sequence.name} has {len(starts):,} anchors, past the limit of {limits.EPISODES:,}.")
        first, end = sequence.lead_in, len(anchors)
        runs = [range(start, end) if anchors[start] > 0 else range(start, first - 1, -1) for start in starts]
        return [Episode.from_truth(sequence, frames, f"{frames.start - first:08d}") for frames in runs]

    def scorer(self, spec: DatasetSpec, sequences: abc.Sequence[Sequence], protocol: str) -> Scorer:
        last_rows = [len(episode) - 1 for each in sequences for episode in self.episodes(each, protocol)]
        low, high = EAO_INTERVAL if spec.eao_interval else default_interval([max(row, 1) for row in last_rows])
        notes = []
        if placed := [each.name for each in sequences if each.anchors is None]:
            which = "the dataset" if len(placed) == len(sequences) else listing(placed)
            notes.append(f"With no anchors in {which}, the harness placed them, every {ANCHOR_SPACING} frames.")
        if not spec.eao_interval:
            notes.append("EAO is over the middle half of these runs' lengths, and is not comparable with VOT's.")
        elif max(last_rows) < high:
            notes.append(f"No run is longer than {max(last_rows) + 1} frames, so past that, EAO has only failed runs.")
        return MultiStartScorer(self, RELEASES[protocol], (low, high), notes)


def placed_anchors(sequence: Sequence) -> Floats:
    """Each goes to the next frame that a tracker can start on, and points towards the farther end."""
    first, end = sequence.lead_in, len(sequence.boxes)
    usable = sequence.start_frames
    chosen = usable[usable.searchsorted([*range(first, end, ANCHOR_SPACING), end]).clip(max=len(usable) - 1)]
    anchors = np.zeros(end)
    anchors[chosen] = np.where(end - 1 - chosen >= chosen - first, 1, -1)
    return anchors


def first_streak(flags: Flags) -> int:
    """Where `GRACE` of them first follow one another; their length if they never do."""
    totals = np.concatenate([[0], flags.cumsum()])
    streaks = np.flatnonzero(totals[GRACE:] - totals[:-GRACE] == GRACE)
    return int(streaks[0]) if len(streaks) else len(flags)


class MultiStartScorer(Scorer):
    explanations = (
        f"A run fails at the first of {GRACE} frames in a row with an overlap of {LOW_OVERLAP} or less. Accuracy is "
        "the mean overlap before that, and robustness the share of frames before it.",
        "Scores are of all anchors' runs. Timelines and pictures show the run from each sequence's first anchor.",
    )

    def __init__(
        self, experiment: MultiStart, release: Release, interval: tuple[int, int], notes: abc.Sequence[str]
    ) -> None:
        self.experiment, self.release, self.notes = experiment, release, notes
        curve = eao_curve(interval, interval[1])
        accuracy = Metric("accuracy", title="Accuracy", short="A", is_share=True)
        robustness = Metric("robustness", title="Robustness (share of frames tracked)", short="R", is_share=True)
        self.lengths = curve.x
        self.curves = [curve]
        self.metrics = [curve.metric, accuracy, robustness]
        self.scatters = [Scatter("ar", "Accuracy and robustness", robustness, accuracy)]

    @property
    def sequence_metric(self) -> Metric:
        """A sequence's EAO says more about its length than about the tracker."""
        return self.metrics[2]

    def fit(self, sequence: Sequence, trajectory: Trajectory) -> Trajectory:
        check_run(sequence, trajectory, self.experiment.name, self.experiment.other_folders)
        return trajectory

    def measure(self, sequence: Sequence, trackers: list[list[Trajectory]]) -> list[Measurement]:
        release, frames = self.release, np.arange(len(sequence.boxes))
        truth = release.pixels(stored_truth(sequence), sequence.masks)
        can_fail = self._can_fail(sequence)

        def measure_one(runs: list[Trajectory]) -> Measurement:
            overlaps, failures = [], []
            for run in runs:
                rows = frames[run.episode.index]
                answers = release.pixels(run.regions, run.masks)
                overlaps.append(release.overlap(answers, truth.take(rows), sequence.size))
                failures.append(first_streak((overlaps[-1] <= LOW_OVERLAP) & can_fail[rows]))
            tracked = [own[:failure] for own, failure in zip(overlaps, failures, strict=True)]
            expected = list(map(self._expected_overlaps, tracked, map(len, runs), strict=True))
            length = len(frames) - sequence.lead_in
            tallies = {
                (ALL, "accuracy"): tally(sum(float(own.sum()) for own in tracked), sum(failures)),
                (ALL, "robustness"): tally(length * sum(failures) / sum(map(len, runs)), length),
                (ALL, "eao"): Tally(*np.sum(expected, 0)),
            }
            shown = shown_overlaps(sequence, runs[0], overlaps[0])
            failed = np.array(failures[:1] * (failures[0] < len(shown)), np.intp)
            return Measurement(tallies, shown, failures=failed, odd_rows=OddRows.total(map(odd_rows, runs)))

        return list(map(measure_one, trackers))

    def _can_fail(self, sequence: Sequence) -> Flags:
        has_target = self.release.has_target(sequence)
        codes = np.isnan(sequence.boxes[:, 0])
        # 0.5.3 blames a tracker for a frame labelled with a code. That is followed on VOT's data, unless enough
        # such frames come together to fail a perfect tracker.
        if self.release.codes_are_empty or sequence.anchors is None or first_streak(codes) < len(codes):
            return has_target
        return has_target | codes

    def _expected_overlaps(self, tracked: Floats, rows: int) -> Floats:
        """(2, lengths) a run's mean overlap up to each length, and 1 where that counts."""
        sums = np.zeros(len(self.lengths))
        sums[: max(len(tracked) - 1, 0)] = tracked[1 : len(sums) + 1]
        within = self.lengths < rows
        counts = within | (len(tracked) < rows)
        # Past the end of a failed run, the toolkit divides by one frame fewer.
        return np.array([counts * sums.cumsum() / np.where(within, self.lengths, (self.lengths - 1).clip(1)), counts])
