"""What a scorer keeps of a sequence.

Every score comes from ratios of sums over sequences. So a sequence is measured once, and an attribute's score, a
sequence's own score and a bootstrap sample are all just other weights on the same numbers.
"""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats

ALL = "all"
"""The subset that has every frame."""


class Tally(NamedTuple):
    """One sequence's part of K ratios, such as a curve's points; or, with a leading axis, every sequence's."""

    amount: Floats
    weight: Floats


type Tallies = dict[tuple[str, str], Tally]
"""By subset and name. The subset is `ALL`, or a tag that some of the frames have."""


def tally(amount: Floats | float, weight: Floats | float) -> Tally:
    amounts = np.atleast_1d(np.asarray(amount, dtype=float))
    return Tally(amounts, np.zeros_like(amounts) + weight)
