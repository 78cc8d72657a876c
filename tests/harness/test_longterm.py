"""The long-term experiment, run and scored."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from vot_support import moving_rows, write_lines, write_vot

import harness
from support import values, write, write_tracker

TRUTH, ABSENT = "10,10,20,20", "nan,nan,nan,nan"
OVERLAPS = {TRUTH: 1, "10,10,10,20": 0.5, "60,40,5,5": 0, "0": 0}
LT = "--dataset=votlt2019"


def by_the_specification(runs):
    """Each run is a list of overlap, confidence and whether the target is present."""
    ranked = sorted((each for run in runs for _, each, _ in run if not np.isnan(each)), reverse=True)
    if len(ranked) > 98:
        ranked = [ranked[round(at)] for at in np.linspace(len(ranked) // 98, len(ranked) - len(ranked) // 98, 98)]
    points = []
    for threshold in [np.inf, *ranked, -np.inf]:
        chosen = [[overlap for overlap, confidence, _ in run if confidence >= threshold] for run in runs]
        precision = np.mean([np.mean(each) if each else 1 for each in chosen])
        recall = np.mean([sum(each) / sum(row[2] for row in run) for each, run in zip(chosen, runs, strict=True)])
        points.append((2 * precision * recall / (precision + recall or 1), precision, recall))
    return max(points, key=lambda point: round(point[0], 12))


@settings(max_examples=15)
@given(st.lists(st.sampled_from([3, 40, 130]), min_size=1, max_size=3), st.integers(0, 1000), st.sampled_from([1, 6]))
def test_scores_follow_the_specification(lengths, seed, decimals):
    random, runs = np.random.default_rng(seed), []
    with tempfile.TemporaryDirectory() as folder:
        for name, length in zip("abc", lengths, strict=False):
            present, answers = random.random(length) < 0.8, random.choice(list(OVERLAPS), length).tolist()
            confidences = np.where(random.random(length) < 0.05, np.nan, random.normal(size=length).round(decimals))
            rows = list(zip([OVERLAPS[each] for each in answers] * present, confidences, present, strict=True))
            runs.append([(0, 0, True), *rows])
            write_vot(name, [TRUTH, *np.where(present, TRUTH, ABSENT)], root=f"{folder}/vot")
            write_lines(f"{folder}/mine/longterm/{name}/{name}_001.txt", ["1", *answers])
            write_lines(f"{folder}/mine/longterm/{name}/{name}_001_confidence.value", ["", *confidences])
        table = harness.score(f"{folder}/mine", "votlt2019", f"{folder}/vot").query("subset == 'all'")
    assert table["metric"].tolist() == ["f_score", "precision", "recall"]
    assert table["value"].tolist() == pytest.approx(by_the_specification(runs))


def test_a_run_keeps_confidences_in_full(cli):
    rows = moving_rows(8)
    rows[4:6] = [ABSENT] * 2
    root = write_vot("a", rows, frames=True)
    body = "return harness.Prediction((9 + number, 20, 16, 12), 1e-9 if number in (5, 6) else 2e-9)"
    cli("run", "--tracker", write_tracker(body), LT, root)
    lines = Path("results/votlt2019/Mine/longterm/a/a_001_confidence.value").read_text().splitlines()
    assert lines == ["", *["2e-09"] * 3, *["1e-09"] * 2, *["2e-09"] * 2]
    found = values(cli("score", "--format=csv").out)
    assert (found["Mine", "precision"], found["Mine", "recall"]) == pytest.approx((1, 5 / 6))


@pytest.fixture
def stored():
    write_lines("mine/longterm/a/a_001.txt", ["1", TRUTH, "0"])
    return "score", "mine", LT, write_vot("a", [TRUTH, TRUTH, ABSENT])


@pytest.mark.parametrize(("protocol", "recall"), [("official", 0.5), ("vot-toolkit", 1)])
def test_an_empty_answer_on_an_absent_frame(cli, stored, protocol, recall):
    assert values(cli(*stored, "--format=csv", f"--protocol={protocol}").out)["mine", "recall"] == recall


def test_missing_confidences_are_pointed_out(cli, stored):
    assert "no confidences on 1 of the sequences" in cli(*stored).out


def test_boxes_with_a_confidence_of_nan_are_pointed_out(cli, stored):
    write_lines("mine/longterm/a/a_001_confidence.value", ["nan", "nan", "nan"])
    assert "1 boxes have a confidence of NaN" in cli(*stored).out
    write_lines("mine/longterm/a/a_001_confidence.value", ["nan", 0.9, "nan"])  # the start, and a frame without a box
    assert "NaN" not in cli(*stored).out


def test_confidences_must_fit_the_rows(cli, stored):
    write("mine/longterm/a/a_001_confidence.value", b"\xef\xbb\xbf\r\n0.9\r\n0.1\r\n\r\n")
    assert values(cli(*stored, "--format=csv").out)["mine", "precision"] == 1
    write_lines("mine/longterm/a/a_001_confidence.value", [0.9, 0.1])
    assert "3 rows, but its confidence file has 2 lines" in cli(*stored, code=2).err


def test_a_blank_last_line_does_not_stand_in_for_a_missing_first(cli, stored):
    write("mine/longterm/a/a_001_confidence.value", "0.9\n0.1\n\n")
    assert "3 rows, but its confidence file has 2 lines" in cli(*stored, code=2).err


def test_a_reset_run_is_refused(cli, stored):
    write_lines("mine/longterm/a/a_001.txt", ["1", "2", "0"])
    assert "comes from the reset experiment" in cli(*stored, code=2).err


def test_blank_lines_after_the_confidences_do_not_hide_them():
    write_vot("a", ["10,10,20,20"] * 3)
    write_lines("mine/longterm/a/a_001.txt", ["1", "10,10,20,20", "10,10,20,20"])
    write_lines("mine/longterm/a/a_001_confidence.value", ["", 0.5, 0.25, "", ""])
    assert harness.score("mine", "votlt2019", "vot", by="frame")["confidence"].tolist() == [0, 0.5, 0.25]
