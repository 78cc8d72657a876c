import zipfile

import numpy as np
import pytest

from support import moving_boxes, write_frames, write_got10k, write_rows, write_tracker

GOT = ("--dataset", "got10k-test", "--root", "got")


@pytest.fixture(autouse=True)
def test_split():
    write_got10k("got/test", {"T1": 4, "T2": 6}, labelled=False)


def test_from_a_run_to_the_zip(cli):
    assert "harness export" in cli("run", "--tracker", write_tracker(), *GOT).err
    assert "withheld" in cli("score", code=2).err
    cli("export", "results/got10k-test/Mine", *GOT, "--out", "upload.zip")
    with zipfile.ZipFile("upload.zip") as archive:
        assert archive.namelist() == [
            f"{n}/{n}_{end}.txt" for n in ("T1", "T2") for end in ("001", "002", "003", "time")
        ]
        times = np.loadtxt(archive.open("T2/T2_time.txt"), delimiter=",")
    assert times.shape == (6, 3)
    assert (times > 0).all()


def test_spaces_are_converted_and_gaps_refused(cli):
    command = ("export", "mine", *GOT, "--out", "upload.zip")
    write_rows("mine/T1.txt", moving_boxes(4), " ")
    assert "lacks 1 of 2 sequences: T2" in cli(*command, code=2).err
    write_rows("mine/T2.txt", moving_boxes(6), " ")
    assert "no T1_time.txt" in cli(*command, code=2).err
    write_rows("mine/T1_time.txt", [0.1] * 4)
    write_rows("mine/T2_time.txt", [0.1] * 6)
    cli(*command)
    with zipfile.ZipFile("upload.zip") as archive:
        assert np.array_equal(np.loadtxt(archive.open("T2/T2_001.txt"), delimiter=","), moving_boxes(6))
    write_rows("mine/T2.txt", moving_boxes(5))
    assert "5 rows, but its sequence has 6" in cli(*command, code=2).err


def test_trackingnet_is_flat(cli):
    write_rows("net/TEST/anno/-x_0.txt", moving_boxes(1))
    write_frames("net/TEST/frames/-x_0", range(11), "{}.jpg")
    write_rows("mine/-x_0.txt", moving_boxes(11), "\t")
    cli("export", "mine", "--dataset", "trackingnet", "--root", "net", "--out", "upload.zip")
    with zipfile.ZipFile("upload.zip") as archive:
        assert archive.namelist() == ["-x_0.txt"]
