"""Scoring against the peers. Usage: python benchmarks/scoring.py CONFORMANCE_DIR [PYTHON_WITH_VOT_TOOLKIT]"""

import shutil
import sys
import tempfile
from pathlib import Path

from timing import HARNESS, PEERS, copies, median, row, run

STACK = """
title: VOT2019
experiments:
  baseline:
    type: supervised
    repetitions: 1
    skip_initialize: 5
    analyses:
      - {type: supervised_average_ar, sensitivity: 30}
      - {type: supervised_eao_score, low: 46, high: 291}
"""


def lasot(data: Path, scratch: Path) -> None:
    sets = copies(sorted((data / "results/LaSOT").iterdir()), 120, scratch / "lasot")
    options = ("--dataset=lasot", "--root", data / "LaSOT")
    theirs = median(sys.executable, PEERS / "got10k_scoring.py", data / "LaSOT", *sets[:12])
    ours = median(*HARNESS, "score", *sets[:12], *options)
    row("LaSOT, 12 sets", ours.seconds, round(ours.megabytes), theirs.seconds, theirs.seconds / ours.seconds)
    many = run(*HARNESS, "score", *sets, *options)
    row("LaSOT, 120 sets", many.seconds, round(many.megabytes), "", "")


def vot(data: Path, scratch: Path, python: str) -> None:
    workspace = scratch / "workspace"
    sound = [folder for folder in sorted((data / "results/VOT2019").iterdir()) if folder.name != "Ocean"]
    sets = copies(sound, 10, workspace / "results")
    shutil.copytree(data / "VOT2019", workspace / "sequences")
    for file in workspace.glob("sequences/*/sequence"):  # without frames, vot-toolkit needs to be told their number
        file.write_text(f"{file.read_text()}\nlength={len(file.with_name('groundtruth.txt').read_text().split())}\n")
    (workspace / "stack.yaml").write_text(STACK)
    (workspace / "config.yaml").write_text("registry: [./trackers.ini]\nstack: stack.yaml\n")
    (workspace / "trackers.ini").write_text(
        "".join(f"[{each.name}]\nprotocol = trax\ncommand = none\n" for each in sets)
    )
    command = (*HARNESS, "score", *sets, "--dataset=vot2019", "--root", data / "VOT2019")
    for label in ("first run", "later runs"):  # both compile with Numba, and keep the result
        theirs = run(python, PEERS / "vot_scoring.py", workspace, NUMBA_CACHE_DIR=str(scratch / "numba"))
        ours = run(*command, NUMBA_CACHE_DIR=str(scratch / "numba"))
        row(
            f"VOT2019, 10 sets, {label}",
            ours.seconds,
            round(ours.megabytes),
            theirs.seconds,
            theirs.seconds / ours.seconds,
        )


with tempfile.TemporaryDirectory() as folder:
    row("Job", "harness (s)", "harness (MB)", "Peer (s)", "Ratio")
    lasot(Path(sys.argv[1]).resolve(), Path(folder))
    if len(sys.argv) > 2:
        vot(Path(sys.argv[1]).resolve(), Path(folder), sys.argv[2])
