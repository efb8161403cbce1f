"""The intervals, against truths that are known."""

import numpy as np
import pytest
from scipy.stats import binom, binomtest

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


@pytest.mark.parametrize("games", [1, 2, 3, 5, 10, 20, 50, 400])
@pytest.mark.parametrize("confidence", [0.9, 0.95])
def test_each_end_keeps_to_its_half_of_the_error_at_every_share(games, confidence):
    """Exactly, for independent games. An end errs most for a share that lies just beyond it."""
    wins = np.arange(games + 1)
    results = (np.arange(games) < wins[:, None]).astype(float)
    low, high = np.array([statistics.share_interval(each, 1, confidence) for each in results]).T
    most = (1 - confidence) / 2 + 1e-9
    assert (low[0], high[-1]) == (0, 1)
    assert binom.sf(wins[:-1], games, low[1:]).max() <= most
    assert binom.cdf(wins[:-1], games, high[:-1]).max() <= most


@pytest.mark.parametrize("ceiling", [1, 1 / 3])
def test_twenty_wins_in_twenty_give_the_textbooks_interval(ceiling):
    exact = np.array(binomtest(20, 20).proportion_ci()) * ceiling
    assert statistics.share_interval(np.full(20, ceiling), ceiling) == pytest.approx(exact)


@pytest.mark.parametrize("deals", [1, 10, 50])
@pytest.mark.parametrize(("usual", "rare"), [(0.5, 1), (0.75, 0), (1, 0.5), (0.25, 0.5)])
def test_a_rare_kind_of_deal_that_a_sample_may_miss_is_covered(deals, usual, rare):
    counts, chances = np.arange(deals + 1), np.linspace(0, 1, 501)[:, None]
    samples = np.where(np.arange(deals) < counts[:, None], rare, usual).astype(float)
    low, high = np.array([statistics.share_interval(each, 1) for each in samples]).T
    truth = usual + chances * (rare - usual)
    coverage = (binom.pmf(counts, deals, chances) * ((low <= truth) & (truth <= high))).sum(axis=1)
    assert coverage.min() > 0.94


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


def test_a_ratings_interval_covers_a_lopsided_pair_too():
    wins, chances = np.arange(9), np.linspace(0.001, 0.999, 999)[:, None]
    results = (np.arange(8) < wins[:, None]).astype(float)
    _, low, high = np.array([statistics.ratings({(0, 1): r}, 2, anchor=1)[0] for r in results]).T
    elo = 400 * np.log10(chances / (1 - chances))
    assert (binom.pmf(wins, 8, chances) * ((low <= elo) & (elo <= high))).sum(axis=1).min() > 0.92


def test_a_bot_that_never_loses_has_a_finite_rating():
    assert np.isfinite(statistics.ratings({(0, 1): np.ones(500)}, 2, anchor=1)).all()
