"""A trajectory's files: from bytes, and to bytes."""

import re
from collections.abc import Sequence

import numpy as np

from ..base.arrays import Floats
from ..base.errors import InputError
from ..contracts.layout import Layout, RunFiles
from ..contracts.trajectory import Code, Trajectory
from ..files import vot_regions
from ..files.box_files import format_rows, parse_many, parse_values
from . import otb

BOX_DECIMALS, CONFIDENCE_DECIMALS, TIME_DECIMALS = 4, 4, 8
_OTB_PARSERS = dict.fromkeys(("mat", "json"), otb.parse_one_pass)

type File = tuple[bytes, str]
"""Its data, and its name for messages."""


def parse_box_files(files: Sequence[File]) -> list[Floats]:
    """(N, 4) from each. Many at once are faster than one by one."""
    parsers = [_OTB_PARSERS.get(_suffix(name)) for _, name in files]
    for data, name in files:
        if _suffix(name) == "bin" or re.match(rb"1\r?\n", data):
            raise InputError(
                f"{name} is in VOT's form, with codes for starts and failures, as in its reset experiment. "
                "One pass is scored from a box in every row."
            )
    texts = iter(parse_many([file for file, parse in zip(files, parsers, strict=True) if not parse]))
    return [parse(*file) if parse else next(texts) for file, parse in zip(files, parsers, strict=True)]


def parse_coded(data: bytes, name: str) -> Trajectory:
    """A file in VOT's form. OTB's are read too, so that the experiment can say why it does not take them."""
    if parse_otb := _OTB_PARSERS.get(_suffix(name)):
        return Trajectory.of_boxes(parse_otb(data, name))
    rows = (vot_regions.parse_binary if _suffix(name) == "bin" else vot_regions.parse_text)(data, name)
    return Trajectory(rows.regions, rows.codes, rows.masks)


def parse_confidence(data: bytes, name: str, layout: Layout) -> Floats:
    return (vot_regions.parse_line_values if layout.has_codes else parse_values)(data, name)


def _suffix(name: str) -> str:
    return name.rpartition(".")[2].lower()


def format_files(trajectory: Trajectory, layout: Layout, names: RunFiles) -> dict[str, bytes]:
    """By path, regions first. Times are left out if it has none, or if they go in a file that is shared."""
    files = {names.regions: format_regions(trajectory, layout)}
    if trajectory.seconds is not None and not layout.shares_time_file:
        files[names.times] = format_rows(trajectory.seconds[:, None], TIME_DECIMALS)
    if trajectory.confidence is not None:
        files[names.confidence] = _format_confidence(trajectory.confidence, layout)
    if trajectory.masks and not _masks_are_regions(trajectory, layout):
        files[names.masks] = _with_masks([b"%d" % Code.SKIPPED] * len(trajectory), trajectory)
    return files


def format_regions(trajectory: Trajectory, layout: Layout) -> bytes:
    regions = trajectory.regions
    boxes = format_rows(regions[:, :4], BOX_DECIMALS)
    if not layout.has_codes:
        return boxes
    lines = boxes.splitlines()
    for row in np.flatnonzero(~np.isnan(regions[:, 4:]).all(1)).tolist():
        lines[row] = format_rows(regions[row, None], BOX_DECIMALS).rstrip()
    if _masks_are_regions(trajectory, layout):
        lines = _with_masks(lines, trajectory).splitlines()
    for row in np.flatnonzero(trajectory.codes != Code.TRACKED).tolist():
        lines[row] = b"%d" % trajectory.codes[row]
    return b"\n".join([*lines, b""])


def _masks_are_regions(trajectory: Trajectory, layout: Layout) -> bool:
    """A dataset of boxes is scored on boxes, whatever else the tracker gives."""
    return layout.has_codes and trajectory.episode.mask is not None


def _with_masks(lines: list[bytes], trajectory: Trajectory) -> bytes:
    masks = [trajectory.masks[row] if trajectory.masks else None for row in range(len(lines))]
    return b"".join((mask.text().encode() if mask else line) + b"\n" for mask, line in zip(masks, lines, strict=True))


def _format_confidence(confidence: Floats, layout: Layout) -> bytes:
    if not layout.exact_confidence:
        return format_rows(confidence[:, None], CONFIDENCE_DECIMALS)
    return "".join("\n" if np.isnan(value) else f"{value!r}\n" for value in confidence.tolist()).encode()
