"""The plugin folders import `harness` and never each other; `harness` imports none of them."""

import ast
import subprocess
import sys

import pytest

from support import REPOSITORY, moving_boxes, write_rows


@pytest.mark.parametrize("folder", ["harness", "datasets", "trackers", "reports"])
def test_import_rules(folder):
    for file in (REPOSITORY / folder).rglob("*.py"):
        depth = len(file.relative_to(REPOSITORY / folder).parts)
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level:
                assert node.level <= depth, file
            elif isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
                tops = {name.partition(".")[0] for name in names}
                assert not {top for top in tops if top.startswith("harness_")}, file
                assert not tops & {"datasets", "trackers", "reports"}, file


def test_scoring_needs_no_torch_and_no_opencv():
    write_rows("otb/Dog/groundtruth_rect.txt", moving_boxes(5))
    write_rows("mine/Dog.txt", moving_boxes(5))
    code = "import sys, harness; harness.score('mine', 'otb100', 'otb'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.split()
    assert not {"torch", "cv2", "matplotlib"} & set(loaded)
