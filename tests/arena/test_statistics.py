"""The intervals, against truths that are known."""

import numpy as np
import pytest

import cardenvs
from cardenvs.arena import statistics


def simulated_deals(rng, truth, deals):
    """Half of the deals go to the lucky seat whoever sits there, so their games are dependent."""
    by_skill = rng.random((deals, 2)) < 2 * truth - 0.5
    return np.where(rng.random((deals, 1)) < 0.5, [1.0, 0.0], by_skill)


@pytest.mark.parametrize("truth", [0.5, 0.6, 0.74])
@pytest.mark.parametrize(("deals", "most"), [(10, 1.0), (100, 0.98), (2000, 0.962)])
def test_intervals_cover_the_truth_95_times_in_100(truth, deals, most):
    rng, covered = np.random.default_rng(0), []
    for _ in range(3000):
        low, high = statistics.share_interval(simulated_deals(rng, truth, deals).mean(axis=1), 1)
        covered.append(low <= truth <= high)
    assert 0.938 <= np.mean(covered) <= most


@pytest.mark.slow
def test_intervals_cover_the_truth_in_real_games():
    def result(games, seed):
        bots = ["expert", "greedy"]
        return cardenvs.compare("animal_rummy", bots, games=games, seed=seed).results[0]

    truth = result(1_000_000, seed=10**6).win_share
    intervals = [result(1000, seed).interval for seed in range(1000)]
    coverage = np.mean([low <= truth <= high for low, high in intervals])
    assert 0.93 <= coverage <= 0.97


def test_variance_removed_is_none_for_independent_games_and_all_for_pure_luck():
    independent = np.random.default_rng(0).integers(2, size=(50_000, 2)).astype(float)
    assert statistics.variance_removed(independent) == pytest.approx(0, abs=0.02)
    assert statistics.variance_removed(np.tile([1.0, 0.0], (100, 1))) == 1


def test_ratings_recover_known_strengths():
    elo, rng = np.array([300.0, 0.0, 100.0]), np.random.default_rng(0)
    shares = {
        (a, b): (rng.random(20_000) < 1 / (1 + 10 ** ((elo[b] - elo[a]) / 400))).astype(float)
        for a, b in [(0, 1), (0, 2), (1, 2)]
    }
    fitted, low, high = statistics.ratings(shares, 3, anchor=1).T
    assert fitted == pytest.approx(elo, abs=8)
    # One such match alone gives about 5 points either way, and the third bot tightens that.
    assert 3.5 < (high - low)[2] / 2 < 5.5


def test_a_bot_that_never_loses_has_a_finite_rating():
    assert np.isfinite(statistics.ratings({(0, 1): np.ones(500)}, 2, anchor=1)).all()
