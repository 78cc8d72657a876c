"""Reads the text of `--set`."""

import ast
import glob
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..files.frames import natural_order

_TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def parse_value(text: str, default: Any, key: str, annotation: str = "") -> Any:
    """`text` as the type of `default`."""
    try:
        if isinstance(default, bool):
            return _TRUTHS[text.lower()]
        if isinstance(default, int) and "float" not in annotation:
            with suppress(ValueError):
                return int(text)
        if isinstance(default, int | float):
            return float(text)
    except KeyError, ValueError:
        wanted = "true or false" if isinstance(default, bool) else "a number"
        raise InputError(f"--set {key}={text}: '{key}' takes {wanted}.") from None
    if isinstance(default, Path) or "Path" in annotation:
        return Path(text).expanduser()
    if not isinstance(default, str) and not annotation.startswith(("str", "<class 'str'>")):
        with suppress(ValueError, SyntaxError):
            return ast.literal_eval(text)
    return text


def parse_values(text: str, default: Any, key: str, annotation: str = "") -> list[Any]:
    """One value, or one for each file that a pattern such as `checkpoints/*.pth` matches."""
    if re.fullmatch(r"'.*[*?[].*'", text):  # quotes keep a pattern as text
        return [text[1:-1]]
    value = parse_value(text, default, key, annotation)
    takes_patterns = isinstance(default, str | Path) and "*" in str(default)
    if takes_patterns or not isinstance(value, str | Path) or not re.search(r"[*?[]", text):
        return [value]
    pattern = os.path.expanduser(text)  # noqa: PTH111 (any text)
    is_path = isinstance(value, Path) or ("://" not in text and re.search(r"/|\.[A-Za-z]\w*$", text))
    if not is_path or os.path.exists(pattern):  # noqa: PTH110 (any text)
        return [value]
    if files := sorted(glob.glob(pattern, recursive=True), key=natural_order):  # noqa: PTH207 (it may be absolute)
        return [Path(file) if isinstance(value, Path) else file for file in files]
    if isinstance(value, Path) or "*" in text:
        raise InputError(f"--set {key}={text} matches no file. To pass it as text, write --set \"{key}='{text}'\".")
    return [value]


type Setting = tuple[str, Any]
"""`[TRACKER:]KEY` and its value: as typed if it is a string."""


def parse_settings(texts: Iterable[str]) -> list[Setting]:
    settings: list[Setting] = []
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"--set {text}: write it as KEY=VALUE or TRACKER:KEY=VALUE.")
        settings.append((key.strip(), value))
    return settings
