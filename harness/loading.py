"""Imports a user's Python file."""

import hashlib
import sys
from contextlib import redirect_stdout
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from .errors import InputError

MODULE_PREFIX = "harness_file_"


def import_file(file: Path) -> ModuleType:
    """As Python runs a script: the modules beside it can be imported."""
    file = file.expanduser().resolve()
    # The same name in every process, so that classes pickle by reference.
    name = MODULE_PREFIX + hashlib.sha256(bytes(file)).hexdigest()[:12]
    spec = spec_from_file_location(name, file)
    if spec is None or not file.is_file():
        raise InputError(f"{file} is not a Python file.")
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    source, known = file.read_bytes(), sys.modules.get(name)
    if known and known.__dict__.get("__source__") == source:
        return known
    sys.modules[name] = module = module_from_spec(spec)
    try:
        with redirect_stdout(sys.stderr):
            # Not through the bytecode cache, which misses an edit made within a second of the last.
            exec(compile(source, file, "exec"), module.__dict__)
    except BaseException:
        del sys.modules[name]
        raise
    module.__dict__["__source__"] = source
    return module


def describe_failure(error: BaseException) -> str:
    """An exception and where it was raised, on one line."""
    trace, place = error.__traceback__, ""
    while trace and not isinstance(error, SyntaxError | InputError):
        if not trace.tb_frame.f_code.co_filename.startswith("<frozen"):
            place = f" ({trace.tb_frame.f_code.co_filename}, line {trace.tb_lineno})"
        trace = trace.tb_next
    return f"{type(error).__name__}: {error}{place}"
