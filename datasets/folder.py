"""A user's own footage: a folder of images or a video with one box file, or a folder of such folders."""

import re
from collections.abc import Iterator
from pathlib import Path

from harness import Frames, ImageFolder, InputError, Sequence, VideoFile, read_boxes
from harness.errors import listing
from harness.frames import IMAGE_SUFFIXES, VIDEO_SUFFIXES, visible_entries

from .layout import subfolders

_BOX_FILE = re.compile(r"ground.?truth|^gt|box|anno|label", re.IGNORECASE)
_OTHER_FILE = re.compile(r"readme|licen[sc]e|notes?$|^list$|^nlp$", re.IGNORECASE)


def load(root: Path) -> Iterator[Sequence]:
    if root.is_file():
        return iter([_video(root)])
    if sequences := _sequences_in(root):
        return iter(sequences)
    return (sequence for folder in subfolders(root) for sequence in _sequences_in(folder))


def _text_files(folder: Path) -> list[Path]:
    return [file for file in visible_entries(folder, (".txt", ".csv", ".tsv")) if not _OTHER_FILE.match(file.stem)]


def _box_file(folder: Path, stem: str = "") -> Path:
    files = _text_files(folder)
    named = [file for file in files if file.stem == stem] or [file for file in files if _BOX_FILE.search(file.stem)]
    if len(named or files) != 1:
        found = f"it has {listing(file.name for file in named or files)}" if files else "it has none"
        raise InputError(f"{folder} needs one box file, such as groundtruth.txt: {found}.")
    return (named or files)[0]


def _video(file: Path, name: str = "") -> Sequence:
    return Sequence(name or file.stem, read_boxes(_box_file(file.parent, file.stem)), VideoFile(file))


def _sequences_in(folder: Path) -> list[Sequence]:
    if any(_text_files(child) for child in subfolders(folder)) and not _text_files(folder):
        return []
    videos = visible_entries(folder, VIDEO_SUFFIXES)
    places = [folder] if visible_entries(folder, IMAGE_SUFFIXES) else []
    inner = [child for child in subfolders(folder) if visible_entries(child, IMAGE_SUFFIXES) and not _text_files(child)]
    choices: list[Frames] = [*map(ImageFolder, places + inner), *map(VideoFile, videos)]
    if len(videos) > 1 and {video.stem for video in videos} <= {file.stem for file in _text_files(folder)}:
        return [_video(video) for video in videos]
    if not choices and not any(_BOX_FILE.search(file.stem) for file in _text_files(folder)):
        return []
    boxes = read_boxes(_box_file(folder, videos[0].stem if videos else ""))
    if len(choices) > 1:  # such as a video and its thumbnail
        fitting = [frames for frames in choices if frames.count() == len(boxes)]
        if len(fitting) != 1:
            raise InputError(f"{folder} holds more than one set of frames: {listing(choices)}. Keep one.")
        choices = fitting
    return [Sequence(folder.name, boxes, choices[0] if choices else ImageFolder(folder))]
