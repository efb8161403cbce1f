"""Intervals for win shares."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

_Z95 = NormalDist().inv_cdf(0.975)


def share_interval(per_deal: NDArray[np.float64], ceiling: float) -> tuple[float, float]:
    """The 95% interval for the mean of independent shares between 0 and `ceiling`.

    Two made-up deals, one at each end, widen it as in Agresti and Coull's interval, so that a few
    deals that happen to agree do not claim certainty.
    """
    padded = np.concatenate([per_deal, [0, ceiling]])
    margin = _Z95 * padded.std(ddof=1) / math.sqrt(len(per_deal))
    mean = per_deal.mean()
    return max(float(mean - margin), 0.0), min(float(mean + margin), ceiling)
