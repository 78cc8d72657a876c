"""Reports on published results. Usage: python benchmarks/reports.py CONFORMANCE_DIR"""

import sys
import tempfile
from pathlib import Path

from timing import HARNESS, copies, median, row

DATA = Path(sys.argv[1]).resolve()
MALFORMED = ("OTB100/MDNet", "VOT2019/Ocean")

with tempfile.TemporaryDirectory() as scratch:
    row("Report", "Seconds", "File (MB)")
    for name, count in (("OTB100", 10), ("LaSOT", 10), ("VOT2019", 5)):
        sound = [each for each in sorted((DATA / "results" / name).iterdir()) if f"{name}/{each.name}" not in MALFORMED]
        sets, out = copies(sound, count, Path(scratch, name)), Path(scratch, "report.html")
        cost = median(*HARNESS, "report", *sets, "--dataset", name.lower(), "--root", DATA / name, "--out", out)
        row(f"{name}, {count} sets", cost.seconds, out.stat().st_size / 1e6)
