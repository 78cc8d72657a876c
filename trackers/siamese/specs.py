"""Registers a Siamese network as a tracker, in a form that `harness train` recognises."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from harness import InputError, TrackerFacts, TrackerSpec, unknown

from .models import Variant
from .tracker import PRECISIONS, SiameseTracker

SHARES = (
    *("window", "size_rate", "threshold", "update_rate", "anchor"),
    *("calibration", "search_below", "motion", "segment_share"),
)


def siamese_spec(
    name: str,
    variant: Variant,
    description: str = "",
    tracker: Callable[..., SiameseTracker] = SiameseTracker,
    *arguments: Any,
    **defaults: Any,
) -> TrackerSpec:
    """`tracker` takes the variant, then `arguments`. `defaults` are for its other parameters, such as `window`."""
    factory, facts = partial(tracker, variant, *arguments, **defaults), partial(_facts, variant)
    return TrackerSpec(name, factory, description, deterministic=True, facts=facts, unlabelled=("backbone_dir",))


def variant_of(spec: TrackerSpec) -> Variant | None:
    first = spec.factory.args[0] if isinstance(spec.factory, partial) and spec.factory.args else None
    return first if isinstance(first, Variant) else None


def _facts(variant: Variant, parameters: Mapping[str, Any]) -> TrackerFacts:
    if parameters["precision"] not in PRECISIONS:
        raise unknown("precision", parameters["precision"], PRECISIONS)
    for key in SHARES:
        if not 0 <= parameters.get(key, 0) <= 1:
            raise InputError(f"'{key}' must be between 0 and 1, not {parameters[key]}.")
    return variant.model(parameters["weights"], parameters["backbone"]).facts()
