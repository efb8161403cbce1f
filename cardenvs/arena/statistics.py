"""Intervals and ratings. The unit is the deal, since the games of one deal are not independent."""

import math
from collections.abc import Mapping
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Z95 = NormalDist().inv_cdf(0.975)
_ELO_PER_LOGIT = 400 / math.log(10)
_BOOTSTRAP_BLOCKS, _BOOTSTRAP_DRAWS = 1000, 200


def share_interval(
    per_deal: NDArray[np.float64], ceiling: float, confidence: float = 0.95
) -> tuple[float, float]:
    """The interval for the mean of independent shares between 0 and `ceiling`.

    It is Gaffke's bound: each end comes from a Bayesian bootstrap with one made-up deal at that
    extreme. For plain wins and losses that is Clopper and Pearson's exact interval. Each end keeps
    to its half of the error, so a one-sided 95% limit is an end of the 90% interval.
    """
    tail = (1 - confidence) / 2
    low = _quantile_of_mean(np.append(per_deal, 0), tail)
    high = _quantile_of_mean(np.append(per_deal, ceiling), 1 - tail)
    low, high = np.clip([low, high], 0, ceiling).tolist()
    return low, high


def _quantile_of_mean(shares: NDArray[np.float64], level: float) -> float:
    """Under flat Dirichlet weights, from the beta distribution of the same range and moments."""
    from scipy.special import betaincinv  # slow to import

    least, span = shares.min(), np.ptp(shares)
    if not span:
        return float(least)
    scaled = (shares - least) / span
    mean, variance = scaled.mean(), scaled.var() / (len(shares) + 1)
    weight = mean * (1 - mean) / variance - 1
    return float(least + span * betaincinv(weight * mean, weight * (1 - mean), level))


def variance_removed(shares: NDArray[np.float64]) -> float:
    """For shares as [deal, rotation]: how much less their mean varies than over separate deals."""
    separate = shares.var() / shares.shape[1]
    return float(1 - shares.mean(axis=1).var() / separate) if separate else 0.0


def ratings(
    shares: Mapping[tuple[int, int], NDArray[np.float64]], count: int, anchor: int
) -> NDArray[np.float64]:
    """Bradley-Terry ratings in Elo points, with their 95% intervals, as [bot, (rating, low, high)].

    `shares[a, b]` has a's share of each deal against b. All pairs play the same deals, so the
    bootstrap draws whole deals, for all pairs at once.
    """
    import choix  # it brings SciPy, which is slow to import

    ones, others = np.array(list(shares)).T
    per_deal = np.array(list(shares.values()))
    blocks = np.array_split(per_deal, min(per_deal.shape[1], _BOOTSTRAP_BLOCKS), axis=1)
    won = np.array([block.sum(axis=1) for block in blocks])
    played = np.array([block.shape[1] for block in blocks])

    def fit(weights: NDArray[np.integer]) -> NDArray[np.float64]:
        wins = np.zeros((count, count))
        # Half a deal each way keeps the rating of a bot that never loses finite.
        wins[ones, others] = weights @ won + 0.5
        wins[others, ones] = weights @ played - weights @ won + 0.5
        strengths = choix.ilsr_pairwise_dense(wins, max_iter=10_000, tol=1e-6)
        return np.asarray((strengths - strengths[anchor]) * _ELO_PER_LOGIT)

    evenly = np.full(len(blocks), 1 / len(blocks))
    redraws = np.random.default_rng(0).multinomial(len(blocks), evenly, _BOOTSTRAP_DRAWS)
    best = fit(np.ones(len(blocks), np.int64))
    variance = np.var([fit(weights) for weights in redraws], axis=0, ddof=1)
    variance += _variance_of_extremes(best, ones, others, played.sum(), anchor)
    margin = _Z95 * np.sqrt(variance)
    return np.stack([best, best - margin, best + margin], axis=1)


def _variance_of_extremes(
    elo: NDArray[np.float64], ones: Any, others: Any, deals: int, anchor: int
) -> NDArray[np.float64]:
    """What one made-up win and one loss in each pair add to each rating's variance.

    Deals that happen to agree give the bootstrap nothing to vary. This is the sandwich estimate
    for the made-up ones, which fades as the real ones grow in number.
    """
    chance = 1 / (1 + np.exp((elo[others] - elo[ones]) / _ELO_PER_LOGIT))
    is_free = np.arange(len(elo)) != anchor
    pairs = (np.eye(len(elo))[ones] - np.eye(len(elo))[others])[:, is_free]
    information = pairs.T * ((deals + 1) * chance * (1 - chance)) @ pairs
    influence = np.linalg.solve(information, pairs.T) * _ELO_PER_LOGIT
    variance = np.zeros(len(elo))
    variance[is_free] = influence**2 @ (chance**2 + (1 - chance) ** 2)
    return variance
