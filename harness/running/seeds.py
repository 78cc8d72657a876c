"""Seeds every random generator that trackers are known to draw from."""

import ctypes
import os
import random
import sys
import zlib
from importlib.machinery import PathFinder
from typing import Any

import numpy as np


class _SeedTorchOnImport:
    """torch is too slow to import just in case, and a layer draws its weights the moment that it is made."""

    seed = 0

    def find_spec(self, name: str, *_: object) -> Any:
        if spec := name == "torch" and PathFinder.find_spec(name):
            loader: Any = spec.loader
            execute = loader.exec_module
            loader.exec_module = lambda torch: (execute(torch), torch.manual_seed(self.seed))
        return spec or None


_LATE_TORCH = _SeedTorchOnImport()


def seed_generators(sequence: str = "", repetition: int = 0) -> None:
    """With no arguments: for importing or building a tracker, so that every worker has the same one."""
    import cv2

    _LATE_TORCH.seed = seed = zlib.crc32(f"{sequence}/{repetition}".encode())
    random.seed(seed)
    np.random.seed(seed)
    cv2.setRNGSeed(seed >> 1)
    if os.name == "posix":
        ctypes.CDLL(None).srand(seed)  # OpenCV's MIL draws from it
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)
    elif _LATE_TORCH not in sys.meta_path:
        sys.meta_path.insert(0, _LATE_TORCH)
