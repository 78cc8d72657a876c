"""The options that choose stored results, stated once for every command that reads them."""

from annotationlib import Format
from collections.abc import Callable, Mapping
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import TYPE_CHECKING, Any

from . import options

if TYPE_CHECKING:
    from ..scoring.selection import Selection

type CommandFunction = Callable[..., None]


def _selection(
    result_dirs: options.ResultDirs = None,
    dataset: options.Datasets = None,
    root: options.Roots = None,
    results: options.Results = options.DEFAULT_RESULTS,
    tracker: options.StoredTrackers = None,
    sequence: options.Sequences = None,
    experiment: options.ExperimentName = None,
    reset: options.Reset = False,
    protocol: options.ProtocolName = "official",
    common: options.Common = False,
    attributes: options.Attributes = None,
    plugin: options.Plugins = None,
) -> Selection:
    from ..contracts.dataset_choice import chosen_experiment
    from ..scoring.selection import Selection

    return Selection(
        paths=result_dirs or (),
        trackers=tracker or (),
        datasets=dataset or (),
        roots=root or (),
        results=results,
        sequences=sequence or (),
        experiment=chosen_experiment(experiment, reset),
        protocol=protocol,
        common=common,
        attributes=attributes,
        plugins=plugin or (),
    )


def _parameters(function: Callable[..., object]) -> Mapping[str, Parameter]:
    """A `Selection` in its annotations may have been imported for type checkers alone."""
    return signature(function, annotation_format=Format.FORWARDREF).parameters


def takes_selection(*without: str) -> Callable[[CommandFunction], CommandFunction]:
    """Gives a command those options, apart from the named ones, and calls it with their `Selection` first."""
    shared = {name: each for name, each in _parameters(_selection).items() if name not in without}

    def decorate(function: CommandFunction) -> CommandFunction:
        @wraps(function)
        def command(**given: Any) -> None:
            selection = _selection(**{name: given.pop(name) for name in shared})
            function(selection, **given)

        # Typer reads a command's options from its signature and annotations.
        own = list(_parameters(function).values())[1:]
        required = [each for each in own if each.default is Parameter.empty]
        parameters = [*required, *shared.values(), *(each for each in own if each not in required)]
        command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        return command

    return decorate
