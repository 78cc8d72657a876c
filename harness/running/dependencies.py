"""Notices, inside a worker, which of the user's modules, weights and configuration files a tracker reads."""

import os
import site
import sys
import sysconfig
from typing import Any

WEIGHT_SUFFIXES = (".pth", ".pt", ".ckpt", ".safetensors", ".onnx", ".npz", ".bin", ".tar", ".h5", ".pkl")
_WATCHED = (*WEIGHT_SUFFIXES, ".npy", ".yaml", ".yml", ".toml", ".json", ".cfg", ".ini")


class Dependencies:
    def __init__(self) -> None:
        self.read, self.written, self.reported = set[str](), set[str](), set[str]()
        libraries = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
        self.libraries = tuple(os.path.realpath(folder) + os.sep for folder in libraries)
        sys.addaudithook(self._notice)

    def _notice(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(name := arguments[0], str | os.PathLike) and str(name).endswith(_WATCHED):
            writing = arguments[2] & (os.O_WRONLY | os.O_RDWR)
            (self.written if writing else self.read).add(os.path.realpath(name))

    def new(self) -> list[str]:
        """Those not returned before. The harness's packages and plugin files have digests of their own."""
        modules = (module for name, module in list(sys.modules.items()) if not name.startswith(("harness", "__")))
        sources = {
            file for module in modules if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str)
        }
        found = (sources | self.read) - self.written - self.reported
        self.reported |= found
        return [file for file in map(os.path.realpath, found) if not file.startswith(self.libraries)]
