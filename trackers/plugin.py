"""Registers the built-in trackers and `harness train`."""

import harness

from .training.command import train


@harness.hookimpl
def harness_add_trackers() -> list[harness.TrackerSpec]:
    from . import catalogue, opencv

    return [*catalogue.specs(), *opencv.specs()]


@harness.hookimpl
def harness_add_commands() -> list[harness.CommandSpec]:
    return [harness.CommandSpec("train", train)]
