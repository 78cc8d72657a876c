"""From what `harness plot` is asked for to a figure."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from matplotlib.figure import Figure

import harness
from harness import InputError, listing, log
from harness.files import frame_indices
from harness.scoring import ALL, Evaluation, Metric, by_remark, caveats, frames_of, layers_of, unranked

from .. import charts
from ..charts import Chart
from ..choices import find, find_attribute, metric_named, no_such_metric
from ..styles import Style, assign_styles
from ..views import telling_frames, worst_sequences
from . import plots
from .canvas import CM, drawing
from .qualitative import Strip, draw_frames

NARROWEST, WIDEST = 5, 60
"""In centimetres."""
MOST_ROWS, MOST_FRAMES, DEFAULT_ROWS = 20, 20, 3
FRAME_WIDTH = 2.8
"""In centimetres, for the default number of frames in a row."""
type Place = tuple[Evaluation, harness.Sequence]


@dataclass(frozen=True, kw_only=True)
class Options:
    sequences: Sequence[str] = ()
    """The patterns that chose them, which also give their order."""
    attributes: Sequence[str] = ()
    metric: str | None = None
    frames: Mapping[str | None, Sequence[int]] = field(default_factory=dict)
    """Frame numbers by sequence. Those under None are for the others."""
    whole_frames: bool = False
    highlight: str | None = None
    title: str | None = None
    width: float = 8
    """In centimetres."""
    notes: bool = True


def _refuse_unused(kind: str, options: Options) -> None:
    unused = {
        "--attribute": options.attributes and kind in ("timeline", "frames"),
        "--metric": options.metric and kind not in ("radar", "speed", "timeline"),
        "--frames": options.frames and kind not in ("timeline", "frames"),
        "--whole-frames": options.whole_frames and kind != "frames",
    }
    if names := [name for name, is_unused in unused.items() if is_unused]:
        raise InputError(f"{' and '.join(names)} would have no effect on the {kind} plot.")
    if not NARROWEST <= options.width <= WIDEST:
        raise InputError(f"--width {options.width:g} is in centimetres, and must be from {NARROWEST} to {WIDEST}.")


def _kinds_of(evaluation: Evaluation) -> list[str]:
    declared = [each.name for each in evaluation.scorer.curves] + [each.name for each in evaluation.scorer.scatters]
    return [*declared, "radar", "speed", "timeline", "frames"]


def with_kind(kind: str, evaluations: Sequence[Evaluation]) -> list[Evaluation]:
    """Those that have this kind of plot, which some must. Of one dataset's experiments, only its own."""
    if not (ranked := [each for each in evaluations if each.trackers]):
        causes = [f"{label}: {cause}." for each in evaluations for label, cause in unranked(each).items()]
        raise InputError("\n".join(["No tracker has scores to plot.", *causes]))
    if not (fitting := [each for each in ranked if kind in _kinds_of(each)]):
        offers = "; ".join(f"{each.dataset.folder} has {', '.join(_kinds_of(each))}" for each in ranked)
        raise InputError(f"These results have no '{kind}' plot: {offers}.")
    own = [each for each in fitting if not each.dataset.experiment_suffix]
    datasets = {each.dataset.folder.removesuffix(each.dataset.experiment_suffix) for each in fitting}
    if own and len(datasets) == 1 and len(fitting) > 1:
        log.info("Showing the %s experiment. Choose another with --experiment.", own[0].dataset.experiment.name)
        return own
    return fitting


def _only(evaluations: Sequence[Evaluation]) -> Evaluation:
    if len(evaluations) > 1:
        raise InputError(
            f"A plot is of one dataset, but these results are for {listing(e.dataset.folder for e in evaluations)}. "
            "Choose with --dataset and --experiment, or name the result folders."
        )
    return evaluations[0]


def _metric(evaluation: Evaluation, name: str | None) -> Metric:
    if not (metric := metric_named(evaluation, name) if name else evaluation.metrics[0]):
        raise no_such_metric(str(name), [evaluation])
    if metric not in evaluation.metrics:
        raise InputError(f"--metric {name} is no score to plot. `harness plot speed` shows FPS.")
    return metric


def _chart(kind: str, evaluation: Evaluation, options: Options) -> Chart:
    name, metric = evaluation.dataset.folder, _metric(evaluation, options.metric)
    codes = list(dict.fromkeys(find_attribute(evaluation, each) for each in options.attributes))
    if empty := [code for code in codes if code not in charts.scored_attributes(evaluation)]:
        raise InputError(f"None of the scored sequences of {name} has the attribute {empty[0]}.")
    if kind == "radar":
        if not (radar := charts.radar(evaluation, metric, codes)):
            found = listing(codes or charts.scored_attributes(evaluation)) or "none"
            raise InputError(f"A radar needs {charts.FEWEST_SPOKES} attributes, but on {name} there are only: {found}.")
        if np.isnan([each.y for each in radar.series]).all():
            raise InputError(f"On {name}, {metric.name} has no values by attribute.")
        return radar
    if len(codes) > 1:
        raise InputError(f"The {kind} plot takes one --attribute. Give each a command of its own.")
    subset = codes[0] if codes else ALL
    if kind == "speed":
        if not (speed := charts.speed(evaluation, metric, subset)):
            raise InputError(f"None of the results on {name} has time files for every sequence, so there is no speed.")
        if untimed := [each.label for each in evaluation.trackers if not each.fps > 0]:
            log.warning("Not drawn, since they have no times: %s.", ", ".join(untimed))
        return speed
    if scatters := [each for each in evaluation.scorer.scatters if each.name == kind]:
        return charts.scatter(evaluation, scatters[0], subset)
    return charts.curve(evaluation, kind, subset)


def _places(evaluations: Sequence[Evaluation], patterns: Sequence[str]) -> list[Place]:
    """The chosen sequences in the order that they were named; or else the hardest."""
    if not patterns:
        evaluation = _only(evaluations)
        hardest = worst_sequences(evaluation, evaluation.scorer.sequence_metric, evaluation.dataset.sequences)
        log.info("Showing the hardest sequences. Choose others with --sequence.")
        return [(evaluation, each) for each in hardest[:DEFAULT_ROWS]]
    places = dict.fromkeys(
        (evaluation, sequence)
        for pattern in patterns
        for evaluation in evaluations
        for sequence in evaluation.dataset.named(pattern)
    )
    if len(places) > MOST_ROWS:
        raise InputError(f"--sequence matches {len(places)} sequences, but a figure has room for {MOST_ROWS}.")
    return list(places)


def _names(places: Sequence[Place]) -> list[str]:
    """With the dataset, where a sequence is shown for two."""
    counts = Counter(sequence.name for _, sequence in places)
    return [f"{one.name} ({each.dataset.title})" if counts[one.name] > 1 else one.name for each, one in places]


def _numbers(places: Sequence[Place], options: Options) -> list[Sequence[int]]:
    """The frame numbers that are given for each, if any."""
    own: dict[Place, Sequence[int]] = {}
    for name, numbers in options.frames.items():
        if name is not None:
            if not (found := [place for place in places if place[1] in place[0].dataset.named(name)]):
                raise InputError(f"--frames names '{name}', which is not in the figure. Add --sequence {name}.")
            own |= dict.fromkeys(found, numbers)
    return [own.get(place, options.frames.get(None, ())) for place in places]


def _strips(places: Sequence[Place], options: Options) -> Iterator[Strip]:
    given = _numbers(places, options)
    if (longest := max(map(len, given))) > MOST_FRAMES:
        raise InputError(f"--frames has {longest} numbers, but a row has room for {MOST_FRAMES}.")
    for (evaluation, sequence), numbers, name in zip(places, given, _names(places), strict=True):
        frames, layers = frames_of(sequence), layers_of(evaluation, sequence)
        indices = list(dict.fromkeys(frame_indices(numbers, len(sequence.boxes), sequence.name)))
        if not indices:
            overlaps = np.array([each.overlaps for each in layers[1:]])
            overlaps[np.isnan([each.boxes[:, 0] for each in layers[1:]])] = np.nan  # VOT stores no box for a failure
            indices = telling_frames(overlaps, max(longest or round(options.width / FRAME_WIDTH), 2)) or [0]
        yield Strip(name, frames, indices, layers)


def _timelines(places: Sequence[Place], options: Options) -> Iterator[Chart]:
    quantity = find("quantity for a timeline", options.metric or "overlap", charts.TIMELINES)
    for (evaluation, sequence), numbers in zip(places, _numbers(places, options), strict=True):
        frame_indices(numbers, len(sequence.boxes), sequence.name)
        if numbers and (len(numbers) != 2 or numbers[0] >= numbers[1]):
            raise InputError("For a timeline, --frames takes the first and the last frame to show, such as 100,300.")
        chart = charts.timeline(evaluation, sequence, quantity, (numbers[0], numbers[1]) if numbers else None)
        if not chart.series:
            raise InputError(f"No tracker has a stored {quantity} on {sequence.name}.")
        yield chart


def _notes(lines: Sequence[str], options: Options) -> Sequence[str]:
    for line in () if options.notes else lines:
        log.warning("Not in the figure, so say it in the caption: %s", line)
    return lines if options.notes else ()


def _of_scores(kind: str, evaluations: Sequence[Evaluation], styles: Mapping[str, Style], options: Options) -> Figure:
    evaluation = _only(evaluations)
    chart, dataset = _chart(kind, evaluation, options), evaluation.dataset
    title = f"{chart.title} on {dataset.heading}" if options.title is None else options.title
    if options.title is None and options.attributes and kind != "radar":  # then the chart's title is the attribute
        title = f"{dataset.heading}: {chart.title}"
    said = [*evaluation.scorer.notes, *chart.notes]
    if options.title is not None and dataset.heading != dataset.title:
        said.insert(0, f"{dataset.title}: {dataset.coverage}.")
    if evaluation.protocol != "official":
        said.insert(0, f"Scored under the {evaluation.protocol} protocol.")
    if evaluation.attributes.derived and (options.attributes or kind == "radar"):
        said.append("The attributes are derived from the boxes by rule.")
    return plots.draw(chart, styles, options.width * CM, title, _notes(said, options))


def _of_sequences(
    kind: str, evaluations: Sequence[Evaluation], styles: Mapping[str, Style], options: Options
) -> Figure:
    places, width = _places(evaluations, options.sequences), options.width * CM
    remarks: dict[str, list[str]] = {}
    for evaluation in dict.fromkeys(evaluation for evaluation, _ in places):
        for each in evaluation.trackers:
            remarks[each.label] = list(dict.fromkeys([*remarks.get(each.label, ()), *caveats(evaluation, each)]))
    notes = _notes(list(by_remark(remarks)), options)
    if kind == "frames":
        strips = list(_strips(places, options))
        return draw_frames(strips, styles, width, options.title or "", notes, crop=not options.whole_frames)
    timelines = list(_timelines(places, options))
    titles = _names(places)
    if options.title is not None:  # several must keep their sequences' names
        titles[0] = options.title if len(titles) == 1 else f"{options.title}\n{titles[0]}".strip()
    return plots.draw_timelines(timelines, styles, width, titles, notes)


def make_figure(kind: str, fitting: Sequence[Evaluation], options: Options) -> Figure:
    """Of evaluations that `with_kind` chose."""
    _refuse_unused(kind, options)
    # By name, not by rank, so that a tracker looks the same in each of a paper's figures.
    labels = sorted({each.label for evaluation in fitting for each in evaluation.trackers}, key=str.casefold)
    styles = assign_styles(
        labels, find("tracker to highlight", options.highlight, labels) if options.highlight else None
    )
    names = [sequence.name for each in fitting for sequence in each.dataset.sequences]
    notes = [each.note for evaluation in fitting for each in evaluation.trackers]
    make = _of_sequences if kind in ("timeline", "frames") else _of_scores
    with drawing("".join([*labels, *names, *notes, options.title or ""])):
        return make(kind, fitting, styles, options)
