"""Pickles that hold the code of a script's or a notebook's classes, which no worker could import."""

from annotationlib import Format, ForwardRef, get_annotations
from io import BytesIO
from types import FunctionType
from typing import Any

import cloudpickle


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Annotations that cannot be evaluated, as when a type is imported under `TYPE_CHECKING`, become text."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ForwardRef):  # a dataclass's field has one, which holds all its module's globals
            return ForwardRef, (value.__forward_arg__,)
        try:
            return super().reducer_override(value)
        except NameError, AttributeError, TypeError:
            if not isinstance(value, FunctionType):
                raise
            value.__annotations__ = get_annotations(value, format=Format.STRING)
            return super().reducer_override(value)


def pickle_with_code(value: object) -> bytes:
    _Pickler(stream := BytesIO()).dump(value)
    return stream.getvalue()
