"""Repacks a checkpoint from before PyTorch 1.6 as a zip, the only form that PyTorch's restricted reader now takes.

Nothing is unpickled: the pickles are only scanned, for where they end and which storages they name.
"""

from __future__ import annotations

import io
import pickletools
import zipfile
from typing import IO, Any

_SIGNATURE = b"\x80\x02\x8a\x0al\xfc\x9cF\xf9 j\xa8P\x19."
_ELEMENT_BYTES = {"Double": 8, "Long": 8, "Float": 4, "Int": 4, "Half": 2, "BFloat16": 2, "Short": 2}
_ELEMENT_BYTES.update(Char=1, Byte=1, Bool=1)


def zipped_checkpoint(file: IO[bytes]) -> IO[bytes]:
    """A file of any other kind is given back as it is. A damaged one raises a ValueError."""
    start = file.tell()
    if file.read(len(_SIGNATURE)) != _SIGNATURE:
        file.seek(start)
        return file
    _scan(file)  # the format's version
    _scan(file)  # the machine that wrote it
    content, sizes = _content(file)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("archive/version", "3\n")
        archive.writestr("archive/data.pkl", content)
        for key in (value for _, value, _ in _scan(file) if value in sizes):
            size = int.from_bytes(file.read(8), "little") * sizes[key][0]
            if size != sizes[key][1] or len(data := file.read(size)) != size:
                raise ValueError("the file ends within a tensor")
            archive.writestr(f"archive/data/{key}", data)
    packed.seek(0)
    return packed


def _scan(file: IO[bytes]) -> list[tuple[str, Any, int]]:
    """The next pickle's instructions: name, argument and position. One that recalls a value has it as its argument."""
    instructions: list[tuple[str, Any, int]] = []
    remembered = {}
    for code, value, position in pickletools.genops(file):
        if code.name.endswith("PUT"):
            remembered[value] = instructions[-1][1]
        else:
            instructions.append((code.name, remembered.get(value) if "GET" in code.name else value, position or 0))
    return instructions


def _content(file: IO[bytes]) -> tuple[bytes, dict[str, tuple[int, int]]]:
    """The pickle of what was saved, as a zip holds it, and the bytes in each storage's elements and in all of it."""
    start, instructions = file.tell(), _scan(file)
    end, parts, sizes = file.tell(), [], {}
    file.seek(start)
    for index in (index for index, (name, _, _) in enumerate(instructions) if name == "BINPERSID"):
        if instructions[index - 7][1] != "storage":  # a pickled module's source, which the reader refuses by name
            continue
        # A reference to a storage ends in a field for views of it, which a zip does not have.
        (_, kind, _), (_, key, _), _, (_, count, _), (view, _, position) = instructions[index - 6 : index - 1]
        element = _ELEMENT_BYTES.get(str(kind).rpartition(" ")[2][: -len("Storage")])
        if view != "NONE" or not element:
            raise ValueError(f"a tensor's storage is of an unknown kind ({kind})")
        sizes[key] = element, element * count
        parts.append(file.read(position + 1 - file.tell())[:-1])
    return b"".join([*parts, file.read(end - file.tell())]), sizes
