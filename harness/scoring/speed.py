"""Frames per second: of one sequence at a time, without decoding."""

from ..base.arrays import Floats
from ..contracts.metric import Metric
from ..contracts.tallies import Tally, tally
from ..results.reading import ResultSet

FPS = Metric("fps", title="FPS (single stream)", short="FPS")
_UNTIMED = tally(0, 0)


def speed_tally(seconds: Floats, *, mean_of_rates: bool) -> Tally:
    if not len(seconds):
        return _UNTIMED
    if mean_of_rates:
        return tally(float((1 / seconds).sum()), len(seconds))
    return tally(len(seconds), float(seconds.sum()))


def conditions(results: ResultSet) -> str:
    """What it was timed on, as far as is known."""
    if results.record is None:
        return "by another toolkit"
    facts = results.record.environment
    where = facts.get("gpu") or facts.get("hardware", "unknown hardware")
    return f"on {where} (threads: {facts.get('threads', '?')})"
