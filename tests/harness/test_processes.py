"""Worker processes under Windows' rules, which are simulated."""

import errno
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from harness.running.workers.processes import LocalWorker
from support import box_files, write_tracker

LAUNCHER = "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))"


def is_held(file, processes):
    held = set()
    for process in processes:
        with suppress(psutil.Error):
            held |= {each.path for each in process.open_files()}
    return str(file) in held


@pytest.fixture(autouse=True)
def no_forking(monkeypatch):
    monkeypatch.setattr("harness.running.workers.processes.can_fork", lambda: False)


@pytest.fixture
def windows(monkeypatch):
    """No process groups, an interpreter that is a launcher's child, and no deleting an open file.

    Gives the files that could not be deleted.
    """
    refused, unlink, start = [], Path.unlink, subprocess.Popen.__init__
    family, kill = [psutil.Process()], subprocess.Popen.kill

    def kill_launcher(process):
        family.extend(psutil.Process().children(recursive=True))  # before they are orphaned
        kill(process)

    def unlink_unless_held(file, missing_ok=False):
        if file.suffix == ".traceback" and is_held(file, family):
            refused.append(file)
            raise PermissionError(errno.EACCES, "The file is being used by another process")
        unlink(file, missing_ok)

    def start_through_launcher(process, command, **options):
        start(process, [sys.executable, "-S", "-c", LAUNCHER, *command], **options)

    monkeypatch.delattr(os, "killpg")
    monkeypatch.setattr(Path, "unlink", unlink_unless_held)
    monkeypatch.setattr(subprocess.Popen, "__init__", start_through_launcher)
    monkeypatch.setattr(subprocess.Popen, "kill", kill_launcher)
    return refused


def test_a_normal_stop_ends_the_real_interpreter_before_its_file_is_deleted(cli, clips, windows):
    cli("run", "--tracker", write_tracker("return self.box"), *clips, "--workers=1")
    assert len(box_files("results/folder/Mine")) == 3
    assert not windows


def test_a_file_that_stays_held_is_left(windows):
    worker = LocalWorker(1, "cpu", None)
    with worker.report.open():
        worker.stop()
    assert windows == [worker.report]
    worker.report.unlink()


def test_a_dead_workers_pipe_is_invalid():
    class InvalidPipe:
        def write(self, *_):
            raise OSError(errno.EINVAL, "Invalid argument")

        flush = close = write

    worker = LocalWorker(1, "cpu", None)
    worker.process.kill()
    worker.process.stdin.close()
    worker.process.stdin = InvalidPipe()
    worker.send(b"anything")
    assert "killed by SIGKILL" in worker.receive().error
    worker.stop()
    assert not worker.report.exists()


@pytest.mark.parametrize(
    ("code", "ending"), [(0xC0000005, "crashed with status 0xC0000005"), (-40, "signal 40"), (3, "exited with code 3")]
)
def test_any_ending_is_named(code, ending):
    worker = LocalWorker(1, "cpu", None)
    worker.stop()
    worker.process.returncode = code
    assert ending in worker.receive().error
