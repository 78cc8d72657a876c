"""Reading training sets, and making pairs from them."""

import json
import logging
import tracemalloc
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from harness import InputError
from harness_trackers.catalogue import FULL
from harness_trackers.siamese.crops import GREY
from harness_trackers.training import sources
from harness_trackers.training.compositing import View, draw, pose
from harness_trackers.training.recipes import SMALL_DATA, Augmentation
from harness_trackers.training.scenes import Scenes
from harness_trackers.training.sources import read_source, read_sources
from harness_trackers.training.tracks import Source, Track
from support import SIZE, moving_boxes, write, write_frames, write_got10k, write_rows


@pytest.fixture
def videos():
    write_got10k("got/train", {"a": 5, "b": 7})
    return read_source("got10k:got")


def test_got10k_skips_covered_frames():
    write_got10k("got/train", {"a": 5})
    write_rows("got/train/a/cover.label", [8, 0, 3, 0, 8])
    assert read_source("got10k:got")[0].frame_numbers.tolist() == [0, 2, 4]


def test_lasot_reads_only_the_training_split():
    for name in ("zebra-1", "zebra-17"):
        write_frames(f"lasot/zebra/{name}/img", range(1, 4), "{:08d}.jpg")
        write_rows(f"lasot/zebra/{name}/groundtruth.txt", moving_boxes(3))
        write(f"lasot/zebra/{name}/full_occlusion.txt", "0,1,0")
        write(f"lasot/zebra/{name}/out_of_view.txt", "0,0,0")
    (track,) = read_source("lasot:lasot")
    places = [Path(file).parts[-3::2] for file in track.images]
    assert places == [
        ("zebra-1", "00000001.jpg"),
        ("zebra-1", "00000003.jpg"),
    ]


@pytest.mark.parametrize(
    ("index", "images"), [("instances.json", "images"), ("annotations/instances_train2017.json", "train2017")]
)
def test_coco(index, images):
    write_frames(f"coco/{images}", [1])
    labels = [
        {"image_id": 7, "bbox": [10, 20, 16, 12], "segmentation": [[10, 20, 26, 20, 26, 32]]},
        {"image_id": 7, "bbox": [1, 1, 50, 50], "iscrowd": 1, "segmentation": {"counts": []}},
        {"image_id": 7, "bbox": [1, 1, 2, 2]},
    ]
    write(f"coco/{index}", json.dumps({"images": [{"id": 7, "file_name": "0001.jpg"}], "annotations": labels}))
    (track,) = read_source("coco:coco")
    assert (track.boxes.tolist(), track.polygons[0].shape) == ([[10, 20, 16, 12]], (3, 2))


@pytest.mark.parametrize(("task", "lengths"), [("VID", [2, 2]), ("DET", [1, 1, 1, 1])])
def test_imagenet(task, lengths):
    write_frames(f"net/Data/{task}/train/set/clip", [0, 1], "{:06d}.JPEG")
    box = "<bndbox><xmax>30</xmax><xmin>10</xmin><ymax>50</ymax><ymin>20</ymin></bndbox>"
    objects = "".join(f"<object><trackid>{number}</trackid>{box}</object>" for number in (0, 1))
    for frame in (0, 1):
        write(f"net/Annotations/{task}/train/set/clip/{frame:06d}.xml", f"<annotation>{objects}</annotation>")
    tracks = read_source(f"{task.lower()}:net")
    assert [len(track.images) for track in tracks] == lengths
    assert tracks[0].boxes[0].tolist() == [10, 20, 20, 30]


def test_youtube_bb():
    write_frames("yt/frames/abc", [1000, 2000, 3000], "{}.jpg")
    rows = [
        f"abc,{time},0,person,0,{state},0.25,0.5,0.5,1.0"
        for time, state in ((1000, "present"), (2000, "absent"), (3000, "present"), (4000, "present"))
    ]
    write("yt/yt_bb_detection_train.csv", "\n".join(rows))
    (track,) = read_source("youtube-bb:yt")
    assert (track.frame_numbers.tolist(), track.boxes[0].tolist()) == ([30, 90], [24, 32, 24, 32])


def test_youtube_bb_with_a_name_of_digits_a_bom_and_rows_out_of_order():
    for video in ("007", "abc"):
        write_frames(f"yt/frames/{video}", [1000, 2000], "{}.jpg")
    places = [("007", 2000), ("abc", 1000), ("gone", 1000), ("007", 1000)]
    rows = [f"{video},{time},0,person,0,present,0.25,0.5,0.5,1.0" for video, time in places]
    write("yt/yt_bb_detection_train.csv", "\ufeff" + "\n\n".join(rows))
    assert [track.frame_numbers.tolist() for track in read_source("youtube-bb:yt")] == [[30, 60], [30]]


def test_a_stored_outline_keeps_to_a_thousandth_of_its_box():
    random = np.random.default_rng(0)
    for _ in range(50):
        box = random.uniform(8, 4000, 4)
        outline = box[:2] + box[2:] * random.random((9, 2))
        (track,) = Source("one", [Track(["a.jpg"], box[None], np.zeros(1, int), [outline])])
        assert (abs(track.polygons[0] - outline) < box[2:] / 1000).all()
        np.testing.assert_allclose(track.boxes[0], box, atol=1e-3)


def test_det_and_vid_in_one_folder_are_two_sources():
    box = "<bndbox><xmax>30</xmax><xmin>10</xmin><ymax>50</ymax><ymin>20</ymin></bndbox>"
    for task in ("DET", "VID"):
        write_frames(f"ILSVRC/Data/{task}/train/clip", [0, 1], "{:06d}.JPEG")
        for frame in (0, 1):
            label = f"<annotation><object><trackid>0</trackid>{box}</object></annotation>"
            write(f"ILSVRC/Annotations/{task}/train/clip/{frame:06d}.xml", label)
    found = {each.name: len(each) for each in read_sources(["det:ILSVRC", "vid:ILSVRC"])}
    assert found == {"det:ILSVRC": 2, "vid:ILSVRC": 1}


def test_folders_of_one_name_are_two_sources():
    write_got10k("day/got/train", {"a": 2})
    write_got10k("night/got/train", {"a": 2, "b": 2})
    found = {each.name: len(each) for each in read_sources(["got10k:day/got", "got10k:night/got"])}
    assert found == {"got10k:got": 1, "got10k:got (2)": 2}


def test_boxes_are_cut_to_the_image_and_slivers_are_left_out():
    write_got10k("got/train", {"a": 7})
    width, height = SIZE
    rows = [[10, 20, 16, 12], [width - 20, 20, 30, 12], [-4, -2, 20, 20]]
    outside = [[width - 2, 20, 30, 12], [width + 50, 20, 30, 12], [10, height + 1, 30, 12], [-100, 20, 110, 20]]
    write_rows("got/train/a/groundtruth.txt", rows + outside)
    source = read_source("got10k:got")
    assert source[0].boxes.tolist() == [[10, 20, 16, 12], [width - 20, 20, 20, 12], [0, 0, 16, 18]]
    scenes = Scenes([source], FULL, SMALL_DATA.augmentation, seed=0)
    assert all(np.isfinite(scenes.make(index, 192).boxes).all() for index in range(10))


def test_a_frame_too_small_for_its_box_is_named(videos):
    for file in videos[0].images[1:] + videos[1].images[1:]:
        cv2.imwrite(file, np.zeros((8, 8, 3), np.uint8))
    with pytest.raises(InputError, match=r"\.jpg is smaller than the first frame"):
        Scenes([videos], FULL, SMALL_DATA.augmentation, seed=0).make(0, 192)


def test_annotations_take_a_few_bytes_a_box():
    boxes = np.random.default_rng(0).integers(10, 900, (1000, 4)).astype(float)
    tracks = (
        Track([f"/data/LaSOT/zebra/zebra-{number}/img/{row:08d}.jpg" for row in range(1000)], boxes, np.arange(1000))
        for number in range(30)
    )
    tracemalloc.start()
    source = Source("lasot", tracks)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 40 * 30 * 1000
    assert source[29].images[999] == "/data/LaSOT/zebra/zebra-29/img/00000999.jpg"
    np.testing.assert_array_equal(source[29].boxes, boxes)


def test_reading_shows_progress(videos, monkeypatch, caplog):
    monkeypatch.setattr(sources, "PROGRESS_SECONDS", -1)
    monkeypatch.setattr(sources, "log", logging.getLogger("progress"))
    with caplog.at_level(logging.INFO):
        read_source("got10k:got")
    assert caplog.messages[-1] == "Reading got10k:got: 2 objects so far"


@pytest.mark.parametrize(("rare", "share"), [([], 1 / 10), (["crowd-*"], 1 / 4)])
def test_rare_sequences_count_as_the_root_of_their_number(rare, share):
    write_got10k("got/train", {"alone": 2} | {f"crowd-{number}": 2 for number in range(9)})
    (pool,) = Scenes(read_sources(["got10k:got"], rare), FULL, Augmentation(), seed=0).pools
    drawn = [Path(pool.at(quantile).images[0]).parent.name for quantile in (np.arange(200) + 0.5) / 200]
    assert drawn.count("alone") / 200 == share


def test_a_rare_glob_that_matches_nothing_is_refused(videos):
    with pytest.raises(InputError, match=r"--rare c\* matches no"):
        read_sources(["got10k:got"], ["a", "c*"])


@pytest.mark.parametrize("index", range(8))
def test_scene_boxes_fit_their_objects(videos, index):
    scene = Scenes([videos], FULL, Augmentation(grey=0), seed=0).make(index, 256)
    grey = scene.search.mean(2)
    rows, columns = (grey > (grey.min() + grey.max()) / 2).nonzero()
    drawn = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]) - 128
    np.testing.assert_allclose(drawn, scene.boxes[0].clip(-128, 128), atol=2)


@pytest.mark.parametrize("index", range(8))
def test_a_redrawn_box_is_the_one_that_the_template_shows(videos, index):
    design = replace(FULL, template_context=0)
    scene = Scenes([videos], design, Augmentation(scale=0, box_jitter=1), seed=0).make(index, 256)
    rows, columns = (scene.templates[0] != GREY).any(2).nonzero()
    shown, (left, top, right, bottom) = [np.ptp(columns) + 1, np.ptp(rows) + 1], scene.boxes[0]
    np.testing.assert_allclose(shown, np.minimum([right - left, bottom - top], 80), atol=2)
    assert (right - left) / (bottom - top) != pytest.approx(16 / 12, abs=1e-3)


@pytest.mark.parametrize("index", range(8))
def test_squaring_stretches_both_crops_until_the_target_is_square(videos, index):
    scene = Scenes([videos], replace(FULL, squaring=1), Augmentation(scale=0, grey=0), seed=0).make(index, 256)
    left, top, right, bottom = scene.boxes[0]
    np.testing.assert_allclose([right - left, bottom - top], 58, atol=1e-3)
    grey = scene.templates[0].mean(2)
    rows, columns = (grey > (grey.min() + grey.max()) / 2).nonzero()
    np.testing.assert_allclose([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1], [11, 11, 69, 69], atol=2)


@pytest.mark.parametrize("seed", range(20))
def test_a_drawn_picture_covers_its_own_box_and_nothing_else(seed):
    random = np.random.default_rng(seed)
    view = View(np.full((30, 50, 3), 200, np.uint8), np.array([[0.0, 0], [50, 0], [50, 30], [0, 30]]))
    canvas, centre, size = np.zeros((96, 96, 3), np.uint8), random.uniform(-30, 126, 2), random.uniform(10, 90)
    box, covered = draw(canvas, view, pose(0, random.normal(0, 0.3), 0, seed % 2 == 0), size, centre)
    ys, xs = np.mgrid[:96, :96] + 0.5
    depth = np.min([xs - box[0], ys - box[1], box[2] - xs, box[3] - ys], 0)
    assert covered[depth > 1].all()
    assert not covered[depth < -1].any()
    assert (canvas[depth > 3] == 200).all()
    assert not canvas[depth < -3].any()


def test_an_index_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "instances.json").open("wb") as sparse:
        sparse.truncate(2**30 + 1)
    with pytest.raises(InputError, match="past the limit"):
        read_source(f"coco:{tmp_path}")
