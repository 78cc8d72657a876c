import contextlib
import io
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest
from filelock import FileLock
from hypothesis import settings

from harness.cli import main
from harness.running import sharing_imports
from support import REPOSITORY, write_clips

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The slowest tests go first. Otherwise, one process is left with them when the others have finished."""
    items.sort(key=lambda item: (item.path.stem != "test_overfitting", item.get_closest_marker("slow") is None))


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call():
    """Workers share their imports only where the environment is the same, and this variable names each test."""
    del os.environ["PYTEST_CURRENT_TEST"]
    return (yield)


@pytest.fixture(scope="session", autouse=True)
def shared_imports():
    """As the runs of one command do. Most tests take less time than their workers' imports would."""
    with sharing_imports():
        yield


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HARNESS_DATA", raising=False)
    monkeypatch.delenv("PYTHONBREAKPOINT", raising=False)  # Ray sets it, for every later test in the process
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture
def cli(monkeypatch):
    """Runs `harness` in this process, and checks its exit code."""

    def call(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["harness", *map(str, arguments)])
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err), pytest.raises(SystemExit) as ended:
            main()
        outcome = Outcome(ended.value.code or 0, out.getvalue(), err.getvalue())
        assert outcome.code == code, outcome.err
        assert code != 2 or "Traceback" not in outcome.err
        return outcome

    return call


@pytest.fixture
def clips(tmp_path):
    """Three short sequences for the `folder` dataset, as the options that select them."""
    write_clips(tmp_path / "clips", {"a": 6, "b": 9, "c": 12})
    return ("--dataset", "folder", "--root", tmp_path / "clips")


def _lacking(what):
    """A bare clone skips the tests that need it. `.ci/run` sets the variable, so that it cannot pass without them."""
    (pytest.fail if os.environ.get("REQUIRE_ALL_TESTS") else pytest.skip)(f"needs {what}")


def _reference_data(part):
    archive = REPOSITORY.parent / "shared" / "data"
    if not (archive / f"{part}.tar.xz").is_file():
        _lacking(f"the {part} data in ../shared")
    cache = Path(os.environ.get("TRACKING_DATA", Path.home() / ".cache" / "tracking-data"))
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / ".lock"):  # tests run in several processes
        subprocess.run([sys.executable, archive / "unpack.py", cache, part], check=True, capture_output=True)
    return cache / part


@pytest.fixture(scope="session")
def conformance():
    return _reference_data("conformance")


@pytest.fixture(scope="session")
def conformance2():
    return _reference_data("conformance2")


@pytest.fixture(scope="session")
def validation():
    return _reference_data("validation")


@pytest.fixture(scope="session", params=["chromium", "firefox"])
def browser_name(request):
    from browsers import find_programs

    if not all(find_programs(request.param)):
        _lacking(f"{request.param} and its driver on the PATH")
    return request.param


@pytest.fixture(scope="session")
def with_ray():
    if not find_spec("ray"):
        _lacking("Ray, which has no build for Python 3.15")


@pytest.fixture(scope="session")
def old_python():
    if not (path := os.environ.get("OLD_PYTHON")):
        _lacking("OLD_PYTHON, the path of a Python 3.8 that has NumPy")
    return Path(path)
