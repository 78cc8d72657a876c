"""The OTB toolkit's `.mat` results."""

import struct
import zlib
from io import BytesIO

import numpy as np

from .. import limits
from ..arrays import Floats
from ..errors import InputError

_HEADER_BYTES, _COMPRESSED = 128, 15


def _check_expansion(data: bytes, name: object) -> None:
    position, room = _HEADER_BYTES, limits.FILE_BYTES
    while position + 8 <= len(data):
        kind, size = struct.unpack_from("<II", data, position)
        position += 8 + size
        if kind == _COMPRESSED:
            room -= len(zlib.decompressobj().decompress(data[position - size : position], room + 1))
        if room < 0:
            raise InputError(f"{name} unpacks past the limit of {limits.FILE_BYTES // 2**20} MiB.")


def parse_mat(data: bytes, name: object) -> Floats:
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    try:
        _check_expansion(data, name)
        results = loadmat(BytesIO(data), simplify_cells=True, variable_names=["results"])["results"]
        first = results if isinstance(results, dict) else results[0]
        kind, boxes = first.get("type", "rect"), np.atleast_2d(np.asarray(first["res"], dtype=float))
    except (MatReadError, NotImplementedError, OSError, ValueError, LookupError, TypeError, zlib.error) as error:
        raise InputError(f"{name} is not an OTB result: a version 5 MAT file with results{{1}}.res.") from error
    if kind != "rect" or boxes.shape[1:] != (4,):
        raise InputError(f"{name} holds results of type '{kind}' and shape {boxes.shape}; only 'rect' is read.")
    return boxes
