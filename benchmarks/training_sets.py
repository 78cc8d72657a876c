"""Writes labels of about the size of the paper's six training sets. Their images are all links to one picture."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

SIDES = (640, 480)
random = np.random.default_rng(0)


def boxes(count: int) -> np.ndarray:
    """x, y, w, h of an object that wanders."""
    return (random.uniform(60, 200, 4) + random.normal(0, 2, (count, 4)).cumsum(0)).clip(20, 230)


def pictures(folder: Path, names: list[str]) -> Path:
    folder.mkdir(parents=True)
    Image.new("RGB", SIDES).save(picture := folder.with_suffix(".jpg"))
    for name in names:
        (folder / name).symlink_to(picture)
    return folder


def got10k(root: Path, share: float) -> None:
    """9,335 videos of 150 frames."""
    one = pictures(root / "one", [f"{frame + 1:08d}.jpg" for frame in range(150)])
    np.savetxt(one / "groundtruth.txt", boxes(150), "%.4f", ",")
    (one / "cover.label").write_text("8\n" * 150)
    (one / "meta_info.ini").write_text(f"resolution: {SIDES}")
    names = [f"GOT-10k_Train_{number + 1:06d}" for number in range(int(9335 * share))]
    (root / "train").mkdir()
    (root / "train/list.txt").write_text("\n".join(names))
    for name in names:
        (root / "train" / name).symlink_to(one)


def lasot(root: Path, share: float) -> None:
    """1,120 videos of 2,500 frames."""
    images = pictures(root.with_name("lasot-video") / "img", [f"{frame + 1:08d}.jpg" for frame in range(2500)])
    np.savetxt(images.with_name("groundtruth.txt"), boxes(2500), "%d", ",")
    for flags in ("full_occlusion.txt", "out_of_view.txt"):
        images.with_name(flags).write_text(",".join("0" * 2500))
    names = [f"thing-{number + 1}" for number in range(int(1120 * share))]
    (root / "thing").mkdir(parents=True)
    (root / "training_set.txt").write_text("\n".join(names))
    for name in names:
        (root / "thing" / name).symlink_to(images.parent)


def coco(root: Path, share: float) -> None:
    """118,000 photos with 860,000 objects, each outlined by 28 points."""
    names = [f"{number:012d}.jpg" for number in range(int(118_000 * share))]
    pictures(root / "images", names)
    with (root / "instances.json").open("w") as file:
        images = json.dumps([{"id": number, "file_name": name} for number, name in enumerate(names)])
        file.write(f'{{"images": {images}, "annotations": [')
        for number in range(count := int(860_000 * share)):
            box = random.uniform(20, 230, 4).round(2)
            outline = (box[:2] + box[2:] * random.random((28, 2))).round(2).ravel().tolist()
            label = {"image_id": number * len(names) // count, "bbox": box.tolist(), "segmentation": [outline]}
            file.write("," * (number > 0) + json.dumps(label))
        file.write("]}")


def imagenet(root: Path, task: str, folders: int, frames: int, objects: int) -> None:
    names = [f"{frame:06d}" for frame in range(frames)]
    images = pictures(root / task / "images", [f"{name}.JPEG" for name in names])
    for name, row in zip(names, np.stack([boxes(frames) for _ in range(objects)], 1).astype(int), strict=True):
        labels = "".join(
            f"<object><trackid>{number}</trackid><bndbox><xmin>{x}</xmin><ymin>{y}</ymin>"
            f"<xmax>{x + width}</xmax><ymax>{y + height}</ymax></bndbox></object>"
            for number, (x, y, width, height) in enumerate(row)
        )
        (root / task / f"{name}.xml").write_text(f"<annotation>{labels}</annotation>")
    (root / "Data" / task / "train").mkdir(parents=True)
    for folder in (f"ILSVRC2015_train_{number:08d}" for number in range(folders)):
        (root / "Data" / task / "train" / folder).symlink_to(images)
        (root / "Annotations" / task / "train" / folder).mkdir(parents=True)
        for name in names:
            (root / "Annotations" / task / "train" / folder / f"{name}.xml").hardlink_to(root / task / f"{name}.xml")


def det(root: Path, share: float) -> None:
    """480,000 objects."""
    imagenet(root, "DET", int(600 * share), 400, 2)


def vid(root: Path, share: float) -> None:
    """3,862 videos with 1.7 million boxes."""
    imagenet(root, "VID", int(3862 * share), 225, 2)


def youtube_bb(root: Path, share: float) -> None:
    """9 million rows of 300,000 videos, with 5.7 million boxes."""
    images = pictures(root / "one", [f"{second * 1000}.jpg" for second in range(30)])
    (root / "frames").mkdir()
    with (root / "yt_bb_detection_train.csv").open("w") as file:
        for video in (f"{number:011d}" for number in range(int(300_000 * share))):
            (root / "frames" / video).symlink_to(images)
            file.writelines(_youtube_rows(video))


def _youtube_rows(video: str) -> Iterator[str]:
    for second, (x, y, width, height) in enumerate((boxes(30) / SIDES[1]).tolist()):
        state = f"present,{x:.3f},{x + width:.3f},{y:.8f},{y + height:.8f}" if second < 19 else "absent,-1,-1,-1,-1"
        yield f"{video},{second * 1000},0,person,0,{state}\n"


WRITERS = {"got10k": got10k, "lasot": lasot, "coco": coco, "det": det, "vid": vid, "youtube-bb": youtube_bb}
