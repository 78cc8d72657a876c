"""`harness.table` and `harness.plot`. Heavy imports wait until they run, to keep `harness --help` quick."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import harness

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

type PathLike = str | os.PathLike[str]


def _names(value: str | Iterable[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)


def table(
    result_dirs: Any = (),
    dataset: str | Iterable[str] | None = None,
    root: Any = None,
    *,
    metrics: str | Iterable[str] = (),
    sort: str | None = None,
    highlight: str | None = None,
    title: str | None = None,
    out: PathLike | None = None,
    **selection: Any,
) -> pd.DataFrame:
    """Trackers down, and a column for each dataset and metric, as `harness table` prints them.

    The results are chosen as for `harness.score`. Shares are in percent, at full precision, and NaN where there is no
    run. A sweep's parameters are under "parameters". `attrs["notes"]` has what a reader of the table must be told.
    `out` also writes it, as .tex, .md, .csv or .json; `highlight` and `title` are for that file.
    """
    import pandas as pd

    from harness.scoring import notes

    from .table_command import compare, file_format, write_table

    layout = file_format(Path(out), None) if out else None
    comparison = compare(harness.select(result_dirs, dataset, root, **selection), _names(metrics), sort)
    printed, labels, sweeps = comparison.table(highlight, title), comparison.labels, comparison.sweeps
    for evaluation in comparison.evaluations:
        notes.log_notes(evaluation)
    if out and layout:
        write_table(printed, Path(out), layout)
    columns = {("parameters", key): [sweeps.parameters(label).get(key) for label in labels] for key in sweeps.keys}
    for each in comparison.columns:
        columns[each.evaluation.dataset.folder, each.metric.name] = [each.value(label) for label in labels]
    frame = pd.DataFrame(columns, pd.Index(labels, name="tracker")).rename_axis(columns=["dataset", "metric"])
    frame.attrs["notes"] = printed.all_notes
    return frame


def plot(
    kind: str,
    result_dirs: Any = (),
    dataset: str | Iterable[str] | None = None,
    root: Any = None,
    *,
    attribute: str | Iterable[str] = (),
    metric: str | None = None,
    frames: Sequence[int] | Mapping[str, Sequence[int]] = (),
    whole_frames: bool = False,
    highlight: str | None = None,
    title: str | None = None,
    width: float = 8,
    notes: bool = True,
    out: PathLike | None = None,
    **selection: Any,
) -> Figure:
    """The matplotlib figure that `harness plot` draws. `out` also writes it, as .pdf, .svg or .png.

    The results are chosen as for `harness.score`. `frames` are numbers from 1, or map a sequence's name to its own.
    `width` is in centimetres.
    """
    from .figures.kinds import Options
    from .plot_command import draw

    by_sequence = frames if isinstance(frames, Mapping) else {None: frames}
    chosen = harness.select(result_dirs, dataset, root, **selection)
    options = Options(
        attributes=_names(attribute),
        metric=metric,
        frames={name: list(map(int, numbers)) for name, numbers in by_sequence.items() if len(numbers)},
        whole_frames=whole_frames,
        highlight=highlight,
        title=title,
        width=width,
        notes=notes,
    )
    return draw(kind, chosen, options, Path(out) if out else None)[0]
