"""Run it with: harness run --plugin examples/my_plugin.py --tracker static"""

import harness


class Static(harness.Tracker):
    """Stays where it started."""

    def __init__(self, shift: float = 0.0) -> None:
        self.shift = shift

    def init(self, frame, box):
        self.box = box

    def update(self, frame):
        x, y, w, h = self.box
        return x + self.shift, y, w, h


@harness.hookimpl
def harness_add_trackers():
    return [harness.TrackerSpec("static", Static, deterministic=True)]
