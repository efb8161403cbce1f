"""The bots that search, and the review, answer as they did when the sample was written.

Another CPU may give a network's outputs other last bits. So the sample has only positions whose
answers withstand noise of that size, and scores are compared to three places.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import cardenvs
from cardenvs.core.history import last_entries
from cardenvs.learn.runs.checkpoints import at_version

SAMPLES = Path(__file__).parent / "samples"
STORED = json.loads((SAMPLES / "search-answers.json").read_bytes())


def position(game, players, seed):
    """In a game between experts, the first position with a choice after some moves."""
    match = cardenvs.match(game, players=players, seed=seed)
    expert = cardenvs.load_bot("expert-v0", game, seed=0)
    while len(match.actions) < 5 + seed % 10 or len(match.legal_actions()) == 1:
        match.step(expert.act(*match.observe(match.seat)))
    return match


def answer(game, name, players, seed):
    """The bot's move, the moves that it tried, and their scores."""
    source = at_version(name, 1).replace("+", f"+{SAMPLES}/")  # the sample has release 2's names
    bot = cardenvs.load_bot(source, game, seed=seed, players=players)
    match, recalled = position(game, players, seed), {}
    if hasattr(bot, "initial_memory"):
        history = last_entries(match.history(match.seat), bot.history)
        recalled = {"memory": bot.initial_memory() + 0.5, "history": history}
    view = match.observe(match.seat)
    move, scores = bot.act(*view, **recalled), bot.scores(*view, **recalled)
    tried = np.flatnonzero(~np.isnan(scores))
    return [move[0] if recalled else move, *tried.tolist(), *scores[tried].tolist()]


def verdicts(game):
    found = cardenvs.review(position(game, 2, 4), playouts=200, judge="champion-v1")
    return [list(each) for each in found]


@pytest.mark.parametrize(("asked", "stored"), STORED["bots"])
def test_a_rated_search_keeps_its_move_and_scores(asked, stored):
    assert answer(*asked) == pytest.approx(stored, abs=1e-3)


@pytest.mark.parametrize("game", STORED["reviews"])
def test_a_seeded_review_keeps_its_verdicts(game):
    for found, stored in zip(verdicts(game), STORED["reviews"][game], strict=True):
        assert found == pytest.approx(stored, abs=1e-3)
