"""The parameters of users' functions and classes."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from typing import Any


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """With its annotations as text if they cannot be evaluated, as when a type is imported under `TYPE_CHECKING`."""
    try:
        return inspect.signature(function)
    except (NameError, AttributeError, TypeError):
        if sys.version_info < (3, 14):
            raise
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.STRING)
