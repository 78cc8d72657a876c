"""`harness run` and `harness profile`."""

from typing import Annotated

import typer
from typer import Option

from ..errors import ExitCode
from ..limits import DEFAULT_TIMEOUT
from . import options


def run(
    tracker: options.Trackers,
    dataset: options.DatasetName = "demo",
    root: options.Root = None,
    sequence: options.Sequences = None,
    settings: options.Settings = None,
    protocol: options.ProtocolName = "official",
    results: options.Results = options.DEFAULT_RESULTS,
    workers: options.Workers = None,
    threads: options.Threads = 1,
    device: options.Device = "auto",
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    plugin: options.Plugins = None,
    ray: options.RayAddress = None,
    reset: Annotated[bool, Option("--reset", help="Use VOT's reset experiment on any dataset.")] = False,
    force: Annotated[bool, Option("--force", help="Redo sequences that are already done.")] = False,
    report: Annotated[bool, Option("--report", help="Also write <results>/report.html.")] = False,
) -> None:
    """Run trackers on a dataset and score them. A second run resumes the first."""
    from ..api import write_report
    from ..logs import log
    from ..protocols import protocol_named
    from ..registry import Registry
    from ..running.resources import Resources
    from ..running.runner import Run
    from ..running.setups import parse_settings, resolve
    from ..scoring.evaluation import evaluate, no_labels
    from .output import print_scores

    registry, rules = Registry(plugin or ()), protocol_named(protocol)
    setups = resolve(registry, tracker, parse_settings(settings or ()))
    for origin, error in registry.broken.items():
        log.warning("The plugin %s is broken: %s", origin, error)
    chosen = registry.dataset(dataset, root).matching(sequence or ())
    chosen = chosen.with_resets() if reset else chosen
    resources = Resources(workers, threads, device, ray)
    stored = Run(setups, chosen, rules, results, registry.files, resources, timeout, force).execute()
    if chosen.withheld:
        log.info("%s The results are in %s.", no_labels(chosen), stored[0].path.parent)
    else:
        evaluations = [evaluate(chosen, stored, rules)]
        print_scores(evaluations)
        if report:
            print(f"Report: {write_report(registry, evaluations, results / 'report.html').absolute()}")
    if any(each.name in tracked.failures for tracked in stored for each in chosen.sequences):
        raise typer.Exit(ExitCode.TRACKER_FAILED)


def profile(
    tracker: options.Trackers,
    settings: options.Settings = None,
    threads: options.Threads = 1,
    device: options.Device = "auto",
    plugin: options.Plugins = None,
    layout: options.OutputFormat = options.Format.TABLE,
) -> None:
    """Measure parameters, operations, memory and speed, in one worker."""
    from ..registry import Registry
    from ..running.profiling import profile_trackers
    from ..running.resources import Resources
    from ..running.setups import parse_settings, resolve
    from .output import print_sheets

    registry = Registry(plugin or ())
    setups = resolve(registry, tracker, parse_settings(settings or ()))
    print_sheets([profile_trackers(setups, registry, Resources(1, threads, device))], layout)
