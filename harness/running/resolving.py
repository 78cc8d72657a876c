"""Turns `--tracker`, `--set` and `--label` into setups: one for each tracker and each combination of values."""

import inspect
import itertools
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base.errors import InputError, listing, unknown
from ..base.logs import log
from ..base.signatures import signature_of
from ..contracts.registry import Found, Registry
from ..contracts.tracker import TrackerSpec
from ..contracts.user_files import has_own_modules_in
from .finding import Finder
from .labels import is_literal, label, short_text
from .reuse.fingerprints import fingerprint
from .settings import Setting, parse_values
from .setups import Setup, any_keyword, signature


def resolve(
    registry: Registry, wanted: Iterable[Any], settings: Sequence[Setting] = (), python: Path | None = None
) -> list[Setup]:
    """One setup for each tracker and each combination of the values given for its keys."""
    setups = _resolve(finder := Finder(registry, python), wanted, settings)
    finder.require_python_used()
    return setups


def _resolve(finder: Finder, wanted: Iterable[Any], settings: Sequence[Setting]) -> list[Setup]:
    found: list[Found] = []
    for each in wanted:
        found += [one for one in finder.find(each) if one not in found]
    if repeated := [name for name, count in Counter(each.spec.name.lower() for each in found).items() if count > 1]:
        raise InputError(f"Two different trackers are named '{repeated[0]}'. Rename one.")
    sweeps: dict[str, dict[str, list[Any]]] = {each.spec.name: {} for each in found}
    for target, value in settings:
        key = target.rpartition(":")[2]
        for spec in _addressed([each.spec for each in found], target):
            parameter = _parameter(spec, key)
            typed = isinstance(value, str)
            values = parse_values(value, parameter.default, key, str(parameter.annotation)) if typed else [value]
            sweeps[spec.name].setdefault(key, []).extend(values)
    setups = (
        Setup(*each, _changes(each.spec, zip(sweeps[each.spec.name], values, strict=True)))
        for each in found
        for values in itertools.product(*sweeps[each.spec.name].values())
    )
    distinct: dict[str, Setup] = {}
    for setup in setups:
        folder = setup.label if sys.platform == "linux" else setup.label.lower()  # elsewhere case tells none apart
        other = distinct.setdefault(folder, setup)
        if other is not setup and fingerprint(other.settings, other.home) != fingerprint(setup.settings, setup.home):
            raise InputError(
                f"Two different settings would share the folder {setup.label}: {other.changes} and {setup.changes}."
            )
    return list(distinct.values())


def resolve_working(
    registry: Registry, wanted: Iterable[Any], settings: Sequence[Setting] = (), python: Path | None = None
) -> tuple[list[Setup], bool]:
    """Like `resolve`, but a tracker whose file fails on import stops no other. Also says whether there was one."""
    finder = Finder(registry, python)
    working = []
    errors = []
    for each in wanted:
        try:
            finder.find(each)
            working.append(each)
        except InputError as error:
            if not (error.__cause__ or registry.broken):  # a slip in the command, and no fault of a tracker's
                raise
            errors.append(error)
    if errors and not working:
        raise errors[0]
    if errors:
        specs = [found.spec for each in working for found in finder.find(each)]
        settings = [setting for setting in settings if _reaches_any(specs, setting[0])]
    else:
        finder.require_python_used()
    for failure in errors:
        log.error("%s The other trackers go on.", f"{str(failure).rstrip('.')}.")
    return _resolve(finder, working, settings), bool(errors)


def labelled(setups: list[Setup], name: str) -> list[Setup]:
    """Under the user's own name for the run. The points of a sweep add what tells them apart."""
    if not name.strip() or name != name.strip() or name.startswith("."):
        raise InputError(f"--label '{name}' names a folder, so it must be visible text with no dot first.")
    if len(trackers := dict.fromkeys(setup.spec.name for setup in setups)) > 1:
        raise InputError(f"--label names one tracker's run, but there are {listing(trackers)}. Run them one by one.")
    texts = [{key: short_text(value, setup.home) for key, value in setup.settings.items()} for setup in setups]
    swept = {key for each in texts for key in each if any(other.get(key) != each[key] for other in texts)}
    return [
        replace(setup, given_label=label(name, {key: each[key] for key in swept & each.keys()}))
        for setup, each in zip(setups, texts, strict=True)
    ]


def in_this_process(setup: Setup) -> Setup:
    """A name or a file still means what is on disk. Anything else is the caller's own object."""
    from_disk = (setup.file or setup.as_plugin) and all(
        is_literal(each) or isinstance(each, Path) for each in setup.changes.values()
    )
    shares_modules = setup.file and setup.file.is_code and has_own_modules_in(setup.home)
    return replace(setup, in_process=True, is_live=not setup.python and bool(shares_modules or not from_disk))


def _reaches_any(specs: list[TrackerSpec], target: str) -> bool:
    try:
        return bool(_addressed(specs, target))
    except InputError as error:
        log.warning("%s It is taken to be for a tracker that failed to load.", error)
        return False


def _addressed(specs: list[TrackerSpec], target: str) -> list[TrackerSpec]:
    """The trackers that a setting is for. `**kwargs` would swallow any typo, so such a tracker must be named."""
    tracker, _, key = target.rpartition(":")
    if not (named := [spec for spec in specs if tracker.rpartition(":")[2] in ("", spec.name)]):
        raise InputError(f"--set {target}: {unknown('tracker', tracker, (spec.name for spec in specs))}")
    open_ended = [spec for spec in named if _takes_any_keyword(spec)]
    if having := [spec for spec in named if key in signature(spec) or (tracker and spec in open_ended)]:
        return having
    hint = "".join(f" For its **kwargs, write {spec.name}:{key}." for spec in open_ended[:1])
    raise InputError(f"--set {target}: {unknown('parameter', key, {k for s in named for k in signature(s)})}{hint}")


def _takes_any_keyword(spec: TrackerSpec) -> bool:
    return any(each.kind is each.VAR_KEYWORD for each in signature_of(spec.factory).parameters.values())


def _parameter(spec: TrackerSpec, key: str) -> inspect.Parameter:
    return signature(spec).get(key, any_keyword())


def _changes(spec: TrackerSpec, values: Iterable[Setting]) -> dict[str, Any]:
    """Those that differ from the defaults. Comparing with an array gives neither True nor False."""
    return {key: value for key, value in values if (value == _parameter(spec, key).default) is not True}
