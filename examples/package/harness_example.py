"""A tracker and a dataset, found through the `harness` entry point in pyproject.toml."""

from collections.abc import Iterator
from pathlib import Path

import harness


class Brightest(harness.Tracker):
    """Centres its box on the brightest pixels."""

    is_deterministic = True

    def __init__(self, level: int = 200) -> None:
        self.level = level

    def init(self, frame, box):
        self.box = box

    def update(self, frame):
        rows, columns = (frame.min(axis=2) > self.level).nonzero()
        if len(rows):
            width, height = self.box[2:]
            self.box = (columns.mean() + 0.5 - width / 2, rows.mean() + 0.5 - height / 2, width, height)
        return self.box


def load_clips(root: Path) -> Iterator[harness.Sequence]:
    for labels in sorted(root.glob("*.csv")):
        frames = harness.ImageFolder(root / labels.stem)
        yield harness.Sequence(labels.stem, harness.read_boxes(labels), frames)


@harness.hookimpl
def harness_add_trackers():
    return [harness.TrackerSpec("brightest", Brightest)]


@harness.hookimpl
def harness_add_datasets():
    return [harness.DatasetSpec("clips", load_clips, "The root holds <name>.csv and <name>/ for each clip.")]
