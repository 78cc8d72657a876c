"""Users' tracker files as they really are: with helpers, packages, global state, and edits."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import harness
from support import REPOSITORY, box_files, write, write_tracker

SHIFTED = "return np.add(self.box, [SHIFT, 0, 0, 0])"


def shift_of(label, results="results"):
    boxes = harness.read_boxes(Path(results, "folder", label, "a.txt"))
    return boxes[1, 0] - boxes[0, 0]


def test_helpers_of_one_name_in_two_folders(cli, clips):
    for name, shift in (("A", 1), ("B", 2)):
        write(f"{name}/config.py", f"ONLY_{name} = {shift}")
        write_tracker(SHIFTED, file=f"{name}/mine.py", name=name, top=f"from config import ONLY_{name} as SHIFT")
    cli("run", "--tracker=A/mine.py:A", "--tracker=B/mine.py:B", *clips)
    assert [shift_of("A"), shift_of("B")] == [1, 2]


def test_two_files_that_configure_one_library(cli, clips):
    write_tracker(SHIFTED, file="shared_library.py", top="SHIFT = 0")
    for name, shift in (("A", 1), ("B", 2), ("B", 3)):
        write(f"{name}.py", f"import shared_library as lib; lib.SHIFT = {shift}; {name} = lib.Mine")
        if name == "B":
            cli("run", "--tracker=A.py:A", "--tracker=B.py:B", *clips)
            assert [shift_of("A"), shift_of("B")] == [1, shift]


@pytest.mark.parametrize(
    "top",
    [
        "from .values import SHIFT",
        "from kit.values import SHIFT",
        "from values import SHIFT",
        "from wget import SHIFT",  # also an installed package's name
        "import argparse; argparse.ArgumentParser().parse_args(); SHIFT = 3",
        "os.chdir(os.path.dirname(__file__)); SHIFT = int(open('values.py').read()[-1])",
    ],
)
def test_imports_work_as_in_a_script_or_a_package(clips, top):
    for name in ("repo/kit/values.py", "repo/kit/wget.py"):
        write(name, "SHIFT = 3")
    write("repo/values.py", "SHIFT = 4")
    write("repo/kit/__init__.py", "")
    tracker = write_tracker(SHIFTED, file="repo/kit/mine.py", top=top)
    command = [sys.executable, "-m", "harness", "run", "--tracker", tracker, *clips, "--workers=1"]
    subprocess.run(command, check=True, capture_output=True)
    assert shift_of("Mine") == 3


def test_a_helper_edited_between_two_calls_from_python(clips):
    source = Path(write_tracker("return np.add(self.box, [self.shift, 0, 0, 0])", top="import tuned").split(":")[0])
    source.write_text(source.read_text().replace("shift: float = 0.0", "shift: float = tuned.SHIFT"))
    for default, label in ((1, "Mine"), (300, "Mine@shift=1")):
        write("tuned.py", f"SHIFT = {default}")
        harness.run("mine.py:Mine", "folder", "clips", set={"shift": 1})
        assert shift_of(label) == 1


@pytest.mark.parametrize("name", ["plain.py", "my-plugin.py", "v1.0.py", "random.py"])
def test_a_plugins_own_frames_reach_the_workers(cli, name):
    plugin = """
        import harness, numpy as np

        class Black(harness.Frames):
            def count(self): return 3
            def read(self, start=0): return (np.zeros((64, 64, 3), np.uint8) for _ in range(start, 3))

        @harness.hookimpl
        def harness_add_datasets():
            load = lambda root: [harness.Sequence("a", [[9, 9, 20, 20]] * 3, Black())]
            return [harness.DatasetSpec("black", load, needs_root=False)]
    """
    options = ("--plugin", write(f"plugins/{name}", plugin), "--dataset=black")
    assert "0.952" in cli("run", "--tracker", write_tracker(), *options).out


def test_its_own_output_is_no_input(cli, clips):
    command = ("run", "--tracker", write_tracker(start="np.save('last.npy', time.time())"), *clips)
    cli(*command)
    assert "Nothing to run" in cli(*command).err


@pytest.mark.parametrize("method", ["spawn", None], ids=["spawn", "the default"])
def test_a_tracker_can_spawn_processes(cli, clips, method):
    top = "import multiprocessing\ndef three(): return 3"
    start = f"global SHIFT; SHIFT = multiprocessing.get_context({method!r}).Pool(1).apply(three)"
    cli("run", "--tracker", write_tracker(SHIFTED, top=top, start=start), *clips, "--sequence=a", "--timeout=30")
    assert shift_of("Mine") == 3


@pytest.mark.parametrize(
    ("reading", "change"),
    [
        (
            "open('best.pickle').read()",
            lambda: (Path("best.pickle").unlink(), Path("best.pickle").symlink_to("2.pickle")),
        ),
        ("open('params.txt').read()", lambda: write("params.txt", "2")),
        ("open(max(__import__('glob').glob('epochs/*'))).read()", lambda: write("epochs/2.pth", "2")),
        ("__import__('harness_utils').read()", lambda: write("native.onnx", "2")),
    ],
)
def test_whatever_it_reads_is_watched(cli, clips, reading, change):
    for name in ("1.pickle", "params.txt", "epochs/1.pth", "native.onnx"):
        write(name, "1")
    write("2.pickle", "2")
    Path("best.pickle").symlink_to("1.pickle")
    write("harness_utils.py", "import subprocess\nread = lambda: subprocess.check_output(['cat', 'native.onnx'])")
    command = ("run", "--tracker", write_tracker(SHIFTED, setup=f"global SHIFT; SHIFT = int({reading})"), *clips)
    cli(*command)
    assert "Nothing to run" in cli(*command).err
    change()
    cli(*command)
    assert shift_of("Mine") == 2


def test_an_edit_during_a_sweep_does_not_reach_it(cli, clips):
    edit = (
        "p = __import__('pathlib').Path(__file__); p.write_text(p.read_text().replace('SHIFT = ' + '1', 'SHIFT = 5'))"
    )
    tracker = write_tracker(SHIFTED, top="SHIFT = 1", start=edit)
    cli("run", "--tracker", tracker, *clips, "--set=shift=1", "--set=shift=2", "--workers=1")
    assert "SHIFT = 5\n" in Path("mine.py").read_text()
    assert [shift_of("Mine@shift=1.0"), shift_of("Mine@shift=2.0")] == [1, 1]


def test_a_helper_edited_while_it_loads_is_run_again(cli, clips):
    write("edited.py", "SHIFT = 1")
    edit = "os.path.exists('done') or os.system('touch done; echo SHIFT = 22 > edited.py')"
    command = ("run", "--tracker", write_tracker(SHIFTED, top="from edited import SHIFT", setup=edit), *clips)
    assert "edited.py changed during the run" in cli(*command, "--workers=1").err
    assert shift_of("Mine") == 1
    cli(*command)
    assert shift_of("Mine") == 22


@pytest.mark.parametrize(
    "where",
    [{"top": "SHIFT = np.random.rand()"}, {"setup": "import torch; global SHIFT; SHIFT = torch.rand(1).item()"}],
)
def test_numbers_drawn_while_loading_are_seeded(cli, clips, where):
    for results in ("one", "two"):
        cli("run", "--tracker", write_tracker(SHIFTED, **where), *clips, "--sequence=a", "--results", results)
    assert 0 < shift_of("Mine", "one") < 1
    assert box_files("one/folder/Mine") == box_files("two/folder/Mine")


def test_arrays_as_defaults_and_as_sweeps(clips):
    class Scaled(harness.Tracker):
        def __init__(self, scales=np.ones(2), shift=0.0):  # noqa: B008
            pass

        def init(self, frame, box):
            self.box = box

        def update(self, frame):
            return self.box

    table = harness.run(Scaled, "folder", "clips", sequences="a", set={"scales": (1, 3), "shift": np.linspace(0, 1, 2)})
    assert set(table["tracker"]) == {"Scaled@scales=(1, 3)", "Scaled@scales=(1, 3),shift=1.0"}


@pytest.mark.parametrize(
    ("hook", "returned", "message"),
    [
        ("trackers", "[harness.TrackerSpec('odd', harness.Tracker())]", "takes a name and a class"),
        ("trackers", "[harness.TrackerSpec('odd', harness.Tracker, facts=lambda _: open('gone'))]", "'gone'"),
        ("trackers", "sys.exit('no CUDA')", "no CUDA"),
        ("datasets", "[harness.DatasetSpec('odd', lambda root: open('gone'))]", "'gone'"),
        ("datasets", "[harness.DatasetSpec('odd', lambda root: [harness.Sequence('a', [[1, 2]])])]", "x, y, w, h"),
        ("datasets", "[harness.DatasetSpec('odd', lambda root: [harness.Sequence('a' * 250, [1] * 4)])]", "cannot be"),
        ("nothing", "[]", "no function marked @harness.hookimpl"),
    ],
)
def test_a_faulty_plugin_gets_a_message_and_stops_no_other(cli, hook, returned, message):
    mark = "@harness.hookimpl" * (hook != "nothing")
    write("odd.py", f"import sys, harness\n{mark}\ndef harness_add_{hook}(): return {returned}")
    options = ("--tracker=kcf", "--dataset=odd", "--root=.") if hook == "datasets" else ("--tracker=odd",)
    assert message in cli("run", "--plugin=odd.py", *options, code=2).err
    assert "kcf  harness_trackers.plugin  ready" in cli("list", "--plugin=odd.py").out


@pytest.mark.parametrize("name", ["datasets", "trackers"])
def test_the_checkout_hides_no_installed_package(name, tmp_path):
    write(f"site/{name}/__init__.py", "theirs = True")
    code = f"import sys; sys.path.append({str(tmp_path / 'site')!r}); import {name}; print({name}.__file__)"
    found = subprocess.run([sys.executable, "-c", code], cwd=REPOSITORY, check=True, capture_output=True, text=True)
    assert "site" in found.stdout
