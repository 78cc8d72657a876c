"""Notices, inside a worker, which of the user's modules, weights and configuration files a tracker reads."""

import ast
import os
import re
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .. import loading

_NATIVE = (".safetensors", ".onnx", ".pt", ".pth", ".bin", ".h5", ".model", ".caffemodel", ".pb", ".tflite", ".engine")
WEIGHT_SUFFIXES = (*_NATIVE, ".ckpt", ".npz", ".npy", ".tar", ".mat", ".pkl", ".pickle", ".joblib")
_WATCHED = (*WEIGHT_SUFFIXES, ".yaml", ".yml", ".toml", ".json", ".cfg", ".conf", ".ini", ".txt", ".csv", ".xml", ".py")
_OWN_PACKAGES = ("harness", "harness_datasets", "harness_reports", "harness_trackers", "__main__", "__mp_main__")


def named_weights(source: Path) -> Iterator[Path]:
    """Libraries such as safetensors and ONNX Runtime open files where Python cannot see it."""
    nodes = list(ast.walk(ast.parse(source.read_bytes()))) if source.suffix == ".py" and source.is_file() else []
    calls = (node for node in nodes if isinstance(node, ast.Call))
    outputs = {
        part for call in calls if re.search("save|dump|export", ast.unparse(call.func)) for part in ast.walk(call)
    }
    for node in (each for each in nodes if isinstance(each, ast.Constant) and each not in outputs):
        if isinstance(node.value, str) and node.value.endswith(_NATIVE):
            yield from (source.parent / node.value, Path(node.value).absolute())


class Dependencies:
    """Links are kept as links, so that pointing `best.pth` elsewhere counts as a change."""

    def __init__(self) -> None:
        self.read, self.written, self.listed, self.reported = set[str](), set[str](), set[str](), set[str]()
        libraries = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
        self.libraries = tuple(f"{path}{os.sep}" for folder in libraries for path in (folder, Path(folder).resolve()))
        sys.addaudithook(self._notice)

    def _notice(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(name := arguments[0], str | os.PathLike) and str(name).endswith(_WATCHED):
            writing = arguments[2] & (os.O_WRONLY | os.O_RDWR)
            (self.written if writing else self.read).add(str(Path(name).absolute()))
        elif event in ("os.listdir", "os.scandir") and "importlib" not in sys._getframe(1).f_code.co_filename:
            self.listed.add(str(Path(str(arguments[0] or ".")).absolute()))

    def new(self) -> list[str]:
        """Those not returned before. The harness's packages and the tracker's own file have digests already."""
        imported, own = set[str](), {str(file.path) for file in loading.loaded}
        for name, module in list(sys.modules.items()):
            if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str):
                (own if name.partition(".")[0] in _OWN_PACKAGES else imported).add(file)
        fresh = (imported | self.read) - own - self.written - self.reported
        self.reported |= fresh
        found = [Path(file) for file in fresh if not file.startswith((*self.libraries, "/proc/", "/sys/"))]
        found += [file for source in found if str(source) in imported for file in named_weights(source)]
        # Weights picked from a listing, such as the newest, depend on which others there are.
        picked = (file for file in found if file.suffix in WEIGHT_SUFFIXES and str(file.parent) in self.listed)
        return sorted({*map(str, found), *(str(file.with_stem("*")) for file in picked)} - self.written)
