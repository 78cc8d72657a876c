"""The words that must go with scores."""

from collections.abc import Collection, Iterator

import numpy as np

from ..base.errors import listing
from ..base.logs import log
from ..files.text_table import by_remark
from .evaluation import Evaluation, TrackerScores
from .speed import conditions


def exposure(evaluation: Evaluation, tracker: TrackerScores) -> str:
    uses = {"tuned": evaluation.tuned(tracker), "trained": evaluation.trained(tracker)}
    said = [f"{verb} on {'all' if all(used) else sum(used)}" for verb, used in uses.items() if any(used)]
    return f"{' and '.join(said)} of these sequences" if said else ""


def caveats(evaluation: Evaluation, tracker: TrackerScores) -> Iterator[str]:
    """What goes with every table and plot of a tracker's scores."""
    return filter(None, (tracker.note.rstrip("."), exposure(evaluation, tracker)))


def remarks(evaluation: Evaluation, tracker: TrackerScores) -> Iterator[str]:
    """The caveats in full, and what was odd in its files."""
    odd, record = tracker.odd_rows, tracker.results.record
    if tracker.note:
        yield tracker.note.rstrip(".")
    if runs := next(iter(tracker.files.values())).run_folders:
        yield f"the mean of {len(runs)} runs, {runs[0]} to {runs[-1]}"
    if odd.nan:
        yield f"{odd.nan:,} NaN rows"
    if odd.empty:
        yield f"{odd.empty:,} rows of zero or negative size"
    if odd.infinite:
        yield f"{odd.infinite:,} rows with an infinite value"
    if odd.cut:
        yield f"{odd.cut:,} rows past the ends of sequences were cut"
    if odd.void:
        yield f"{odd.void:,} rows are left out, after failures or restarts on frames without a target: run it again"
    if odd.no_confidence:
        yield f"no confidences on {odd.no_confidence} of the sequences, so all answers there count as equally sure"
    if odd.nan_confidence:
        yield f"{odd.nan_confidence:,} boxes have a confidence of NaN, which passes no threshold: they lower recall"
    if any(seen := evaluation.seen(tracker)):
        lead = evaluation.scorer.metrics[0]
        rest = float(tracker.scores.weighted(lead, 1.0 - np.array(seen)))
        others = "" if all(seen) else f" ({lead.title} on the other {seen.count(False)}: {rest:.3f})"
        yield exposure(evaluation, tracker) + others
    if record and record.changed_since(each.record for each in evaluation.sets):
        yield "made with other code than a later run of the same tracker"
    if (
        record
        and record.protocol != evaluation.protocol
        and (decided := evaluation.dataset.experiment.protocol_decides)
    ):
        yield f"run with the {decided} of the {record.protocol} protocol"
    for metric in evaluation.metrics:
        amount, weight = tracker.scores.tally(metric)
        if len(spoilt := np.flatnonzero((np.isnan(amount) & (weight > 0)).any(1))):
            names = listing(evaluation.dataset.sequences[at].name for at in spoilt)
            yield f"{metric.title} is not to be trusted: its scorer gave NaN on {names}"
    for metric in (each for each in evaluation.metrics if each.function):
        if undefined := np.isnan(tracker.scores.per_sequence(metric)).sum():
            yield f"{metric.title} leaves out {undefined} of the sequences, for which it gave no number"
    yield from timing(evaluation, tracker)


def timing(evaluation: Evaluation, tracker: TrackerScores) -> Iterator[str]:
    """What sets its FPS apart from the others in the column."""
    total, fps = tracker.scores.count, tracker.fps
    if np.isnan(fps):
        if 0 < tracker.untimed < total:
            yield f"no FPS, since {tracker.untimed} of the {total} sequences have no times"
        return
    if tracker.untimed:
        yield "its FPS was timed on one sequence only: run it again to time them all"
    if len(evaluation.timed_under) > 1:
        yield f"timed {conditions(tracker.results)}"


def speed_note(evaluation: Evaluation, tracker: TrackerScores) -> str:
    return "; ".join(filter(None, (tracker.note.rstrip("."), *timing(evaluation, tracker))))


def unranked(evaluation: Evaluation) -> dict[str, str]:
    """Why each tracker without scores has none."""
    failed = {label: f"failed on {listing(errors)}" for label, errors in evaluation.failed.items()}
    causes = failed | {each.label: str(error).rstrip(".") for each, error in evaluation.left_out.items()}
    return {label: f"incomplete, so not ranked: {cause}" for label, cause in causes.items()}


def caveat_lines(evaluation: Evaluation) -> list[str]:
    return list(by_remark({each.label: list(caveats(evaluation, each)) for each in evaluation.trackers}))


def selection_notes(evaluation: Evaluation) -> Iterator[str]:
    """Which sequences and trackers are left out, and why; and what the experiment has to say of all its scores."""
    yield from evaluation.scorer.notes
    if evaluation.not_in_common:
        yield f"Only the {len(evaluation.dataset.sequences)} sequences that all trackers have in common are scored."
    for each in evaluation.bad_files:
        yield f"Left out for all: {each.message}"
    explained = {each.sequence for each in evaluation.bad_files}
    if missing := [name for name in evaluation.not_in_common if name not in explained]:
        yield f"Left out for all, since some tracker has no result: {listing(missing, 20)}."
    for label, cause in unranked(evaluation).items():
        yield f"{label}: {cause}."


def notes(evaluation: Evaluation) -> Iterator[str]:
    yield from selection_notes(evaluation)
    yield from by_remark({each.label: list(remarks(evaluation, each)) for each in evaluation.trackers})


def log_notes(evaluation: Evaluation, shown: Collection[str] = ()) -> None:
    """For output that has no room for them, or only for those `shown`."""
    for note in (*evaluation.dataset.omissions, *notes(evaluation)):
        if note not in shown:
            log.info("%s: %s", evaluation.dataset.folder, note)
