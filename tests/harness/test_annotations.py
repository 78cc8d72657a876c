"""Annotations are evaluated only when asked for, so users' code may name types that it imports for checkers alone."""

import subprocess
import sys
from pathlib import Path

import harness
from harness.running.reuse.fingerprints import fingerprint
from support import write

TRACKER = """
from dataclasses import dataclass
from typing import TYPE_CHECKING
import harness

if TYPE_CHECKING:
    from torch import Tensor

@dataclass
class State:
    box: Tensor

class Mine(harness.Tracker):
    def __init__(self, shift: float = 0, name: str | None = None, prior: Tensor | None = None):
        assert name in (None, "7")
        self.shift = shift
    def init(self, frame: Tensor, box, text: str | None = None):
        self.state = State(box)
    def update(self, frame: Tensor) -> Tensor:
        return self.shift, *self.state.box[1:]
"""


def last_x():
    (file,) = Path("results").glob("folder/*/a.txt")
    return harness.read_boxes(file)[-1, 0]


def test_in_a_module_that_the_trackers_file_imports(cli, clips):
    write("typed.py", TRACKER)
    write("mine.py", "from typed import Mine")
    cli("run", "--tracker=mine.py:Mine", "--set=shift=2.5", "--set=name=7", *clips)
    assert last_x() == 2.5


def test_in_a_script(clips):
    run = "harness.run(Mine, 'folder', root='clips', set={'shift': 2.5}, workers=1)"
    script = write("script.py", f"import logging; logging.basicConfig(level='INFO')\n{TRACKER}\n{run}\n{run}")
    for runs_with_nothing_to_do in (1, 2):
        done = subprocess.run([sys.executable, script], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert done.stderr.count("Nothing to run") == runs_with_nothing_to_do, done.stderr
    assert last_x() == 2.5


def test_reading_them_leaves_a_classs_digest_as_it_was():
    class Settings:
        shift: float = 0.0

    before = fingerprint(Settings, Path())
    assert Settings.__annotations__ == {"shift": float}
    assert fingerprint(Settings, Path()) == before
