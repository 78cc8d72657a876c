"""Whole commands, against an earlier version. Usage: python benchmarks/versions.py DATA_DIR EARLIER_PYTHON [GLOB...]

DATA_DIR holds `conformance`, `validation`, `stills` and `clips`. The globs choose among the jobs, by name.
"""

import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

from timing import copies, row, run

LITE = ("siamfc", "siamrpn", "siamrpn++", "siamban", "siamcar", "siamcar-msam-agfm")
data, pythons, globs = Path(sys.argv[1]).resolve(), (Path(sys.argv[2]).absolute(), sys.executable), sys.argv[3:]


def seconds(python: object, arguments: tuple[object, ...]) -> float:
    """In an empty folder, so that nothing is resumed, and `-m` does not import the checkout."""
    with tempfile.TemporaryDirectory() as empty:
        return run(python, "-m", "harness", *arguments, cwd=Path(empty), HARNESS_DATA=str(data / "validation")).seconds


with tempfile.TemporaryDirectory() as folder:
    sets = copies(sorted((data / "conformance/results/LaSOT").iterdir()), 120, Path(folder, "lasot"))
    lasot = ("--dataset=lasot", "--root", data / "conformance/LaSOT")
    sources = (f"--data=coco:{data / 'stills'}", f"--data=got10k:{data / 'clips'}")
    jobs = {
        "score 12 LaSOT sets": (5, ("score", *sets[:12], *lasot)),
        "score 120 LaSOT sets": (1, ("score", *sets, *lasot)),
        "first command": (3, ("run", "--tracker=tsdtrack", "--report")),
        "run tsdtrack": (1, ("run", "--tracker=tsdtrack", "--dataset=uav123-10fps")),
        "run the lite baselines": (1, ("run", *(f"--tracker={name}-lite" for name in LITE), "--dataset=otb100")),
        "train 2,560 pairs": (1, ("train", "--tracker=tsdtrack", *sources, "--set=pairs=2560")),
        "reproduce": (1, ("reproduce",)),
    }
    row("Job", "Earlier (s)", "Now (s)", "Ratio")
    for name, (repeats, arguments) in jobs.items():
        if any(fnmatch(name, glob) for glob in globs or "*"):
            turns = [[seconds(python, arguments) for python in pythons] for _ in range(repeats)]  # on the same machine
            earlier, now = (sorted(each)[repeats // 2] for each in zip(*turns, strict=True))
            row(name, earlier, now, earlier / now)
