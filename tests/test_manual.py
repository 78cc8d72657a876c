"""The README and the manual: their examples run, the options that they name exist, and their links resolve.

A page's `sh` and `python` blocks run in order, in one folder. A block stops at the first line that needs something
from outside, such as `path/to/OTB100`. A block after "Save this as `NAME`" is written to that file.
"""

import re
import shlex
import shutil
import tomllib
from dataclasses import replace
from glob import glob
from pathlib import Path

import cv2
import pytest
from typer.main import get_command

from harness import ImageFolder
from harness.cli.app import build_app
from harness_datasets import demo
from harness_trackers.installed import NETWORK_PACKAGES
from support import REPOSITORY, write

MANUAL = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
BLOCK = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")
FILE_NAME = re.compile(r"Save\s+this\s+as\s+`([^`]+)`[^`]*$")
OUTSIDE = re.compile(r"path/to/|HARNESS_DATA|/data/|~/|pip install \./examples")


def every(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture(scope="module", autouse=True)
def short_demo(tmp_path_factory):
    """Six frames of each clip, since tracking all eighty would take minutes."""
    clips = []
    for clip in demo.load(Path()):
        folder = tmp_path_factory.mktemp(clip.name)
        for number, frame in enumerate(clip.frames.select(range(6))):
            cv2.imwrite(str(folder / f"{number}.jpg"), frame)
        clips.append(replace(clip, boxes=clip.boxes[:6], frames=ImageFolder(folder)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(demo, "load", lambda _: iter(clips))
        yield


def commands(block):
    """Each `harness` command's arguments. Set-up, such as `pip install .`, is left to `.ci/run`."""
    for line in block.replace("\\\n", " ").splitlines():
        if OUTSIDE.search(line):
            return
        for command in line.split("&&"):
            words = shlex.split(command.partition(" > ")[0], comments=True)
            if words and Path(words[0]).name == "harness":
                yield [name for word in words[1:] for name in sorted(glob(word)) or [word]]  # noqa: PTH207


@pytest.mark.slow
@every(MANUAL)
def test_examples_run(page, cli):
    shutil.copytree(REPOSITORY / "examples", "examples")
    text, variables = page.read_text("utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        language, code = block.groups()
        if name := FILE_NAME.search(text, 0, block.start()):
            write(name[1], code)
        elif language == "sh":
            for arguments in commands(code):
                cli(*arguments)
        elif language == "python":
            program = compile(code, page.name, "exec")
            if re.match(r"(import|from) harness", code) and not OUTSIDE.search(code):  # others are fragments
                exec(program, variables)


def test_the_first_command_is_among_them():
    first = BLOCK.search(MANUAL[0].read_text("utf-8"))[2]
    assert [arguments[0] for arguments in commands(first)] == ["run"]


@every(MANUAL)
def test_commands_and_options_exist(page):
    """Also in the commands that cannot be run here, and in running text."""
    known = get_command(build_app()).commands
    text = page.read_text("utf-8").replace("\\\n", " ")
    for name, rest in re.findall(r"(?m)(?:`|bin/|&& |-m |(?<=\n)(?=.* --))harness ([a-z]+)([^`#&\n]*)", text):
        options = {flag for parameter in known[name].params for flag in parameter.opts} | {"--help"}
        assert set(re.findall(r"(?<= )--[a-z-]+", rest)) <= options, f"harness {name}{rest}"


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from headings."""
    return {
        re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall("(?m)^#+ (.*)", prose(page))
    }


@every([*MANUAL, REPOSITORY / "CHANGELOG.md"])
def test_links_resolve(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_links_to_every_page():
    linked = set(re.findall(r"\(docs/([\w-]+\.md)", prose(MANUAL[0])))
    assert linked == {page.name for page in MANUAL[1:]}


def test_the_install_without_torch_has_every_other_dependency():
    dependencies = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]
    listed = set((REPOSITORY / "requirements-no-torch.txt").read_text().splitlines())
    assert {each.partition(">")[0] for each in dependencies if each not in listed} == {
        *NETWORK_PACKAGES,
        "transformers",
    }
