import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from got10k.utils.metrics import poly_iou
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness.experiments.reset_rules import RULES, initial_box
from harness.experiments.reset_rules import overlap as region_overlap
from support import write, write_frames, write_rows, write_tracker

VOT = ("--dataset", "vot2019", "--root", "vot")
BOX = [10, 10, 20, 20]


def region(numbers):
    return np.array([[*numbers, *[np.nan] * (8 - len(numbers))]], dtype=float)


@pytest.mark.parametrize(
    ("other", "protocol", "expected"),
    [
        ((15, 15, 20, 20), "official", 0.3913043),
        ((15, 15, 20, 20), "pysot", 0.4089457),
        ((20, 5, 35, 20, 20, 35, 5, 20), "official", 0.6903846),
        ((20, 5, 35, 20, 20, 35, 5, 20), "pysot", 0.7068645),
        ((20, 5, 35, 20, 20, 35, 5, 20), "got10k", 350 / 500),
    ],
)
def test_overlap_check_values(other, protocol, expected):
    overlap = region_overlap(region(BOX), region(other), RULES[protocol], (100, 100), 0)
    assert overlap[0] == pytest.approx(expected, abs=1e-7)


whole_boxes = st.tuples(st.integers(0, 40), st.integers(0, 40), st.integers(30, 59), st.integers(30, 59))


@given(whole_boxes, whole_boxes)
def test_whole_pixel_boxes_rasterise_to_their_exact_overlap(a, b):
    counted = region_overlap(region(a), region(b), RULES["official"], (100, 100), 0)[0]
    if min(a[0] + a[2] - b[0], b[0] + b[2] - a[0], a[1] + a[3] - b[1], b[1] + b[3] - a[1]) != 1:  # a sliver counts as 0
        assert counted == pytest.approx(poly_iou(np.array([a], float), np.array([b], float))[0], abs=1e-6)


def test_initial_boxes():
    diamond = region((20, 5, 35, 20, 20, 35, 5, 20))[0]
    side = 450**0.5 + 1
    starts = {name: initial_box(diamond, RULES[name]) for name in ("official", "got10k", "pysot")}
    assert starts["official"].tolist() == [5, 5, 30, 30]
    assert starts["got10k"] == pytest.approx([20 - side / 2] * 2 + [side] * 2)
    assert starts["pysot"] == pytest.approx([20.5 - side / 2] * 2 + [side] * 2)


def write_vot(count):
    write_frames("vot/ball/color", range(1, count + 1))
    write_rows("vot/ball/groundtruth.txt", [BOX] * count)


def test_scripted_failures_give_hand_computed_scores():
    write_vot(50)
    tracker = write_tracker("return (60, 40, 5, 5) if number == 21 else (10, 10, 20, 10)")
    table = harness.run(tracker, "vot2019", "vot").query("subset == 'all'").set_index("metric")["value"]
    rows = Path("results/vot2019/Mine/baseline/ball/ball_001.txt").read_text().split()
    assert "".join(row if len(row) == 1 else "." for row in rows) == "1" + "." * 19 + "200001" + "." * 24
    # Lengths 46 to 50 count. The last fragment is too short, so only the failed one does: 19 overlaps of 0.5.
    eao = np.mean([19 * 0.5 / (length - 1) for length in range(46, 51)])
    assert table[["accuracy", "failures", "robustness", "eao"]].tolist() == pytest.approx([0.5, 1, 100 / 50, eao])


@pytest.mark.parametrize(
    ("body", "protocol", "repetitions"),
    [
        ("return self.box", "official", 3),
        ("return np.add(self.box, random.random())", "official", 15),
        ("return np.add(self.box, random.random())", "pysot", 1),
    ],
)
def test_repetitions(cli, body, protocol, repetitions):
    write_vot(5)
    command = ("run", "--tracker", write_tracker(body), *VOT, "--protocol", protocol)
    cli(*command)
    assert len(list(Path("results/vot2019/Mine/baseline/ball").glob("*.txt"))) == repetitions
    assert "Nothing to run" in cli(*command).err


def test_repetitions_are_all_there_and_all_of_one_protocol(cli):
    write_vot(5)
    body = """
        if os.path.exists("results/vot2019/Mine/receipts/ball_004.json") and os.path.exists("stop"):
            os.kill(int(open("stop").read()), 9)
        return np.add(self.box, random.random())
    """
    tracker = write_tracker(body)
    with subprocess.Popen([sys.executable, "-m", "harness", "run", "--tracker", tracker, *VOT, "--workers=1"]) as run:
        write("stop", str(run.pid))
    assert "lacks ball" in cli("score", code=2).err
    Path("stop").unlink()
    cli("run", "--tracker", tracker, *VOT, "--protocol=pysot")
    assert len(list(Path("results/vot2019/Mine/baseline/ball").glob("*.txt"))) == 1


def test_two_failures_in_400_frames_and_the_binary_format(cli):
    write_rows("vot/ball/groundtruth.txt", [BOX] * 400)
    write("vot/ball/sequence", "width=96\nheight=64\n")
    rows = ([[1]] + [BOX] * 94 + [[2]] + [[0]] * 4) * 2 + [[1]] + [[10, 10, 29, 10, 29, 29, 10, 29]] * 199
    write_rows("text/baseline/ball/ball_001.txt", rows)
    write_rows("text/unsupervised/ball/ball_001.txt", [[1]] + [BOX] * 399)
    packed = (
        struct.pack("<BI", 0, *row)
        if len(row) == 1
        else struct.pack("<B4f", 1, *row)
        if len(row) == 4
        else struct.pack("<BH8f", 2, 4, *row)
        for row in rows
    )
    write("binary/baseline/ball/ball_001.bin", struct.pack("<hI", 1, 400) + b"".join(packed))
    table = (
        harness.score(["text", "binary"], "vot2019", "vot")
        .query("subset == 'all'")
        .pivot(index="metric", columns="tracker", values="value")
    )
    assert table["text"].equals(table["binary"])
    assert table["text"][["failures", "robustness", "accuracy"]].tolist() == [2, 0.5, 1]
    assert "no reset experiment" in cli("score", "text", *VOT, "--protocol=pytracking", code=2).err


@pytest.mark.parametrize(("file", "first"), [("ball.txt", BOX), ("unsupervised/ball/ball_001.txt", [1])])
def test_one_pass_results_are_refused(cli, file, first):
    write_vot(5)
    write_rows(f"mine/{file}", [first] + [BOX] * 4)
    assert "is a one-pass result" in cli("score", "mine", *VOT, code=2).err


def test_resets_on_a_one_pass_dataset_are_kept_apart(cli, clips):
    for options in ((), ("--reset",)):
        cli("run", "--tracker", write_tracker(), *clips, *options)
    assert harness.score().groupby("dataset")["metric"].first().to_dict() == {
        "folder": "success",
        "folder-reset": "eao",
    }


@pytest.mark.slow
def test_tsdtrack_on_real_vot_video(validation):
    table = harness.run("tsdtrack", "vot2018", validation / "VOT2018", sequences=["ball1", "traffic"])
    assert table.query("subset == 'all' and metric == 'accuracy'")["value"].item() > 0.5
