"""Workers that share their imports."""

import sys

import numpy as np
import psutil
import pytest

from harness.running.workers import forking
from support import write, write_tracker

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux")


@pytest.fixture(autouse=True)
def unshared_with_other_tests(monkeypatch):
    monkeypatch.setattr(forking, "_scopes", [])
    monkeypatch.setattr(forking, "_servers", {})


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_trackers_share_the_import_and_nothing_else(cli, clips, library):
    top = f"import psutil, {library} as library\nlibrary.marks = getattr(library, 'marks', 0) + 1"
    body = "return psutil.Process().parent().ppid(), library.marks, 9, 9"
    first, second = (write_tracker(body, file=f"{name}.py", name=name, top=top) for name in "AB")
    crashing = write_tracker("os.abort()", file="c.py", name="C", top=top)
    trackers = ("--tracker", first, "--tracker", crashing, "--tracker", second)
    error = cli("run", *trackers, *clips, "--sequence", "a", "--workers", 1, "--device", "cpu", code=1).err
    assert "SIGABRT" in error
    (server, marks), (same_server, other_marks) = (
        np.loadtxt(f"results/folder/{name}/a.txt", delimiter=",")[1, :2] for name in "AB"
    )
    assert (server, marks, other_marks) == (same_server, 1, 1)
    assert not psutil.pid_exists(int(server))


def test_a_library_that_one_tracker_imports_hides_no_module_of_another(cli, clips, monkeypatch):
    """`wave` stands for a slow library."""
    monkeypatch.setattr("harness.running.workers.libraries._SLOW", ("colorsys", "wave"))
    write("vendored/wave.py", "OWN = 7")
    body = "return getattr(wave, 'OWN', 0), 1, 9, 9"
    tops = {"A": "import colorsys, wave", "B": "import colorsys, sys\nsys.path.insert(0, 'vendored')\nimport wave"}
    first, second = (write_tracker(body, file=f"{name}.py", name=name, top=top) for name, top in tops.items())
    cli("run", "--tracker", first, "--tracker", second, *clips, "--sequence", "a", "--workers", 1, "--device", "cpu")
    assert [np.loadtxt(f"results/folder/{name}/a.txt", delimiter=",")[1, 0] for name in "AB"] == [0, 7]
