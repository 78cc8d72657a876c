"""A tracker with its parameters chosen: what `--tracker` and `--set` resolve to."""

import ast
import inspect
import itertools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError, unknown
from ..tracker import TrackerFacts, TrackerSpec

if TYPE_CHECKING:  # workers import this module, and start sooner without the registry
    from ..registry import Registry

REQUIRED = inspect.Parameter.empty
_TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def signature(spec: TrackerSpec) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(spec.factory).parameters.values()
    return {each.name: each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)}


def description(spec: TrackerSpec) -> str:
    return spec.description or (spec.factory.__doc__ or "").strip().partition("\n")[0]


@dataclass(frozen=True, eq=False)
class Setup:
    spec: TrackerSpec
    changes: Mapping[str, Any] = field(default_factory=dict)

    @property
    def label(self) -> str:
        changed = ",".join(f"{key}={value}" for key, value in sorted(self.changes.items()))
        return f"{self.spec.name}@{changed}" if changed else self.spec.name

    @property
    def parameters(self) -> dict[str, Any]:
        return {name: each.default for name, each in signature(self.spec).items()} | dict(self.changes)

    @property
    def deterministic(self) -> bool:
        declared = self.spec.deterministic
        return getattr(self.spec.factory, "is_deterministic", False) is True if declared is None else declared

    def facts(self) -> TrackerFacts:
        """Raises `InputError` if it cannot run as it is."""
        if missing := [name for name, value in self.parameters.items() if value is REQUIRED]:
            raise InputError(f"{self.spec.name} needs a value for '{missing[0]}': pass --set {missing[0]}=VALUE.")
        return self.spec.facts(self.parameters)

    def build(self) -> Any:
        return self.spec.factory(**self.changes)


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
    except (KeyError, ValueError):
        wanted = "true or false" if isinstance(default, bool) else "a number"
        raise InputError(f"--set {key}={text}: '{key}' takes {wanted}.") from None
    if isinstance(default, Path) or "Path" in annotation:
        return Path(text).expanduser()
    if not isinstance(default, str) and not annotation.startswith(("str", "<class 'str'>")):
        with suppress(ValueError, SyntaxError):
            return ast.literal_eval(text)
    return text


Setting = tuple[str, Any]
"""`[TRACKER:]KEY` and its value: as typed if it is a string."""


def parse_settings(texts: Iterable[str]) -> list[Setting]:
    settings: list[Setting] = []
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"--set {text}: write it as KEY=VALUE or TRACKER:KEY=VALUE.")
        settings.append((key.strip(), value))
    return settings


def resolve(registry: "Registry", wanted: Iterable[Any], settings: Sequence[Setting] = ()) -> list[Setup]:
    """One setup for each tracker and each combination of the values given for its keys."""
    specs: list[TrackerSpec] = []
    for each in wanted:
        specs += [spec for spec in _specs(registry, each) if spec not in specs]
    if repeated := [name for name, count in Counter(spec.name.lower() for spec in specs).items() if count > 1]:
        raise InputError(f"Two different trackers are named '{repeated[0]}'. Rename one.")
    sweeps: dict[str, dict[str, list[Any]]] = {spec.name: {} for spec in specs}
    for target, value in settings:
        tracker, _, key = target.rpartition(":")
        addressed = [spec for spec in specs if tracker.rpartition(":")[2] in ("", spec.name)]
        if not addressed:
            raise InputError(f"--set {target}: {unknown('tracker', tracker, sweeps)}")
        if not (having := [spec for spec in addressed if key in signature(spec)]):
            raise InputError(
                f"--set {target}: {unknown('parameter', key, {k for s in addressed for k in signature(s)})}"
            )
        for spec in having:
            parameter = signature(spec)[key]
            parsed = (
                parse_value(value, parameter.default, key, str(parameter.annotation))
                if isinstance(value, str)
                else value
            )
            sweeps[spec.name].setdefault(key, []).append(parsed)
    setups = (
        Setup(spec, {k: v for k, v in zip(sweeps[spec.name], values, strict=True) if v != signature(spec)[k].default})
        for spec in specs
        for values in itertools.product(*sweeps[spec.name].values())
    )
    return list({setup.label: setup for setup in setups}.values())


def _specs(registry: "Registry", wanted: Any) -> list[TrackerSpec]:
    if isinstance(wanted, str):
        return registry.find_trackers(wanted)
    if isinstance(wanted, TrackerSpec):
        return [wanted]
    if hasattr(wanted, "__name__") and callable(wanted):
        return [TrackerSpec(wanted.__name__, wanted)]
    raise InputError(f"{wanted!r} is not a tracker's name, class or TrackerSpec. Pass the class, not an instance.")
