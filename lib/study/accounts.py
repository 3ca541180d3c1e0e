"""What became of every row, from the file to the scores."""

import numpy as np

from ..datasets import Prices
from ..panels import Panel


def ledger(prices: Prices, panel: Panel, test: Panel) -> dict[str, int]:
    """Each fate of a row, or of its return, and how many met it. They add up to the rows read.

    `panel` is the one that `make_panel` made of `prices`, and `test` is its last stretch.
    """
    known, scored = (int(np.isfinite(part.returns).sum()) for part in (panel, test))
    used = {"for training and validation": known - scored, "scored on the test dates": scored}
    return prices.dropped | panel.left_out | used
