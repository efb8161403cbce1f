"""The batch, the envs and bots are all given the end of the match's own history."""

import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import cardenvs
from cardenvs.bots.calling import answer
from cardenvs.bots.seating import seated
from cardenvs.core.history import MAX_HISTORY
from cardenvs.engine.batch import Batch
from cardenvs.engine.scripts import Script
from tests.refusals import refused
from tests.variety import varied_game


def window(match, seat, length):
    return ([[0, 0, 0]] * length + list(map(list, match.history(seat))))[-length:]


def env_id(game):
    return f"cardenvs/{game.gymnasium_name}-v{game.version}"


class Reader:
    """Keeps what it was given."""

    def __init__(self, history, batched=False):
        self.history, self.batched, self.given = history, batched, []

    def act(self, observation, action_mask, history):
        self.given.append(history)
        return action_mask.argmax(-1)


@pytest.mark.parametrize(("number", "length"), [(1, 1), (2, 7), (3, 32), (4, 300)])
def test_a_batch_gives_the_end_of_each_games_history(game, number, length):
    options = varied_game(game, number)[0].options
    keywords = {"controllers": [None, Script.GREEDY], "recorded": True, "history": length}
    games = Batch(game, options, 3, skip_forced=number % 2, threads=2, **keywords)
    games.set_lineups([0, *[1] * (options.players - 1)])
    step = games.reset()
    for turn in range(60):
        if turn % 6 == 0:
            games, histories = copy.deepcopy(games), games.history()
            assert (histories.shape, histories.dtype) == ((3, length, 3), np.int16)
            expected = [window(games.match(row), step.seat[row], length) for row in range(3)]
            assert histories.tolist() == expected
        step = games.step(games.random_actions(), forfeits=[0] if turn == 29 else None)
    assert games.results.deals.max() > 1


def test_a_length_is_checked_and_a_batch_keeps_none_unasked(game):
    games = cardenvs.batch(game.id, 2)
    games.reset()
    assert games._buffers.rings.size == 0
    with refused("history=32"):
        games.history()
    with refused("reset"):
        cardenvs.batch(game.id, 2, history=4).history()
    with refused("num_envs times history"):
        cardenvs.batch(game.id, 10_000_000, history=MAX_HISTORY)
    for wrong in (-1, MAX_HISTORY + 1, True, 2.5, "8"):
        for make in (cardenvs.batch, cardenvs.env):
            with refused("history must be a whole number"):
                make(game.id, history=wrong)
    with refused("a bot's history", str(MAX_HISTORY)):
        seated(Reader(MAX_HISTORY + 1))


def test_pettingzoo_gives_each_agent_its_own_on_and_off_turn(game):
    assert "history" not in cardenvs.env(game.id).observation_space("player_0").spaces
    env = cardenvs.env(game.id, players=3, history=12, skip_forced=True)
    env.reset(seed=0)
    for _ in range(12):
        for seat, agent in enumerate(env.agents):
            seen = env.observe(agent)
            assert seen in env.observation_space(agent)
            assert seen["history"].tolist() == window(env.match, seat, 12)
        env.step(env.match.legal_actions()[-1])


@pytest.mark.filterwarnings("ignore:the game is forfeited", "ignore:.*Box observation space")
def test_gymnasium_gives_the_learners_up_to_a_forfeit(game):
    env = gymnasium.make(env_id(game), players=3, history=12).unwrapped
    check_env(env, skip_render_check=True)
    (seen, info), over = env.reset(seed=0), False
    for turn in range(5):
        action = info["action_mask"].argmax() if turn < 4 else game.pass_action
        seen, _, over, _, info = env.step(action)
        assert seen in env.observation_space
        assert seen["history"].tolist() == window(env.match, info["seat"], 12)
    assert over


@pytest.mark.filterwarnings("ignore:the game is forfeited")
def test_a_vector_env_gives_the_last_history_of_a_game_and_the_first_of_the_next(game):
    envs = gymnasium.make_vec(env_id(game), 3, history=40, autoreset_mode="SameStep")
    _, info = envs.reset(seed=0)
    actions = info["action_mask"].argmax(1)
    actions[1] = game.pass_action
    seen, *_, info = envs.step(actions)
    assert seen in envs.observation_space
    assert info["final_obs"][1]["history"][-1].tolist() == [game.history_kinds.FORFEIT, 0, 0]
    matches = map(envs.unwrapped._games.batch.match, range(3))
    assert seen["history"].tolist() == list(map(window, matches, info["seat"], [40] * 3))


@pytest.mark.parametrize("batched", [False, True])
def test_each_bot_is_given_its_own_seats_at_its_own_length(game, batched):
    bots = [Reader(5, batched), Reader(50, batched)]
    env = gymnasium.make(env_id(game), players=3, seat=0, opponents=bots, skip_forced=False)
    seen, info = env.reset(seed=1)
    assert isinstance(seen, np.ndarray)
    for _ in range(4):
        *_, info = env.step(info["action_mask"].argmax())
    played = env.unwrapped.match
    match, expected = type(played)(game, played.options, played.origin), {1: [], 2: []}
    for action in played.actions:
        if match.seat:
            twin = Reader(bots[match.seat - 1].history, batched)
            assert answer(twin, match)[0] == action
            wanted = window(match, match.seat, twin.history)
            expected[match.seat].append([wanted] if batched else wanted)
            assert twin.given[0].tolist() == expected[match.seat][-1]
        match.step(action)
    assert all(expected.values())
    assert [[each.tolist() for each in bot.given] for bot in bots] == list(expected.values())


def test_the_arena_gives_a_bot_its_history(game):
    bot = Reader(6, batched=True)
    cardenvs.compare(game.id, [bot, "greedy"], games=4, seed=0)
    assert {each.shape[1:] for each in bot.given} == {(6, 3)}
    assert all(each[:, -1, 0].all() for each in bot.given)
