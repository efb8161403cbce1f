import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

import cardenvs

MODES = ["NextStep", "SameStep"]


def make(game, num_envs=64, **keywords):
    return gymnasium.make_vec(f"cardenvs/{game.gymnasium_name}-v0", num_envs, **keywords)


def play(env, bot, steps, seed=0):
    observations, info = env.reset(seed=seed)
    for _ in range(steps):
        actions = bot.act(observations, info["action_mask"])
        observations, rewards, terminated, truncated, info = env.step(actions)
        assert not truncated.any()
        yield observations, rewards, terminated, info


@pytest.mark.parametrize("mode", MODES)
def test_results_reach_gymnasiums_own_wrapper(game, mode):
    env = RecordEpisodeStatistics(make(game, players=3, autoreset_mode=mode))
    assert type(env.unwrapped).__name__ == "CardVectorEnv"
    endings = 0
    for observations, rewards, done, info in play(env, cardenvs.load_bot("greedy", game.id), 150):
        assert observations in env.observation_space
        assert not rewards[~done].any()
        if done.any():
            shares = info.get("final_info", info)["win_share"][done]
            assert rewards[done] == pytest.approx((3 * shares - 1) / 2)
            endings += done.sum()
            if mode == "NextStep":
                assert info["episode"]["r"][done] == pytest.approx(rewards[done])
    assert endings > 64


@pytest.mark.parametrize("mode", MODES)
def test_the_final_position_is_shown_once_and_then_a_new_game(game, mode):
    bot, ended, checked = cardenvs.load_bot("greedy", game.id, seed=0), np.zeros(64, bool), 0
    still_over = 0  # a new game rarely ends before the learner's first move
    for observations, _, done, info in play(make(game, seat=0, autoreset_mode=mode), bot, 120):
        final = observations[done] if mode == "NextStep" else info.get("final_obs", done)[done]
        for row in final:
            assert cardenvs.decode(game.id, row)["winners"].any()
            checked += 1
        dealt = done if mode == "SameStep" else ended
        still_over += cardenvs.decode(game.id, observations)["winners"][dealt].any(axis=1).sum()
        assert mode == "SameStep" or not (done & ended).any()
        ended = done
    assert still_over < checked / 10


def test_the_action_after_an_ending_is_ignored(game):
    env = make(game, on_illegal="raise")
    steps = play(env, cardenvs.load_bot("greedy", game.id, seed=0), 500)
    done, info = next((done, info) for _, _, done, info in steps if done.any())
    _, rewards, *_ = env.step(np.where(done, 0, info["action_mask"].argmax(axis=1)))
    assert not rewards[done].any()


def test_one_vector_game_is_the_single_envs_game(game):
    single = gymnasium.make(f"cardenvs/{game.gymnasium_name}-v0", players=4)
    observation, info = single.reset(seed=5)
    vector = DictInfoToList(make(game, 1, players=4))
    assert vector.single_observation_space == single.observation_space
    observations, _ = vector.reset(seed=5)
    done = False
    while not done:
        assert (observations[0] == observation).all()
        action = np.flatnonzero(info["action_mask"])[-1]
        observation, reward, done, _, info = single.step(action)
        observations, rewards, dones, _, infos = vector.step(np.array([action]))
        assert (rewards[0], dones[0], infos[0]["seat"]) == (reward, done, info["seat"])


@pytest.mark.parametrize("keywords", [{"autoreset_mode": "Disabled"}, {"render_mode": "ansi"}])
def test_what_is_not_offered_is_refused(game, keywords):
    with pytest.raises(cardenvs.CardEnvsError, match=next(iter(keywords))):
        make(game, **keywords)
