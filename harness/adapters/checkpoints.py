"""Lets a repository's `torch.load` read its training checkpoints under PyTorch 2.6 and later, and run no code in them.

Beside the weights, they hold their authors' settings and statistics, and PyTorch's restricted reader refuses any class
that it does not know. It is given a harmless one in place of each. An older PyTorch refuses nothing, and is left alone.
"""

from __future__ import annotations

import io
import re
from collections import OrderedDict
from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from ..base.errors import InputError
from ..base.failures import is_out_of_memory
from ..files.checkpoints import zipped_checkpoint

LOAD_IN_FULL = "If you trust it, set the variable TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD=1, which lets code in it run"
_NOT_A_ZIP = "not in the zipfile format"
_MAPPINGS = ("easydict.EasyDict", "yacs.config.CfgNode")
# pytracking builds its networks from these. The second name is that of its first checkpoints.
_CONSTRUCTORS = tuple(f"{each}.model_constructor.NetConstructor" for each in ("ltr.admin", "dlframework.common.utils"))


class UnreadObject:
    """It has the attributes of the object that was saved, and none of its methods."""

    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, state: object) -> None:
        if isinstance(state, dict):
            vars(self).update(state)


def tolerant_load(torch: Any, *, on_cpu: bool) -> Callable[..., Any]:
    load = torch.load
    substitutes: dict[str, object] = {}

    @wraps(load)
    def substituting_load(f: Any, map_location: Any = None, *arguments: Any, **keywords: Any) -> Any:
        start = f.tell() if hasattr(f, "tell") else None
        is_repacked = False
        while True:
            allowed = [(substitute, name) for name, substitute in substitutes.items()]
            try:
                with torch.serialization.safe_globals(allowed) if allowed else nullcontext():
                    readable = _repacked(f) if is_repacked else f
                    return load(readable, "cpu" if on_cpu else map_location, *arguments, **keywords)
            except Exception as error:  # the reader raises almost anything on a file of another kind
                if isinstance(error, (OSError, ImportError)) or is_out_of_memory(error):
                    raise
                if _NOT_A_ZIP in str(error) and not is_repacked:
                    is_repacked = True
                elif (name := _refused_name(error)) and name not in substitutes:
                    substitutes[name] = _substitute(name)
                else:
                    raise _unreadable(getattr(f, "name", f) if start is not None else f, error) from error
            if start is not None:
                f.seek(start)

    return substituting_load


def _repacked(file: Any) -> IO[bytes]:
    return zipped_checkpoint(file if hasattr(file, "read") else io.BytesIO(Path(file).read_bytes()))


def _refused_name(error: Exception) -> str:
    refused = re.search(r"GLOBAL (\S+)", str(error))
    if not refused:
        return ""
    return refused[1] if "." in refused[1] else f"builtins.{refused[1]}"


def _unreadable(file: object, error: Exception) -> InputError:
    if re.search(f"Weights only load failed|{_NOT_A_ZIP}", str(error)):
        return InputError(f"{file} is not a checkpoint, or is of a form that cannot be read safely. {LOAD_IN_FULL}.")
    cause = f"{type(error).__name__}: {error}".partition(". ")[0].rstrip(": ")
    return InputError(f"{file} cannot be loaded ({cause}). If it is a download that was cut short, fetch it again.")


def _substitute(name: str) -> object:
    if name in _CONSTRUCTORS:
        return import_module(name.rpartition(".")[0]).NetConstructor
    if name == "collections.defaultdict":
        return lambda *_: {}
    return OrderedDict if name in _MAPPINGS else UnreadObject
