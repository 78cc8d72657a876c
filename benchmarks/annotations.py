"""Times the reading of six generated training sets, and gives its peak memory, for each Python that is named.

    python benchmarks/annotations.py FOLDER [SHARE_OF_FULL_SIZE] [OTHER_PYTHON]

The labels are written into FOLDER, unless they are there already.
"""

import sys
from pathlib import Path

from timing import row, run
from training_sets import WRITERS

READ = """
import sys
from harness_trackers.training.sources import read_source
sources = [read_source(text) for text in sys.argv[1:]]
"""


def main(folder: str, share: str = "1", *others: str) -> None:
    roots = {kind: Path(folder).absolute() / share / kind for kind in WRITERS}
    for kind, root in roots.items():
        if not root.exists():
            WRITERS[kind](root, float(share))
    row("Python", "CPU seconds", "Peak memory (MB)")
    for python in (sys.executable, *others):
        cost = run(python, "-P", "-c", READ, *(f"{kind}:{root}" for kind, root in roots.items()))
        row(python, cost.cpu_seconds, cost.megabytes)


if __name__ == "__main__":
    main(*sys.argv[1:])
