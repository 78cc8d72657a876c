"""Reads training sets, as they are downloaded, into tracks."""

import codecs
import csv
import os
import time
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import ijson
import numpy as np
from PIL import Image

from harness import InputError, Registry, limits, log, unknown
from harness.files import Images, check_size

from .tracks import Points, Source, Track

SMALLEST_SIDE = 8
LEAST_INSIDE = 0.5
"""A box of which less than this lies in the image is left out."""
YOUTUBE_FRAMES_PER_MS = 30 / 1000
PROGRESS_SECONDS = 5


class Row(NamedTuple):
    frame_number: int
    image: str
    box: Sequence[float]


@lru_cache(maxsize=1)  # the objects of a still come together
def _image_size(file: str) -> tuple[int, int]:
    try:
        with Image.open(file) as image:
            return image.size
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{file} has labels, but it is missing or is not a readable image.") from error


def _track(rows: Iterable[Row], footage: str = "") -> Iterator[Track]:
    """One track with its boxes cut to the image, or none if too little of the object ever shows."""
    if not (rows := sorted(rows)):
        return
    numbers, images, labelled = zip(*rows, strict=True)
    boxes, size = np.array(labelled, float), _image_size(images[0])
    low, high = boxes[:, :2].clip(0, size), (boxes[:, :2] + boxes[:, 2:]).clip(0, size)
    sides = high - low
    usable = (sides.min(1) >= SMALLEST_SIDE) & (sides.prod(1) >= LEAST_INSIDE * boxes[:, 2:].prod(1))
    if kept := np.flatnonzero(usable).tolist():
        yield Track([images[i] for i in kept], np.hstack([low, sides])[kept], np.array(numbers)[kept], footage=footage)


def _registered(name: str, root: Path) -> Iterator[Track]:
    for sequence in Registry().dataset(name, root).sequences:
        # From a copy, or every sequence would keep its file names until the last is read.
        files = copy(sequence.frames).files if isinstance(sequence.frames, Images) else ()
        if len(files) != len(sequence.boxes):
            raise InputError(
                f"{sequence.name} has {len(files)} images in {sequence.frames}, but {len(sequence.boxes)} boxes."
            )
        shown = np.isfinite(sequence.boxes).all(1) & (True if sequence.absent is None else ~sequence.absent)
        rows = (Row(i, files[i], sequence.boxes[i].tolist()) for i in np.flatnonzero(shown).tolist())
        yield from _track(rows, sequence.name)


def _json_items(file: Path, key: str) -> Iterator[dict[str, Any]]:
    """One at a time: COCO's file would take gigabytes as a whole."""
    check_size(file, file.stat().st_size, limits.INDEX_BYTES)
    with file.open("rb") as stream:
        yield from ijson.items(codecs.EncodedFile(stream, "utf-8", "utf-8-sig"), f"{key}.item", use_float=True)


def _polygons(label: dict[str, Any]) -> list[Points]:
    outlines = label["segmentation"] if isinstance(label.get("segmentation"), list) else []
    return [np.array(each, float).reshape(-1, 2) for each in outlines if len(each) >= 6]


def _coco(root: Path) -> Iterator[Track]:
    """`instances.json` beside `images/`, or COCO's own `annotations/instances_train2017.json` and `train2017/`."""
    found = [root / "instances.json", *sorted(root.glob("annotations/instances_train*.json"), reverse=True)]
    if not (file := next(filter(Path.is_file, found), None)):
        raise InputError(f"{root} has neither instances.json nor annotations/instances_train2017.json.")
    split = file.stem.partition("_")[2]
    folder = next(filter(Path.is_dir, [root / "images" / split, root / split]), root)
    images = {image["id"]: str(folder / image["file_name"]) for image in _json_items(file, "images")}
    for label in _json_items(file, "annotations"):
        for track in () if label.get("iscrowd") else _track([Row(0, images[label["image_id"]], label["bbox"])]):
            yield replace(track, polygons=_polygons(label))


def _imagenet(task: str, root: Path) -> Iterator[Track]:
    """ILSVRC's `Annotations/<task>/train/` and `Data/<task>/train/`."""
    labels = root / "Annotations" / task / "train"
    for folder in sorted(labels.glob("**/")):
        images, objects = root / "Data" / task / "train" / folder.relative_to(labels), defaultdict(list)
        for file in sorted(folder.glob("*.xml")):
            for number, item in enumerate(ElementTree.parse(file).iterfind("object")):
                left, top, right, bottom = (
                    float(item.findtext(f"bndbox/{side}", "")) for side in ("xmin", "ymin", "xmax", "ymax")
                )
                key, frame = (item.findtext("trackid"), int(file.stem)) if task == "VID" else (f"{file}:{number}", 0)
                objects[key].append(Row(frame, f"{images / file.stem}.JPEG", (left, top, right - left, bottom - top)))
        for rows in objects.values():
            yield from _track(rows)


def _youtube_labels(file: Path) -> dict[str, array[float]]:
    """By `video/class/object`: the time, left, right, top and bottom of each row in which it is present."""
    labels: dict[str, array[float]] = defaultdict(lambda: array("d"))
    with file.open(encoding="utf-8-sig", newline="") as stream:
        for video, moment, kind, _, number, presence, left, right, top, bottom in filter(None, csv.reader(stream)):
            if presence == "present":
                labels[f"{video}/{kind}/{number}"].extend(map(float, (moment, left, right, top, bottom)))
    return labels


def _youtube(root: Path) -> Iterator[Track]:
    """YouTube-BB's `*train*.csv`, and the frames that were extracted as `frames/<video>/<milliseconds>.jpg`."""
    for labels in map(_youtube_labels, sorted(root.glob("*detection_train*.csv"))):
        for key in sorted(labels):
            folder, rows = root / "frames" / key.partition("/")[0], []
            extracted = set(os.listdir(folder)) if folder.is_dir() else ()  # noqa: PTH208
            for moment, left, right, top, bottom in np.reshape(labels.pop(key), (-1, 5)).tolist():
                if (name := f"{moment:.0f}.jpg") in extracted:
                    box = (left, top, right - left, bottom - top)
                    rows.append(Row(round(moment * YOUTUBE_FRAMES_PER_MS), f"{folder}{os.sep}{name}", box))
            if rows:
                sides = np.tile(_image_size(min(rows).image), 2)
                yield from _track(row._replace(box=(row.box * sides).tolist()) for row in rows)


READERS: dict[str, Callable[[Path], Iterator[Track]]] = {
    "got10k": partial(_registered, "got10k-train"),
    "lasot": partial(_registered, "lasot-train"),
    "folder": partial(_registered, "folder"),
    "coco": _coco,
    "det": partial(_imagenet, "DET"),
    "vid": partial(_imagenet, "VID"),
    "youtube-bb": _youtube,
}


def split_pair(text: str, option: str) -> tuple[str, Path]:
    kind, _, folder = text.partition(":")
    if not folder:
        raise InputError(f"{option} {text}: write it as KIND:DIR.")
    if not Path(folder).expanduser().is_dir():
        raise InputError(f"{option} {text}: {folder} is not a folder.")
    return kind.lower(), Path(folder).expanduser()


def _with_progress(tracks: Iterable[Track], name: str) -> Iterator[Track]:
    """How many objects a set holds is known only at its end, so there is no bar."""
    logged_at = time.monotonic()
    for count, track in enumerate(tracks, 1):
        if time.monotonic() - logged_at > PROGRESS_SECONDS:
            log.info("Reading %s: %s objects so far", name, f"{count:,}")
            logged_at = time.monotonic()
        yield track


def read_source(text: str, rare: Sequence[str] = ()) -> Source:
    """From `KIND:DIR`. Sequences that match one glob of `rare` count as one piece of footage."""
    kind, root = split_pair(text, "--data")
    if (kind := kind.removesuffix("-train")) not in READERS:
        raise unknown("kind of training data", kind, READERS)
    name = f"{kind}:{root.resolve().name}"
    tracks = (
        replace(track, footage=next((glob for glob in rare if fnmatchcase(track.footage, glob)), ""))
        for track in _with_progress(READERS[kind](root), name)
    )
    try:
        source = Source(name, tracks)
    except (ValueError, KeyError, TypeError, csv.Error, ElementTree.ParseError, ijson.JSONError) as error:
        raise InputError(f"{root} is not in the {kind} layout ({type(error).__name__}: {error}).") from error
    if not len(source):
        raise InputError(f"{root} holds no training objects in the {kind} layout.")
    return source


def read_sources(texts: Iterable[str], rare: Sequence[str] = ()) -> list[Source]:
    """Each under a name of its own, since cards and resuming tell them apart by it."""
    sources: list[Source] = []
    for source in (read_source(text, rare) for text in texts):
        if any(source.name == earlier.name for earlier in sources):
            source.name += f" ({len(sources) + 1})"
        sources.append(source)
    if unused := set(rare).difference(*(source.footage for source in sources)):
        raise InputError(f"--rare {min(unused)} matches no training sequence, or only those of an earlier --rare.")
    return sources
