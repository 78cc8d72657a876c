import re
from pathlib import Path

import pytest

from harness_reports import cited
from support import moving_boxes, write_frames, write_rows


def test_cited_rows_fit_their_columns():
    assert {len(row.cited) - len(table.columns) for table in cited.tables() for row in table.rows if row.cited} == {0}


def test_without_data_the_plan_uses_the_demo(cli):
    plan = cli("reproduce", "--dry-run").err
    assert "demo-reset (6 of 6 sequences, synthetic video, pysot protocol): tsdtrack\n" in plan
    assert "siamcar-msam-agfm-lite" in plan
    assert "roughly" in plan
    assert not Path("results").exists()


@pytest.mark.slow
def test_reproduce_runs_what_is_missing_and_labels_it(cli, monkeypatch, tmp_path):
    write_frames("data/OTB100/Dog/img", range(1, 15))
    write_rows("data/OTB100/Dog/groundtruth_rect.txt", moving_boxes(14))
    monkeypatch.setenv("HARNESS_DATA", str(tmp_path / "data"))
    whole = cited.tables()
    for table in whole:  # one tracker is enough to follow a value from the run to the page
        table.rows[:] = [row for row in table.rows if row.tracker in ("", "tsdtrack-shufflenetv2")]
    monkeypatch.setattr(cited, "tables", lambda: whole)
    cli("reproduce")
    page = Path("results/report.html").read_text()
    assert "Cited on all of got10k-test, but measured on otb100, 1 of 100 sequences" in page
    assert "ShuffleNetV2 \N{DOUBLE DAGGER}" in page
    assert re.search(r">65\.8</td><td[^>]*>\d+\.\d\N{DAGGER}<", page)
    assert "done already" in cli("reproduce", "--dry-run").err
