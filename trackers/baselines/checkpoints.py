"""Reads the tensors of a PyTorch checkpoint, and runs none of the code that a pickle can hold."""

import re
import warnings
from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor

from harness import InputError, listing
from harness.files import zipped_checkpoint

_SAVE_WEIGHTS_ALONE = "save the weights alone where it was made, with torch.save(model.state_dict(), 'weights.pth')"
# As NumPy 1 and 2 pickle a scalar, such as the learning rate in the optimiser of pysot's training snapshots.
_NUMPY_SCALARS = ("numpy.core.multiarray.scalar", "numpy._core.multiarray.scalar", "numpy.dtype")


class _Unused:
    """Is built in place of an allowed object, so that NumPy never sees the file's bytes."""

    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, _: object) -> None:
        pass


def read_state_dict(file: Path) -> dict[str, Tensor]:
    """From a bare state dict, or a training snapshot that has one under `state_dict`."""
    stored = _load(file)
    state = stored.get("state_dict", stored) if isinstance(stored, Mapping) else stored
    if not isinstance(state, Mapping) or not state or not all(isinstance(each, Tensor) for each in state.values()):
        found = f"the keys {listing(state)}" if isinstance(state, Mapping) and state else f"a {type(state).__name__}"
        raise InputError(f"{file} holds {found}, not a network's weights: {_SAVE_WEIGHTS_ALONE}.")
    return {str(key): value.detach() for key, value in state.items()}


def _load(file: Path) -> object:
    allowed = torch.serialization.safe_globals([(_Unused, name) for name in _NUMPY_SCALARS])
    try:
        with file.open("rb") as opened, allowed, warnings.catch_warnings(action="ignore"):
            # Python 2 wrote a scalar's bytes as a string, which only latin1 always decodes.
            return torch.load(zipped_checkpoint(opened), map_location="cpu", weights_only=True, encoding="latin1")
    except PermissionError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from error
    except Exception as error:  # the unpickler raises almost anything on a file of another kind
        if named := re.search(r"GLOBAL (\S+)", str(error)):
            raise InputError(
                f"{file} holds a pickled {named[1]}. Loading that could run any code, so only tensors and numbers "
                f"are read: {_SAVE_WEIGHTS_ALONE}."
            ) from error
        raise InputError(
            f"{file} is cut short, or is not a checkpoint as torch.save writes them by default. If it is a download, "
            f"fetch it again, and unpack it if it is an archive. Otherwise, {_SAVE_WEIGHTS_ALONE}."
        ) from error
