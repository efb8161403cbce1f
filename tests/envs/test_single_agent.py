"""The Gymnasium environment: one learner against bots."""

import math
from collections import Counter

import gymnasium
import numpy as np
import pytest

import cardenvs
from cardenvs.bots.seating import BotError
from cardenvs.envs.versus import Pool
from tests.envs.episodes import gym_steps, gym_story, make_gym, result
from tests.refusals import refused


def started(game, seed=0, **keywords):
    env = make_gym(game, **keywords)
    env.reset(seed=seed)
    return env


class Recorder:
    """Plays its first legal action, and keeps what it was shown."""

    def __init__(self):
        self.shown = []

    def act(self, observation, action_mask):
        self.shown.append(observation.tobytes())
        return action_mask.argmax()


def test_steps_return_plain_types_and_the_learners_own_view(game):
    env = started(game, players=3)
    for observation, reward, terminated, truncated, info in gym_steps(env):
        assert (type(reward), type(terminated), truncated) == (float, bool, False)
        match = env.match
        assert np.array_equal(observation, match.observe(info["seat"])[0])
        assert np.array_equal(env.state(), match.full_state(info["seat"]))
        assert info["action_mask"].nonzero()[0].tolist() == match.legal_actions()
        assert np.array_equal(info["action_mask"], env.action_masks())
        assert info.keys() - {"win_share"} == {"action_mask", "seat"}


def test_a_later_step_does_not_overwrite_an_observation_or_a_mask(game):
    env = make_gym(game)
    with pytest.warns(UserWarning, match="unknown"):
        observation, info = env.reset(seed=0, options={"unknown": 1})
    arrays = [observation, info["action_mask"], env.action_masks()]
    copies = [array.copy() for array in arrays]
    gym_story(env)
    assert all(map(np.array_equal, arrays, copies))


@pytest.mark.parametrize("kind", [np.int64, np.uint8, np.array])
def test_numpy_integers_and_0_d_arrays_are_actions(game, kind):
    env, plain = started(game), started(game)
    action = int(env.action_masks().argmax())
    assert np.array_equal(env.step(kind(action))[0], plain.step(action)[0])


def test_the_learner_is_credited_with_the_result_of_its_own_seat(game):
    env, seats = started(game, players=3, opponents="random"), set()
    for episode in range(12):
        env.reset()
        *early, (_, reward, _, _, info) = gym_steps(env, episode)
        assert not any(step[1] for step in early)
        assert reward == pytest.approx(result(env.match)[info["seat"]])
        assert reward == pytest.approx((3 * info["win_share"] - 1) / 2)
        seats.add(info["seat"])
    assert seats == {0, 1, 2}


def test_the_learner_takes_every_seat_equally_often_unless_one_is_fixed(game):
    env, fixed = started(game, players=4), started(game, players=4, seat=2)
    seats = Counter(env.reset()[1]["seat"] for _ in range(800))
    assert [seats[seat] for seat in range(4)] == pytest.approx([200] * 4, abs=45)
    assert {fixed.reset()[1]["seat"] for _ in range(20)} == {2}


def test_forced_moves_are_skipped_by_default(game):
    def fewest_choices(env):
        masks = []
        for seed in range(5):
            env.reset(seed=seed)
            masks += [info["action_mask"] for _, _, end, _, info in gym_steps(env) if not end]
        return min(map(np.sum, masks))

    assert fewest_choices(make_gym(game, opponents="random")) > 1
    assert fewest_choices(make_gym(game, opponents="random", skip_forced=False)) == 1


def test_listed_opponents_sit_from_the_learners_left_and_see_only_their_own_seats(game):
    bots = [Recorder(), Recorder()]
    env = started(game, players=3, seat=1, opponents=bots, skip_forced=False)
    gym_story(env)
    replay, views = cardenvs.match(game.name, seed=0, players=3), [[], [], []]
    for action in env.match.actions:
        views[replay.seat].append(replay.observe(replay.seat)[0].tobytes())
        replay.step(action)
    assert [bot.shown for bot in bots] == [views[2], views[0]]


def test_a_game_that_ends_before_the_learners_first_move_is_paid_after_a_pass():
    env = gymnasium.make("cardenvs/AnimalRummy-v0", players=6, deck=(3, 16)).unwrapped
    seed = next(seed for seed in range(500) if env.reset(seed=seed) and env.match.over)
    observation, info = env.reset(seed=seed)
    assert info["action_mask"].nonzero()[0].tolist() == [env.game.pass_action]
    assert cardenvs.decode("animal_rummy", observation)["winners"].any()
    _, reward, terminated, _, info = env.step(env.game.pass_action)
    assert (reward, terminated, info["win_share"]) == (pytest.approx(-0.2), True, 0)


@pytest.mark.parametrize(("players", "games"), [(2, 1000), (6, 2500)])
def test_a_bots_win_share_is_the_same_as_in_the_arena(game, players, games):
    short = {"zoomout": {"rounds": 1}, "animal_rummy": {"deck": (12, 4)}}.get(game.name, {})
    # Between equals, a game that is dealt again when it ends early would show most.
    opponents = "random" if players == 2 else "greedy"
    env = started(game, players=players, opponents=opponents, **short)
    bot, total = cardenvs.load_bot("greedy", game.name, seed=0), 0
    for _ in range(games):
        observation, info = env.reset()
        while "win_share" not in info:
            observation, *_, info = env.step(bot.act(observation, info["action_mask"]))
        total += info["win_share"]
    bots = ["greedy", opponents]
    report = cardenvs.compare(game.name, bots, games=12_000, seed=1, players=players, **short)
    share = report.results[0].win_share
    assert total / games == pytest.approx(share, abs=3.3 * math.sqrt(share * (1 - share) / games))


def test_an_illegal_action_forfeits_with_a_warning_and_is_not_replaced(game):
    env = started(game, players=3)
    moves = env.match.actions
    with pytest.warns(UserWarning, match="forfeited.*not legal"):
        _, reward, terminated, truncated, info = env.step(game.pass_action)
    assert (reward, terminated, truncated, info["win_share"]) == (-0.5, True, False, 0)
    assert (env.match.actions, env.match.forfeited) == (moves, True)


def test_on_illegal_raise_and_bad_input_leave_the_game_as_it_was(game):
    env = started(game, on_illegal="raise")
    with pytest.raises(cardenvs.IllegalActionError, match="not legal"):
        env.step(game.pass_action)
    for action in (None, -1, -2, 999, 1.0, "draw"):
        with refused("action"):
            env.step(action)
    with refused("seed"):
        env.reset(seed=-1)
    assert gym_story(env) == gym_story(started(game))


def test_a_step_before_the_reset_or_after_the_end_says_to_reset(game):
    env = make_gym(game)
    for use in (lambda: env.step(0), env.state, env.render):
        with refused("reset()"):
            use()
    env.reset(seed=0)
    gym_story(env)
    with refused("reset()"):
        env.step(game.pass_action)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"seat": 2}, "seat"),
        ({"opponents": ["greedy", "greedy"]}, "a list of 1"),
        ({"opponents": "nobody"}, "no bot"),
        ({"opponents": Pool([], [])}, "pool"),
        ({"opponents": Pool(["greedy"], [1, 1])}, "pool"),
        ({"opponents": Pool(["greedy", "random"], [0, 0])}, "pool"),
        ({"opponents": Pool(["greedy", "random"], [2, -1])}, "pool"),
        ({"render_mode": "ansii"}, "render_mode"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*render_mode")
def test_a_wrong_seat_opponent_or_mode_is_refused(game, keywords, cause):
    with refused(cause):
        started(game, **keywords)


def test_a_pool_seats_its_bots_by_their_weights(game):
    pool = Pool([Recorder(), Recorder(), Recorder()], [0, 1, 3])
    env, seated = started(game, opponents=pool, skip_forced=False), Counter()
    for _ in range(200):
        for bot in pool.bots:
            bot.shown.clear()
        env.reset()
        seated.update(place for place, bot in enumerate(pool.bots) if bot.shown)
    assert seated.keys() == {1, 2}
    assert seated[2] / seated.total() == pytest.approx(0.75, abs=0.15)


@pytest.mark.parametrize("fault", [lambda: 1 / 0, lambda: -2, lambda: "draw"])
def test_a_bot_that_fails_is_named_and_the_learner_cannot_move_in_its_place(game, fault):
    bot = Recorder()
    env = started(game, opponents=bot)
    bot.act = lambda observation, action_mask: fault()
    with pytest.raises(BotError, match="bot Recorder failed at seat") as caught:
        gym_story(env)
    assert caught.value.match.seat != env.seat
    with refused("reset()"):
        env.step(caught.value.match.legal_actions()[0])


def test_masks_reach_a_vector_of_subprocesses(game):
    env_id = f"cardenvs:cardenvs/{game.gymnasium_name}-v{game.version}"
    spawn = {"context": "spawn"}
    envs = gymnasium.make_vec(env_id, 1, vectorization_mode="async", vector_kwargs=spawn)
    try:
        _, infos = envs.reset(seed=0)
        assert np.array_equal(envs.call("action_masks"), infos["action_mask"])
    finally:
        envs.close()


def test_a_plain_function_can_be_the_opponent(game):
    asked = []

    def first_legal(observation, action_mask):
        asked.append(action_mask.sum())
        return action_mask.argmax()

    env = make_gym(game, opponents=first_legal)
    env.reset(seed=0)
    while not env.step(env.action_masks().argmax())[2]:
        pass
    assert min(asked) > 1
