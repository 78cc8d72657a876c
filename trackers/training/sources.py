"""Reads training sets, as they are downloaded, into tracks."""

import csv
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from harness import InputError, limits
from harness.errors import unknown
from harness.files import read_text
from harness.frames import Images, read_image
from harness.registry import Registry

from .tracks import Source, Track

SMALLEST_SIDE = 8
YOUTUBE_FRAMES_PER_MS = 30 / 1000
Sighting = tuple[int, Path, Sequence[float]]
"""A frame's number, its file, and x, y, w, h."""


def _track(sightings: list[Sighting], footage: str = "") -> Iterator[Track]:
    """One track, or none if the object is never large enough."""
    if usable := sorted(each for each in sightings if min(each[2][2:]) >= SMALLEST_SIDE):
        numbers, images, boxes = zip(*usable, strict=True)
        yield Track(images, np.array(boxes, dtype=float), np.array(numbers), footage=footage)


def _registered(name: str, root: Path) -> Iterator[Track]:
    for sequence in Registry().dataset(name, root).sequences:
        files = list(map(Path, sequence.frames.files)) if isinstance(sequence.frames, Images) else ()
        if len(files) != len(sequence.boxes):
            raise InputError(
                f"{sequence.name} has {len(files)} images in {sequence.frames}, but {len(sequence.boxes)} boxes."
            )
        shown = np.isfinite(sequence.boxes).all(1) & (True if sequence.absent is None else ~sequence.absent)
        yield from _track(
            [(i, files[i], sequence.boxes[i].tolist()) for i in np.flatnonzero(shown).tolist()], sequence.name
        )


def _coco(root: Path) -> Iterator[Track]:
    """`instances.json` beside `images/`, or COCO's own `annotations/instances_train2017.json` and `train2017/`."""
    found = [root / "instances.json", *sorted(root.glob("annotations/instances_train*.json"), reverse=True)]
    if not (file := next(filter(Path.is_file, found), None)):
        raise InputError(f"{root} has neither instances.json nor annotations/instances_train2017.json.")
    split = file.stem.partition("_")[2]
    folder = next(filter(Path.is_dir, [root / "images" / split, root / split]), root)
    index = json.loads(read_text(file, limits.INDEX_BYTES))
    images = {image["id"]: folder / image["file_name"] for image in index["images"]}
    for label in index["annotations"]:
        outlines = label.get("segmentation")
        polygons = (
            [np.reshape(each, (-1, 2)) * 1.0 for each in outlines if len(each) >= 6]
            if isinstance(outlines, list)
            else []
        )
        for track in () if label.get("iscrowd") else _track([(0, images[label["image_id"]], label["bbox"])]):
            yield replace(track, polygons=polygons)


def _imagenet(task: str, root: Path) -> Iterator[Track]:
    """ILSVRC's `Annotations/<task>/train/` and `Data/<task>/train/`."""
    labels, objects = root / "Annotations" / task / "train", defaultdict(list)
    for file in sorted(labels.rglob("*.xml")):
        image = (root / "Data" / task / "train" / file.relative_to(labels)).with_suffix(".JPEG")
        for number, item in enumerate(ElementTree.parse(file).iterfind("object")):
            left, top, right, bottom = (
                float(item.findtext(f"bndbox/{side}", "")) for side in ("xmin", "ymin", "xmax", "ymax")
            )
            key = (file.parent, item.findtext("trackid")) if task == "VID" else (file, str(number))
            objects[key].append(
                (int(file.stem) if task == "VID" else 0, image, (left, top, right - left, bottom - top))
            )
    return (track for sightings in objects.values() for track in _track(list(sightings)))


def _youtube(root: Path) -> Iterator[Track]:
    """YouTube-BB's `*train*.csv`, and the frames that were extracted as `frames/<video>/<milliseconds>.jpg`."""
    objects = defaultdict(list)
    for file in sorted(root.glob("*detection_train*.csv")):
        with file.open(newline="", encoding="utf-8-sig") as lines:
            for video, time, kind, _, number, presence, *sides in filter(None, csv.reader(lines)):
                if presence == "present" and (image := root / "frames" / video / f"{time}.jpg").is_file():
                    objects[video, kind, number].append((round(int(time) * YOUTUBE_FRAMES_PER_MS), image, sides))
    for seen in objects.values():
        height, width, _ = read_image(seen[0][1]).shape
        left, right, top, bottom = (np.array([sides for *_, sides in seen], float) * (width, width, height, height)).T
        boxes = np.column_stack([left, top, right - left, bottom - top]).tolist()
        yield from _track([(number, image, box) for (number, image, _), box in zip(seen, boxes, strict=True)])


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


def read_source(text: str, rare: Sequence[str] = ()) -> Source:
    """From `KIND:DIR`. Sequences that match one glob of `rare` count as one piece of footage."""
    kind, root = split_pair(text, "--data")
    if (kind := kind.removesuffix("-train")) not in READERS:
        raise unknown("kind of training data", kind, READERS)
    try:
        tracks = [
            replace(track, footage=next((glob for glob in rare if fnmatchcase(track.footage, glob)), ""))
            for track in READERS[kind](root)
        ]
    except (ValueError, KeyError, TypeError, ElementTree.ParseError) as error:
        raise InputError(f"{root} is not in the {kind} layout ({type(error).__name__}: {error}).") from error
    if not tracks:
        raise InputError(f"{root} holds no training objects in the {kind} layout.")
    if missing := [track.images[0] for track in tracks if not track.images[0].is_file()]:
        raise InputError(f"{len(missing)} of {len(tracks)} objects in {root} have no image, such as {missing[0]}.")
    return Source(root.resolve().name, tracks)
