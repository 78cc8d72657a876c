"""`harness check`."""

from typing import Annotated

import typer
from typer import Option

from ..errors import ExitCode, InputError
from ..limits import DEFAULT_TIMEOUT
from . import options


def check(
    tracker: Annotated[
        list[str] | None, Option(metavar="NAME", help="Look for the usual mistakes in a tracker.")
    ] = None,
    dataset: Annotated[str | None, Option(metavar="NAME", help="Check a dataset's annotations and frames.")] = None,
    root: options.Root = None,
    decode: Annotated[bool, Option("--decode", help="Also decode every frame, which is slow.")] = False,
    settings: options.Settings = None,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    plugin: options.Plugins = None,
) -> None:
    """Check a tracker or a dataset before a long run."""
    from ..registry import Registry
    from ..running.checks import check_dataset, check_tracker
    from ..running.setups import parse_settings, resolve

    if not tracker and not dataset:
        raise InputError("Say what to check: --tracker NAME, or --dataset NAME --root DIR.")
    registry, faulty = Registry(plugin or ()), False
    if dataset:
        print(check_dataset(registry.dataset(dataset, root), decode=decode))
    for setup in resolve(registry, tracker or (), parse_settings(settings or ())):
        findings = check_tracker(setup, registry, timeout)
        print(
            f"{setup.label}: {'' if findings else 'no problems found.'}".rstrip(),
            *(f"- {each}" for each in findings),
            sep="\n",
        )
        faulty |= bool(findings)
    if faulty:
        raise typer.Exit(ExitCode.TRACKER_FAILED)
