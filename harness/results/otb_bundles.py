"""OTB's file for an experiment with several runs of a sequence: `<sequence>_<tracker>.mat`, a cell of structs."""

from collections import abc
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from ..base import limits
from ..base.errors import InputError
from ..contracts.episode import Episode
from ..contracts.layout import Bundle, Layout
from ..contracts.sequence import Sequence
from ..contracts.trajectory import RowCountError, Trajectory
from ..files.frames import Images
from .otb import boxes_of_run, stored_runs

type Decoder = abc.Callable[[bytes, str, Sequence, abc.Sequence[Episode]], list[Trajectory]]


def layout(decoder: Decoder) -> Layout:
    bundle = Bundle("{sequence}_{tracker}.mat", encode, decoder)
    return Layout("{sequence}_{episode}", regions="runs/{sequence}/{run}.txt", bundle=bundle)


def encode(sequence: Sequence, runs: abc.Sequence[Trajectory]) -> bytes:
    from scipy.io import savemat

    first_file = Path(sequence.frames.files[0]).stem if isinstance(sequence.frames, Images) else ""
    first = float(first_file) if first_file.isdecimal() else 1.0 + sequence.trimmed
    cell = np.empty((1, len(runs)), object)
    for at, run in enumerate(runs):
        cell[0, at] = {
            "res": run.boxes,
            "type": "rect",
            "len": float(len(run)),
            "annoBegin": first - sequence.trimmed,
            "startFrame": first + run.episode.frames.start,
        } | ({} if run.episode.name.isdecimal() else {"shiftType": run.episode.name})
    savemat(stream := BytesIO(), {"results": cell}, do_compression=True)
    return stream.getvalue()


def decode(data: bytes, name: str, sequence: Sequence) -> list[Trajectory]:
    """Every run goes to the end of the sequence. Its episode is named by its `shiftType`, if it has one."""
    with stored_runs(data, name) as runs:
        if len(runs) > limits.EPISODES:
            raise InputError(f"{name} holds {len(runs):,} runs, past the limit of {limits.EPISODES:,}.")
        return [_trajectory(run, f"{name}, run {number}", sequence) for number, run in enumerate(runs, 1)]


def _trajectory(run: Any, name: str, sequence: Sequence) -> Trajectory:
    if not isinstance(run, dict):
        raise RowCountError(f"{name} is empty, as OTB's toolkit leaves a run in which the tracker raised an error.")
    boxes, frames = boxes_of_run(run, name), len(sequence.boxes)
    if "endFrame" in run:  # the Python edition
        lengths = [int(run["endFrame"]) - int(run["startFrame"]) + 1]
    else:  # Tiger1's starts are counted from its first frame or from its sixth
        offset = int(run["startFrame"]) - int(run["annoBegin"])
        lengths = [frames + sequence.trimmed - offset, frames - sequence.lead_in - offset]
    if len(boxes) not in lengths or len(boxes) > frames:
        raise RowCountError(f"{name} has {len(boxes)} rows, but {min(lengths[0], frames)} frames follow its start.")
    start = frames - len(boxes)
    episode = Episode(range(start, frames), sequence.boxes[start], str(run.get("shiftType") or ""))
    return replace(Trajectory.of_boxes(boxes), episode=episode)
