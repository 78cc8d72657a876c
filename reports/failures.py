"""The worst sequences, as frames with every tracker's box."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from PIL import Image as Pillow

from harness import Sequence
from harness.arrays import Floats, Image
from harness.scoring.evaluation import Evaluation

from .blocks import Picture
from .canvas import finish, with_legend
from .plots import FULL_WIDTH, Styles, legend_entries
from .sequences import Trace, sequence_metric, trace
from .styles import Style

SEQUENCES, FRAMES = 4, 4
TRUTH = Style("#e5003c", (), "")
VIEW = (320, 214)


def worst_sequences(evaluation: Evaluation, candidates: list[Sequence]) -> list[Sequence]:
    metric = sequence_metric(evaluation)
    scores = np.nan_to_num([each.scores.per_sequence(metric) for each in evaluation.trackers]).mean(0)
    order = (scores if metric.higher_is_better else -scores).argsort(kind="stable")
    return [each for each in (evaluation.dataset.sequences[index] for index in order) if each in candidates][:SEQUENCES]


def telling_frames(overlaps: Floats) -> list[int]:
    """The first scored frame, and the one with the lowest mean overlap in each third of the rest."""
    scored = np.flatnonzero(np.isfinite(overlaps).any(0))
    parts = [part for part in (scored[:1], *np.array_split(scored[1:], FRAMES - 1)) if len(part)]
    return [int(part[np.nanmean(overlaps[:, part], 0).argmin()]) for part in parts]


def _show(axes: Axes, frame: Image, truth: Floats, boxes: list[tuple[Floats, Style]]) -> None:
    """The part of the frame around the target, which in a whole frame may be a few pixels."""
    limits = np.array(frame.shape[1::-1])
    size = np.array(VIEW) / VIEW[1] * max(4 * np.nan_to_num(truth[2:]).max(), limits[1] / 3)
    size *= min(1, *(limits / size))
    corner = np.clip(np.nan_to_num(truth[:2] + truth[2:] / 2) - size / 2, 0, np.maximum(limits - size, 0))
    (left, top), (right, bottom) = corner, np.minimum(corner + size, limits)
    view = Pillow.fromarray(frame).resize(VIEW, box=(left, top, right, bottom))
    axes.imshow(np.asarray(view), extent=(left, right, bottom, top), interpolation="none")
    for box, style in [*reversed(boxes), (truth, TRUTH)]:
        if np.isfinite(box).all():
            x, y, width, height = box.clip(-1e5, 1e5)
            axes.add_patch(
                Rectangle(
                    (x, y), width, height, fill=False, color=style.colour, linestyle=style.linestyle, linewidth=1.6
                )
            )
    axes.set(xlim=(left, right), ylim=(bottom, top))
    axes.set_axis_off()


def failure_frames(evaluation: Evaluation, candidates: list[Sequence], styles: Styles) -> Picture:
    traces: list[Trace] = [trace(evaluation, each) for each in worst_sequences(evaluation, candidates)]
    figure = with_legend(FULL_WIDTH, 2.1 * len(traces), {"Ground truth": TRUTH} | legend_entries(evaluation, styles))
    lowered = figure.subplotpars.bottom - 0.45 / figure.get_figheight()
    figure.subplots_adjust(left=0.005, right=0.995, bottom=lowered, wspace=0.03, hspace=0.17)
    for row, (sequence, overlaps, boxes) in enumerate(traces):
        indices = telling_frames(overlaps)
        for column, (index, frame) in enumerate(
            zip(indices, sequence.frames.sample(indices) if sequence.frames else (), strict=False)
        ):
            axes = figure.add_subplot(
                len(traces), FRAMES, row * FRAMES + column + 1, title=f"{sequence.name[:24]}, frame {index + 1}"
            )
            drawn = [(own[index], styles[each.label]) for own, each in zip(boxes, evaluation.trackers, strict=True)]
            _show(axes, frame, sequence.boxes[index], drawn)
    return finish(figure, "The hardest sequences: their start, and the worst frame of each third", wide=True)
