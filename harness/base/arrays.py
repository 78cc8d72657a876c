"""Names for the arrays that pass between modules.

They are not `type` statements, since a tracker under an older interpreter may annotate with them.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Box = tuple[float, float, float, float]
"""x, y, w, h in pixels, from the top-left corner."""
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Whole = NDArray[np.int64]
Runs = NDArray[np.int32]
"""The lengths of a mask's runs of pixels."""
Image = NDArray[np.uint8]
"""RGB, H x W x 3."""
