"""TrackingNet: `TEST/anno/<sequence>.txt` and `TEST/frames/<sequence>/0.jpg`, or one `TRAIN_n` chunk."""

from collections.abc import Iterator
from pathlib import Path

from harness import ImageFolder, Sequence, read_boxes
from harness.frames import visible_entries


def load(root: Path) -> Iterator[Sequence]:
    chunk = root / "TEST" if (root / "TEST").is_dir() else root
    for file in visible_entries(chunk / "anno", (".txt",)):
        yield Sequence(file.stem, read_boxes(file), ImageFolder(chunk / "frames" / file.stem))
