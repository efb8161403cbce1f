from itertools import pairwise

import numpy as np
import pytest

import cardenvs


def test_the_levels_rise_from_random_to_greedy(game):
    levels = ["random", "easy", "medium", "greedy"]
    for weaker, stronger in pairwise(levels):
        report = cardenvs.compare(game.id, [stronger, weaker], games=20_000, seed=0)
        assert report.matches[0].better == stronger


def test_easy_makes_the_kind_of_move_that_greedy_would(game):
    easy, greedy = (cardenvs.load_bot(name, game.id, seed=0) for name in ("easy", "greedy"))
    games = cardenvs.batch(game.id, 200, seed=0)
    step, differences = games.reset(), 0
    for _ in range(60):
        ours, theirs = (bot.act(step.observation, step.action_mask) for bot in (easy, greedy))
        verbs = [
            [game.actions.locate(a)[0].name.split()[0] for a in each] for each in (ours, theirs)
        ]
        assert verbs[0] == verbs[1]
        differences += (ours != theirs).sum()
        step = games.step(ours)
    assert differences > 1000


def test_more_mistakes_make_a_bot_weaker(game):
    def share(mistakes):
        bot = cardenvs.load_bot("expert", game.id, mistakes=mistakes)
        return cardenvs.compare(game.id, [bot, "greedy"], games=3000, seed=0).results[0].interval

    assert share(0.9)[1] < share(0.3)[0] < share(0.3)[1] < share(0)[0]


def test_mistakes_are_uniform_among_the_legal_actions_and_follow_the_seed():
    class Highest:
        def act(self, observation, action_mask):
            return action_mask.nonzero()[0][-1]

    def moves():
        bot = cardenvs.load_bot(Highest(), "animal_rummy", mistakes=0.4, seed=1)
        return [bot.act(*match.observe(match.seat)) for _ in range(2000)]

    match = cardenvs.match("animal_rummy", seed=0)
    played = moves()
    assert played == moves()
    assert np.mean(np.equal(played, match.legal_actions()[0])) == pytest.approx(0.2, abs=0.03)


@pytest.mark.parametrize("mistakes", [-0.1, 1.5, float("nan"), "some", True])
def test_mistakes_must_be_a_chance(mistakes):
    with pytest.raises(cardenvs.CardEnvsError, match="mistakes is a chance"):
        cardenvs.load_bot("greedy", "zoomout", mistakes=mistakes)
