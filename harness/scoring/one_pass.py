"""One-pass evaluation: success, precision and normalised precision."""

from functools import cache, partial

import numpy as np

from ..arrays import Flags, Floats
from ..dataset import Sequence
from ..errors import InputError
from ..protocols import Curve, Invalid, OnePassRules, Repair, Summary, Verdict
from ..results.reading import ResultSet
from . import geometry
from .alignment import align
from .scorer import Measure, Measurement, Scorer
from .tallies import ALL, Metric, Tally

TITLES = {"success": "Success", "precision": "Precision", "norm_precision": "Norm. precision"}


def _metric(name: str, curve: Curve) -> Metric:
    points, unit = np.ones(len(curve.thresholds)), " px" if name == "precision" else ""
    if curve.summary == Summary.POINT:
        return Metric(name, f"{TITLES[name]} at {curve.at:g}{unit}", name, 1.0 * np.isclose(curve.thresholds, curve.at))
    if curve.summary == Summary.AREA:
        points[[0, -1]] = 0.5
    return Metric(name, f"{TITLES[name]} AUC", name, points / points.sum())


def repair(boxes: Floats, truth_known: Flags, rule: Repair, name: str) -> Floats:
    """Replace each lost box by the last one that was kept."""
    sizes = boxes.T[2:]
    if rule == Repair.NEVER or (sizes.min() > 0 and not np.isnan(boxes.T[:2].sum())):
        return boxes
    missing = np.isnan(boxes)
    if rule == Repair.ZERO_SIZE and (refused := missing.any(1) | (sizes < 0).any(0)).any():
        raise InputError(
            f"{name}, row {refused.argmax() + 1}: this protocol refuses NaN and negative sizes. "
            "The official protocol scores them."
        )
    lost = (sizes <= 0).any(0) | (missing.any(1) if rule == Repair.EMPTY_OR_ANY_NAN else missing.all(1))
    return boxes[np.maximum.accumulate(np.where(lost & truth_known, 0, np.arange(len(boxes))))]


class Truth:
    """A sequence's last `rows` frames of ground truth, and all that follows from them and the rules."""

    def __init__(self, sequence: Sequence, rules: OnePassRules, rows: int) -> None:
        boxes = np.asfortranarray(sequence.boxes[-rows:], dtype=float)
        self.boxes = boxes.round() if rules.rounds_boxes else boxes
        self.known = ~np.isnan(boxes.T).any(0)
        self.centres = geometry.centres(self.boxes)
        sizes = self.boxes.T[2:]
        self.scale = sizes + rules.size_padding if rules.divides_centres else np.maximum(sizes, 1)
        self.normalised_centres = self.centres / self.scale
        self.absent = np.zeros(rows, bool) if sequence.absent is None else sequence.absent[-rows:]
        self.judged = {name: self._judge(getattr(rules, name), rules.absent) for name in TITLES}

    def _judge(self, curve: Curve, when_absent: Verdict) -> tuple[Flags, int, int]:
        """Which frames are measured, how many hit regardless, and how many count in all."""
        positive = {
            Invalid.ANY_VALUE: self.boxes.T,
            Invalid.SIZE: self.boxes.T[2:],
            Invalid.CENTRE: self.centres,
            Invalid.NORMALISED_CENTRE: self.normalised_centres,
        }
        valid = (positive[curve.invalid] > 0).all(0) if curve.invalid in positive else self.known
        valid = valid | (curve.invalid == Invalid.NEVER)
        present = ~self.absent | (when_absent == Verdict.AS_IS)
        invalid = int(np.count_nonzero(present & ~valid))
        hits, dropped = (invalid * (curve.verdict == verdict) for verdict in (Verdict.HIT, Verdict.DROP))
        return present & valid, hits, len(valid) - dropped


def errors(boxes: Floats, truth: Truth, rules: OnePassRules) -> dict[str, Floats]:
    """Each frame's overlap, centre error and normalised centre error."""
    overlaps, centres = (geometry.overlap(boxes, truth.boxes, rules.edge, rules.union_padding), geometry.centres(boxes))
    offsets = centres - truth.centres
    scaled = centres / truth.scale - truth.normalised_centres if rules.divides_centres else offsets / truth.scale
    return {
        "success": overlaps.clip(0, 1) if rules.clamps_overlap else overlaps,
        "precision": geometry.length(offsets),
        "norm_precision": geometry.length(scaled),
    }


def count_at_most(values: Floats, thresholds: Floats, *, strict: bool = False) -> Floats:
    """How many values are within each threshold. A NaN is within none."""
    return np.sort(values).searchsorted(thresholds, "left" if strict else "right").astype(float)


class OnePassScorer(Scorer):
    def __init__(self, rules: OnePassRules) -> None:
        self.rules, self.mean_of_rates = rules, rules.mean_of_rates
        self.metrics = [_metric(name, getattr(rules, name)) for name in TITLES]
        self.axes = {name: np.array(getattr(rules, name).thresholds, dtype=float) for name in TITLES}

    def prepare(self, sequence: Sequence) -> Measure:
        rules, truth_of = self.rules, cache(partial(Truth, sequence, self.rules))

        def measure(results: ResultSet, files: list[str]) -> Measurement:
            runs = []
            for file in files:
                name, stored = results.where(file), results.boxes(file)
                boxes = align(
                    stored, sequence, name, keep_lead_in=rules.keeps_lead_in, cut_extra_rows=rules.cuts_extra_rows
                )
                with np.errstate(all="ignore"):
                    measured = self.measure_boxes(boxes, truth_of(len(boxes)), name)
                runs.append(measured._replace(cut_rows=max(len(stored) - len(sequence.boxes) - sequence.trimmed, 0)))
            return runs[0] if len(runs) == 1 else _average(runs)

        return measure

    def measure_boxes(self, boxes: Floats, truth: Truth, name: str) -> Measurement:
        rules, nan_rows = self.rules, int(np.count_nonzero(np.isnan(boxes.T).any(0)))
        boxes = np.array(repair(boxes, truth.known, rules.repair, name), order="F")
        if rules.rounds_boxes:
            boxes = boxes.round()
        if rules.first_row_from_truth:
            boxes[0] = truth.boxes[0]
        by_frame, tallies = errors(boxes, truth, rules), {}
        for curve, values in by_frame.items():
            measured, hits, frames = truth.judged[curve]
            if curve == "success":  # negated, so that "above" becomes "within"
                passed = count_at_most(-values[measured], -self.axes[curve], strict=not rules.ties_succeed)
            else:
                passed = count_at_most(values[measured], self.axes[curve])
            shares = (passed + hits) / max(frames, 1)
            counts = frames > 0 and (shares.any() or not rules.omits_zero_curves)
            tallies[ALL, curve] = Tally(shares, np.full(len(shares), float(counts)))
        overlaps = np.where(truth.judged["success"][0], np.fmax(by_frame["success"], 0), np.nan)
        return Measurement(tallies, nan_rows, overlaps, boxes)


def _average(runs: list[Measurement]) -> Measurement:
    tallies = {key: Tally(*np.mean([run.tallies[key] for run in runs], axis=0)) for key in runs[0].tallies}
    return runs[0]._replace(tallies=tallies, nan_rows=sum(run.nan_rows for run in runs))
