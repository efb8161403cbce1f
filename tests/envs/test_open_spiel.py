"""The games as `pyspiel` games, under OpenSpiel's own checks and algorithms."""

import copy
import pickle
import random
import subprocess
import sys

import numpy as np
import pytest

import cardenvs
from cardenvs.bots.calling import answer
from cardenvs.core.history import last_entries
from tests.refusals import refused

pyspiel = pytest.importorskip("pyspiel")  # RLlib's environment runs this folder without it

from open_spiel.python import observation, policy, rl_agent_policy, rl_environment  # noqa: E402
from open_spiel.python.algorithms import ismcts, mcts, outcome_sampling_mccfr  # noqa: E402


def states(spiel_game, seed=0):
    """Each state of a random game, from the deal to the end."""
    rng, state = random.Random(seed), spiel_game.new_initial_state().child(0)
    while not state.is_terminal():
        yield state
        state = state.child(rng.choice(state.legal_actions()))
    yield state


def is_mcts(spiel_game, simulations):
    rng = np.random.RandomState(0)
    evaluator = mcts.RandomRolloutEvaluator(random_state=rng)
    bot = ismcts.ISMCTSBot(spiel_game, evaluator, 1.0, simulations, random_state=rng)
    bot.set_resampler(lambda state, player: state.resample_from_infostate(player, rng.uniform))
    return bot


class Recorder(policy.Policy):
    """Plays the last legal action, and keeps the state that it was shown."""

    def action_probabilities(self, state, player_id=None):
        self.shown = state
        return {state.legal_actions()[-1]: 1.0}


@pytest.mark.parametrize("players", [2, 3, 6])
def test_it_passes_the_random_simulation_test(game, players):
    spiel_game = cardenvs.open_spiel_game(game.id, seed=players, players=players)
    pyspiel.random_sim_test(spiel_game, num_sims=1, serialize=True, verbose=False)


@pytest.mark.parametrize("keywords", [{}, {"history": 4, "max_moves": 20}])
def test_it_passes_the_games_sim_test(game, keywords):
    from open_spiel.python.tests.games_sim_test import GamesSimTest

    np.random.seed(0)
    GamesSimTest().sim_game(cardenvs.open_spiel_game(game.id, seed=0, **keywords))


@pytest.mark.parametrize("seed", [None, 0])
def test_a_pickled_game_goes_on_with_the_same_deals(seed):
    spiel_game = cardenvs.open_spiel_game("animal_rummy", seed=seed, history=3, max_moves=9)
    next(states(spiel_game))
    twin = pickle.loads(pickle.dumps(spiel_game))
    assert str(twin) == str(spiel_game)
    assert next(states(twin)).match.origin == next(states(spiel_game)).match.origin


def test_the_information_state_tensor_has_the_observation_and_the_last_entries(game):
    spiel_game = cardenvs.open_spiel_game(game.id, seed=0, players=3, history=24, max_moves=30)
    assert spiel_game.get_type().provides_information_state_tensor
    size, kinds = game.observation.size, max(game.history_kinds)
    for state in list(states(spiel_game))[::10]:
        tensor = np.array(state.information_state_tensor(1))
        assert len(tensor) == spiel_game.information_state_tensor_size()
        assert tensor[:size].tolist() == state.observation_tensor(1)
        kind, seat, bits = np.split(tensor[size:].reshape(24, -1), [kinds, kinds + 3], axis=1)
        read = kind @ np.arange(1, kinds + 1), seat @ np.arange(3), bits @ 2 ** np.arange(8)
        assert np.array_equal(np.transpose(read), last_entries(state.match.history(1), 24))


def test_a_game_that_is_cut_short_goes_to_its_leader_even_after_a_resample():
    spiel_game = cardenvs.open_spiel_game("zoomout", seed=0, max_moves=5)
    *every, last = states(spiel_game)
    hands = np.bitwise_count(last.match.states["hands"][0, :2]).astype(int)
    assert len(every) == 5 and last.returns()[0] == np.sign(hands[1] - hands[0]) != 0
    twin = every[-1].resample_from_infostate(0, random.Random(0).random)
    assert not twin.is_terminal() and twin.child(twin.legal_actions()[0]).is_terminal()


@pytest.mark.slow
def test_deep_cfr_trains_and_its_policy_enters_the_arena(game):
    from open_spiel.python.pytorch import deep_cfr

    spiel_game = cardenvs.open_spiel_game(game.id, seed=0, history=8, max_moves=6)
    sizes = {"batch_size_advantage": 2, "batch_size_strategy": 2, "memory_capacity": 1000}
    solver = deep_cfr.DeepCFRSolver(spiel_game, [8], [8], 2, 2, **sizes)
    _, advantage_losses, policy_loss = solver.solve()
    assert np.isfinite([*advantage_losses[0], policy_loss]).all()
    bots = [cardenvs.open_spiel_bot(solver, spiel_game, seed=0), "random"]
    assert cardenvs.compare(game.id, bots, games=2, seed=0).games == 2


def test_it_plays_as_the_match_of_its_seed_does(game):
    match = cardenvs.match(game.id, seed=5, players=3)
    for state in states(cardenvs.open_spiel_game(game.id, seed=5, players=3)):
        for action in state.history()[1 + len(match.actions) :]:
            match.step(action)
        seat = len(match.actions) % 3
        assert state.observation_tensor(seat) == match.observe(seat)[0].tolist()
        if not match.over:
            assert state.current_player() == match.seat
            assert state.legal_actions() == match.legal_actions()
    assert match.over
    assert state.returns() == pytest.approx(match.collect_rewards())


def test_each_deal_is_new_and_a_seed_repeats_the_series(game):
    def deals(seed):
        spiel_game = cardenvs.open_spiel_game(game.id, seed=seed)
        return [str(spiel_game.new_initial_state().child(0)) for _ in range(5)]

    assert deals(1) == deals(1)
    assert len({*deals(1), *deals(2), *deals(None), *deals(None)}) == 20


def test_an_information_state_only_grows_and_shows_each_own_action(game):
    before = ["", ""]
    for state in states(cardenvs.open_spiel_game(game.id, seed=0)):
        now = [state.information_state_string(player) for player in range(2)]
        assert all(map(str.startswith, now, before))
        before = now
    for player in range(2):
        own = [each.action for each in state.full_history() if each.player == player]
        assert before[player].count(" own_action(") == len(own) > 0


def test_a_resample_keeps_what_the_player_knows_and_deals_the_rest_anew(game):
    rng, changed = random.Random(0), 0
    every = list(states(cardenvs.open_spiel_game(game.id, seed=1, players=3)))[::4]
    for number, state in enumerate(every):
        player, other = number % 3, (number + 1) % 3
        twin = state.resample_from_infostate(player, rng.random)
        for each in (twin, twin.resample_from_infostate(player, rng.random)):
            assert each.information_state_string(player) == state.information_state_string(player)
            assert each.observation_tensor(player) == state.observation_tensor(player)
            assert each.current_player() == state.current_player()
        changed += twin.observation_tensor(other) != state.observation_tensor(other)
    assert changed > len(every) / 2


def test_another_players_resampled_hands_never_share_an_information_state(game):
    state, rng = next(states(cardenvs.open_spiel_game(game.id, seed=0))), random.Random(0)
    twins = [state.resample_from_infostate(0, rng.random) for _ in range(10)]
    assert len({twin.information_state_string(1) for twin in twins}) == 10


@pytest.mark.parametrize(
    "duplicate",
    [
        lambda state: state.clone(),
        copy.deepcopy,
        lambda state: pickle.loads(pickle.dumps(state)),
        lambda state: state.get_game().deserialize_state(state.serialize()),
    ],
    ids=["clone", "deepcopy", "pickle", "serialize"],
)
def test_a_copy_is_independent_and_has_the_same_future(game, duplicate):
    *every, last = states(cardenvs.open_spiel_game(game.id, seed=2))
    before, twin = str(every[5]), duplicate(every[5])
    for action in last.history()[len(twin.history()) :]:
        twin.apply_action(action)
    assert (str(twin), twin.history(), twin.returns()) == (
        str(last),
        last.history(),
        last.returns(),
    )
    assert str(every[5]) == before


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("animal_rummy", {"players": 4, "deck": (12, 4), "first_player": 1}),
        ("zoomout", {"rounds": 1, "rules": "beginner", "speeds": (1, 2), "wild_in_race": True}),
    ],
)
def test_its_game_string_and_its_pickle_keep_every_option(name, options):
    spiel_game = cardenvs.open_spiel_game(name, seed=3, **options)
    for twin in (pyspiel.load_game(str(spiel_game)), pickle.loads(pickle.dumps(spiel_game))):
        assert twin.options == cardenvs.match(name, **options).options
        assert twin.new_initial_state().child(0).match.origin.seed == 3


def test_an_observer_names_the_fields():
    spiel_game = cardenvs.open_spiel_game("animal_rummy", seed=0)
    observer = observation.make_observation(spiel_game)
    observer.set_from(next(states(spiel_game)), 0)
    assert observer.dict["hand"].sum() == 7


def test_outcome_sampling_learns_the_states_that_it_visits(game):
    solver = outcome_sampling_mccfr.OutcomeSamplingSolver(cardenvs.open_spiel_game(game.id, seed=0))
    for _ in range(3):
        solver.iteration()
    first = next(states(cardenvs.open_spiel_game(game.id, seed=0)))
    assert first.information_state_string() in solver._infostates
    chances = solver.average_policy().action_probabilities(first)
    assert list(chances) == first.legal_actions()
    assert sum(chances.values()) == pytest.approx(1)


def test_is_mcts_finds_a_legal_move_throughout_a_game(game):
    spiel_game = cardenvs.open_spiel_game(game.id, seed=0, players=3)
    bot = is_mcts(spiel_game, 25)
    for state in list(states(spiel_game))[-2::-25]:
        assert bot.step(state) in state.legal_actions()


def goes_out(state, action):
    """Whether the player wins with no further choice, and before any other has a turn."""
    player, state = state.current_player(), state.child(action)
    while state.current_player() == player and len(state.legal_actions()) == 1:
        state.apply_action(state.legal_actions()[0])
    return state.returns()[player] == 1


def native_mcts(spiel_game, simulations):
    evaluator = pyspiel.RandomRolloutEvaluator(1, 0)
    return pyspiel.MCTSBot(spiel_game, evaluator, 1.0, simulations, 100, True, 0, False)


@pytest.mark.parametrize("search", [is_mcts, native_mcts])
def test_a_search_in_our_seat_goes_out_when_it_can(search):
    spiel_game, found = cardenvs.open_spiel_game("zoomout", seed=0, rounds=1), []
    bot = cardenvs.open_spiel_bot(search(spiel_game, 40), spiel_game, seed=0)
    for seed in range(40):
        *_, state, _ = states(spiel_game, seed)
        if {goes_out(state, action) for action in state.legal_actions()} == {True, False}:
            found.append(goes_out(state, answer(bot, state.match)[0]))
    assert len(found) >= 5
    assert all(found)


@pytest.mark.slow
def test_nfsp_trains_and_its_agents_enter_the_arena(game):
    from open_spiel.python.pytorch import nfsp

    spiel_game = cardenvs.open_spiel_game(game.id, seed=0)
    env = rl_environment.Environment(spiel_game)
    sizes = game.observation.size, game.actions.size, [16], 1000, 0.5
    small = {"min_buffer_size_to_learn": 32, "batch_size": 16, "replay_buffer_capacity": 1000}
    agents = [nfsp.NFSP(player, *sizes, learn_every=8, **small) for player in range(2)]
    for _ in range(20):
        step = env.reset()
        while not step.last():
            step = env.step([agents[step.current_player()].step(step).action])
        for agent in agents:
            agent.step(step)
    assert np.isfinite([agent.loss for agent in agents]).all()
    joint = rl_agent_policy.JointRLAgentPolicy(spiel_game, dict(enumerate(agents)), True)
    second = rl_agent_policy.RLAgentPolicy(spiel_game, agents[1], 1, True)
    bots = [cardenvs.open_spiel_bot(each, spiel_game, seed=0) for each in (joint, second)]
    assert cardenvs.compare(game.id, bots, games=4, seed=0).games == 4


def test_a_policy_in_our_seat_gets_its_true_information_state_and_nothing_hidden(game):
    spiel_game = cardenvs.open_spiel_game(game.id, seed=4, players=3)
    recorder, asked, leaks = Recorder(spiel_game, [0, 1, 2]), 0, 0
    bot = cardenvs.open_spiel_bot(recorder, spiel_game, seed=0)
    for state in list(states(spiel_game))[:-1]:
        assert answer(bot, state.match)[0] == state.legal_actions()[-1]
        if len(state.legal_actions()) > 1:
            shown = recorder.shown
            true, told = (each.information_state_string().split(":") for each in (state, shown))
            assert told[1] == true[1]
            hidden = [each.match.full_state(each.current_player()) for each in (state, shown)]
            asked, leaks = asked + 1, leaks + np.array_equal(*hidden)
    assert asked > 5
    assert leaks == 0


def test_a_policy_is_told_its_player_if_one_seat_always_starts():
    spiel_game = cardenvs.open_spiel_game("animal_rummy", seed=0, players=3, first_player=1)
    recorder = Recorder(spiel_game, [0, 1, 2])
    bot = cardenvs.open_spiel_bot(recorder, spiel_game, seed=0)
    for state in list(states(spiel_game))[:12]:
        answer(bot, state.match)
        assert recorder.shown.information_state_string() == state.information_state_string()


def test_a_native_bot_and_a_policy_play_in_the_arena_and_a_seed_repeats_it(game):
    def results():
        spiel_game = cardenvs.open_spiel_game(game.id)
        second = pyspiel.make_uniform_random_bot(1, 0)
        native = cardenvs.open_spiel_bot(second, spiel_game, player=1, seed=0)
        uniform = policy.UniformRandomPolicy(spiel_game)
        bots = [native, cardenvs.open_spiel_bot(uniform, spiel_game, seed=0, name="uniform")]
        report = cardenvs.compare(game.id, bots, games=4, seed=0)
        return report.results, report.lengths

    assert results() == results()
    assert results()[0][1].bot == "uniform"


def test_bad_input_is_refused_with_its_cause():
    spiel_game = cardenvs.open_spiel_game("animal_rummy", seed=0)
    with refused("shaping"):
        cardenvs.open_spiel_game("zoomout", shaping=0.1)
    with refused("seed", "2147483647"):
        cardenvs.open_spiel_game("zoomout", seed=2**31)
    with refused("players", "2 to 6"):
        pyspiel.load_game("cardenvs_zoomout_v0(players=7)")
    with refused("not legal"):
        next(states(spiel_game)).apply_action(spiel_game.num_distinct_actions() - 1)
    with refused("history", "1024"):
        cardenvs.open_spiel_game("zoomout", history=-1)
    with refused("history=", "observation_tensor"):
        next(states(spiel_game)).information_state_tensor()
    with refused("pyspiel.Bot or a policy", "str"):
        cardenvs.open_spiel_bot("expert", spiel_game)
    with refused("open_spiel_game"):
        cardenvs.open_spiel_bot(Recorder(spiel_game, [0]), pyspiel.load_game("kuhn_poker"))
    with refused("open_spiel.python.algorithms"):
        native = pyspiel.ISMCTSBot(0, pyspiel.RandomRolloutEvaluator(1, 0), 1.0, 10)
        cardenvs.open_spiel_bot(native, spiel_game)
    with refused("the player that it was made for"):
        bot = cardenvs.open_spiel_bot(pyspiel.make_uniform_random_bot(1, 0), spiel_game)
        answer(bot, cardenvs.match("animal_rummy", seed=0))
    with refused("the options that are being played"):
        bot = cardenvs.open_spiel_bot(Recorder(spiel_game, [0, 1]), spiel_game)
        answer(bot, cardenvs.match("animal_rummy", seed=0, players=4))


@pytest.mark.slow
def test_an_import_enters_the_games_in_its_registry_and_python_still_ends_cleanly():
    code = (
        "import pyspiel, cardenvs.envs.open_spiel.game;"
        "print(pyspiel.load_game('cardenvs_zoomout_v0(players=3)').num_players())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "3\n"
