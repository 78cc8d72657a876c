"""`harness.run` and `harness.score`: the two commands, from Python."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .base.errors import unknown
from .base.limits import DEFAULT_TIMEOUT
from .contracts.dataset_choice import chosen_experiment
from .running.request import Request
from .running.workers.resources import Resources
from .scoring.by_frame import COLUMNS, frame_rows
from .scoring.evaluation import Evaluation
from .scoring.named_paths import NamedPath
from .scoring.notes import log_notes
from .scoring.selection import Selection
from .scoring.table import Row, rows, sequence_rows

if TYPE_CHECKING:
    import pandas as pd

type PathLike = str | os.PathLike[str]
type ResultDirs = PathLike | Iterable[PathLike] | Mapping[str, PathLike | Iterable[PathLike]]


def _many(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _roots(root: Any) -> list[Path | None]:
    return [Path(each) if each else None for each in _many(root or ())]


def _swept(value: Any) -> list[Any]:
    """A tuple is one value, since parameters such as sizes are often tuples."""
    if isinstance(value, np.ndarray):
        return _many(value.tolist())
    return list(value) if isinstance(value, list | range) else [value]


def _frame(evaluations: Sequence[Evaluation]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(rows(evaluations), columns=list(Row._fields))


def run(
    trackers: Any,
    dataset: str | Iterable[str] | None = None,
    root: PathLike | Iterable[PathLike | None] | None = None,
    *,
    sequences: str | Iterable[str] = (),
    set: Mapping[str, Any] | None = None,
    experiment: str | None = None,
    protocol: str = "official",
    results: PathLike = "results",
    workers: int | None = None,
    threads: int = 1,
    device: str = "auto",
    timeout: float = DEFAULT_TIMEOUT,
    plugins: PathLike | Iterable[PathLike] = (),
    python: PathLike | None = None,
    label: str | None = None,
    ray: str | None = None,
    reset: bool = False,
    force: bool = False,
    report: bool = False,
) -> pd.DataFrame:
    """Run trackers, store their results, and return their scores as `score` does.

    `trackers` is one or a list of: a name, a glob, `"file.py:Class"`, a class, a `TrackerSpec`, or an instance.
    An instance runs in this process, unless `workers` asks for copies. `workers=0` runs any tracker here.
    `label` names the run, and `python` is the interpreter for trackers from files.
    `dataset` may be a list, with a list of roots in the same order; a root of None is looked up.
    `set` maps `"key"` or `"tracker:key"` to a value, or to a list, range or array of values to sweep.
    A tracker that failed has NaN scores, and the `note` column says where.
    """
    request = Request(
        trackers=_many(trackers),
        settings=[(key, each) for key, value in (set or {}).items() for each in _swept(value)],
        datasets=_many(dataset or ()),
        roots=_roots(root),
        sequences=_many(sequences),
        protocol=protocol,
        results=Path(results).expanduser(),
        plugins=[Path(each) for each in _many(plugins)],
        resources=Resources(workers, threads, device, ray),
        timeout=timeout,
        experiment=chosen_experiment(experiment, reset),
        force=force,
        report=report,
        python=Path(python) if python else None,
        label=None if label is None else str(label),
    )
    return _frame(request.execute().evaluations)


def select(
    result_dirs: ResultDirs = (),
    dataset: str | Iterable[str] | None = None,
    root: PathLike | Iterable[PathLike | None] | None = None,
    *,
    results: PathLike = "results",
    trackers: str | Iterable[str] = (),
    sequences: str | Iterable[str] = (),
    experiment: str | None = None,
    protocol: str = "official",
    common: bool = False,
    attributes: str | None = None,
    plugins: PathLike | Iterable[PathLike] = (),
) -> Selection:
    """Choose stored results, as `score`, `table` and `plot` do with these arguments.

    `result_dirs` are folders or zips from any toolkit; with none, everything under `results` is taken. To give one
    another name, write `"NAME=DIR"`, or pass a dict from each name to its folder or folders.
    `dataset` and `root` may be lists, as for `run`. `trackers` and `sequences` are globs.
    `attributes="root"` takes the root's label files.
    """
    paths: list[Path | NamedPath | str]
    if isinstance(result_dirs, Mapping):
        paths = [NamedPath(Path(each), str(name)) for name, own in result_dirs.items() for each in _many(own)]
    else:
        paths = [each if isinstance(each, str) else Path(each) for each in _many(result_dirs)]
    return Selection(
        paths=paths,
        datasets=_many(dataset or ()),
        roots=_roots(root),
        results=Path(results).expanduser(),
        trackers=_many(trackers),
        sequences=_many(sequences),
        protocol=protocol,
        experiment=experiment,
        common=common,
        attributes=attributes,
        plugins=[Path(each) for each in _many(plugins)],
    )


def score(
    result_dirs: ResultDirs = (),
    dataset: str | Iterable[str] | None = None,
    root: PathLike | Iterable[PathLike | None] | None = None,
    *,
    by: str | None = None,
    **selection: Any,
) -> pd.DataFrame:
    """Score result folders or zips from any toolkit; with none, everything under `./results`.

    The other keywords are those of `select`: `results`, `trackers`, `sequences`, `experiment`, `protocol`, `common`,
    `attributes` and `plugins`.
    Returns a row for each dataset, tracker, protocol, subset and metric, with its `value`. With `by="sequence"`, each
    sequence is a subset. With `by="frame"`, a row has one frame's overlap, centre error and confidence.
    """
    import pandas as pd

    if by not in (None, "sequence", "frame"):
        raise unknown("value of `by`", str(by), ["sequence", "frame"])
    evaluations = select(result_dirs, dataset, root, **selection).evaluate()
    if not by:
        return _frame(evaluations)
    for each in evaluations:
        log_notes(each)
    if by == "sequence":
        return pd.DataFrame(sequence_rows(evaluations), columns=list(Row._fields))
    parts = [
        pd.DataFrame(dict(zip(COLUMNS, each.names, strict=False)) | each.columns) for each in frame_rows(evaluations)
    ]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=list(COLUMNS))
