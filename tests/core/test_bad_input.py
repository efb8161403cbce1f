"""Bad input gets one clear error, and leaves the game as it was."""

import json
from pathlib import Path

import numpy as np
import pytest

import cardenvs
from cardenvs.envs.single_agent import SingleAgentEnv
from tests.refusals import refused
from tests.variety import play_out

ENTRY_POINTS = [
    cardenvs.match,
    cardenvs.env,
    cardenvs.parallel_env,
    cardenvs.batch,
    SingleAgentEnv,
    lambda game, **options: cardenvs.load_bot("greedy", game, **options),
    lambda game, **options: cardenvs.compare(game, ["greedy", "greedy"], games=2, **options),
]
NOT_WHOLE = [1.5, 1.0, "1", True, np.True_, [1], np.array([1, 1])]


@pytest.fixture
def match(game):
    """A match in progress, which the test must leave as it found it."""
    match = cardenvs.match(game.name, seed=0)
    match.step(match.legal_actions()[0])
    before = match.states.tobytes(), match.save(), match.seat, match.over
    yield match
    assert (match.states.tobytes(), match.save(), match.seat, match.over) == before


@pytest.mark.parametrize("name", ["poker", "zoomout-v9", "", None, 3])
def test_an_unknown_game_is_refused_with_the_known_ones(name):
    for entry_point in ENTRY_POINTS:
        with refused("no game", "zoomout, animal_rummy"):
            entry_point(name)


@pytest.mark.parametrize("players", [1, 7, 0, -2, 2.5, "two", None, True, [2]], ids=repr)
def test_a_wrong_player_count_is_refused_everywhere(game, players):
    for entry_point in ENTRY_POINTS:
        with refused("players"):
            entry_point(game.name, players=players)


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        ("zoomout", "colour", 1),
        ("zoomout", "deck", (8, 6)),
        ("zoomout", "shaping", -1),
        ("zoomout", "shaping", float("nan")),
        ("zoomout", "rounds", 0),
        ("zoomout", "rounds", 101),
        ("zoomout", "rounds", 2.5),
        ("zoomout", "rounds", True),
        pytest.param("zoomout", "rounds", 10**5000, id="too many digits to print"),
        ("zoomout", "shaping", np.True_),
        ("zoomout", "forget", True),
        ("zoomout", "forget", ",0.5"),
        ("zoomout", "speeds", {2, 1}),
        ("zoomout", "manual_calls", True),
        ("zoomout", "manual_calls", np.array([True, False])),
        ("zoomout", "rules", "expert"),
        ("zoomout", "rules", 7),
        ("zoomout", "rules", []),
        ("zoomout", "rules", [{"trigger": "7"}]),
        ("zoomout", "wild_in_race", "maybe"),
        ("zoomout", "speeds", (1, 2, 3)),
        ("zoomout", "speeds", (1, 0)),
        ("zoomout", "speeds", ()),
        ("zoomout", "speeds", np.ones((2, 2))),
        ("zoomout", "forget", 1.5),
        ("zoomout", "notice", (0.5, float("nan"))),
        ("zoomout", "manual_calls", [2]),
        ("zoomout", "manual_calls", -1),
        ("animal_rummy", "rounds", 3),
        ("animal_rummy", "deck", (24, 2)),
        ("animal_rummy", "deck", (7, 7)),
        ("animal_rummy", "deck", 48),
        ("animal_rummy", "deck", "8x6"),
        ("animal_rummy", "deck", {8, 6}),
        ("animal_rummy", "first_player", False),
        ("animal_rummy", "first_player", 2),
        ("animal_rummy", "first_player", -1),
    ],
)
def test_a_wrong_option_is_refused_everywhere_by_name(name, option, value):
    for entry_point in ENTRY_POINTS:
        with refused(option):
            entry_point(name, **{option: value})


def test_options_may_be_numpy_values():
    plain = cardenvs.match("zoomout", players=3, speeds=(1, 2, 3), forget=0.5, manual_calls=[1])
    given = {"speeds": np.arange(1, 4), "forget": np.float32(0.5), "manual_calls": np.int8(1)}
    assert cardenvs.match("zoomout", players=np.int64(3), **given).options == plain.options


@pytest.mark.parametrize("keyword", ["num_envs", "threads"])
@pytest.mark.parametrize("count", [0, -1, 10**12, 2.0])
def test_a_wrong_batch_size_or_thread_count_is_refused(keyword, count):
    with refused(keyword, "whole number"):
        cardenvs.batch("zoomout", **{keyword: count})


def test_a_word_is_not_taken_for_yes():
    for entry_point in (cardenvs.batch, SingleAgentEnv):
        with refused("skip_forced must be True or False"):
            entry_point("zoomout", skip_forced="false")
    with refused("deterministic must be True or False"):
        cardenvs.load_bot("greedy", "zoomout", deterministic="no")


def test_a_wrong_action_is_refused(match):
    for action in [-1, match.game.actions.size, 2**70, None, *NOT_WHOLE, np.eye(3)]:
        with refused("action must be a whole number"):
            match.step(action)


def test_an_illegal_action_is_refused_with_the_legal_ones(match):
    legal = match.legal_actions()
    for action in set(range(match.game.actions.size)) - set(legal):
        with refused(match.action_name(action), "not legal", match.action_name(legal[0])):
            match.step(action)


def test_a_finished_match_takes_no_more_moves(match):
    finished = play_out(match.clone())
    for move in (finished.forfeit, lambda: finished.step(0)):
        with refused("over"):
            move()


def test_a_wrong_seat_is_refused(match):
    for seat in [-1, 2, None, *NOT_WHOLE]:
        for use in (match.observe, match.full_state, match.resample):
            with refused("seat must be a whole number from 0 to 1"):
                use(seat)


def test_seats_and_seeds_may_be_numpy_integers(match):
    assert match.resample(np.int8(1), np.uint64(5)).save() == match.resample(1, 5).save()


def test_a_wrong_seed_is_refused(match):
    name = match.game.name
    uses = [
        match.redeal,
        lambda seed: match.resample(0, seed),
        lambda seed: cardenvs.match(name, seed=seed),
        lambda seed: cardenvs.load_bot("random", name, seed=seed),
        cardenvs.batch(name, 1).reset,
        cardenvs.env(name).reset,
        lambda seed: SingleAgentEnv(name).reset(seed=seed),
    ]
    for seed in [-1, 2**64, *NOT_WHOLE]:
        for use in uses:
            with refused("seed must be a whole number"):
                use(seed)


@pytest.mark.parametrize(
    "observation", [None, [0, 1], np.zeros((4, 3)), [[0], [0, 1]], {}], ids=str
)
def test_decode_and_bots_refuse_what_is_no_observation(match, observation):
    with refused("observation"):
        cardenvs.decode(match.game.name, observation)
    with refused("observation"):
        cardenvs.load_bot("greedy", match.game.name).act(observation, match.observe(match.seat)[1])


@pytest.mark.parametrize("bot", ["grandmaster", "", "x" * 5000, None, 3], ids=lambda b: f"{b!r:.9}")
def test_what_is_no_bot_is_refused(bot):
    with refused("bot"):
        cardenvs.load_bot(bot, "zoomout")


@pytest.mark.parametrize(
    "saved", ["", "{", "[]", "{}", b"\xff", "[" * 9999, None, 3, {}, Path("game.json")], ids=type
)
def test_what_is_no_saved_match_is_refused(saved):
    with refused("saved match"):
        cardenvs.restore(saved)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 5}, "version"),
        ({"format": "other"}, "format"),
        ({"env": "zoomout-v7"}, "no game"),
        ({"options": {"players": 9}}, "players"),
        ({"origin": {"seed": -1}}, "seed"),
        ({"origin": {"seat": 0, "seed": 0, "observation": [1]}}, "view"),
        ({"origin": {"seat": 5, "seed": 0, "observation": [1]}}, "seat"),
        ({"origin": {"seat": 0, "seed": 0, "observation": [1, -1]}}, "'observation' #2"),
        ({"origin": {"seed": 1e18}}, "seed"),  # as a tool that has only floats rounds it
        ({"actions": [True]}, "'actions' #1"),
        ({"actions": [999]}, "move 1"),
        ({"actions": [0] * 9}, "not legal"),
        ({"actions": [0] * 2_000_000}, "bytes"),
        ({"hands": []}, "hands"),
    ],
)
def test_a_saved_match_that_was_altered_is_refused(match, change, cause):
    with refused(cause):
        cardenvs.restore(json.dumps(json.loads(match.save()) | change))


def test_a_saved_match_cannot_name_a_file_to_read(tmp_path):
    path = tmp_path / "rules.toml"
    path.write_text('[[rule]]\ntrigger = "2"\neffect = "skip"')
    saved = json.loads(cardenvs.match("zoomout").save()) | {"options": {"rules": str(path)}}
    with refused("not a name or a path"):
        cardenvs.restore(json.dumps(saved))


def test_a_saved_match_survives_an_editor(match):
    edited = "\ufeff" + json.dumps(json.loads(match.save()), indent=2).replace("\n", "\r\n")
    assert (
        cardenvs.restore(edited).save() == cardenvs.restore(edited.encode()).save() == match.save()
    )
