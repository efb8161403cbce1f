"""The training and held-out strips, and rules that are in force from the first deal."""

import hashlib
import json
from collections import Counter

import gymnasium
import numpy as np
import pytest

import cardenvs
from cardenvs.games.zoomout import GAME
from cardenvs.games.zoomout.cards import TRAIT_NAMES, TRAITS
from cardenvs.games.zoomout.vocabulary import EFFECTS, INVENTIONS, Effect, invented_rule
from tests.games.zoomout.staging import ZoomOutTable, deal
from tests.refusals import refused
from tests.variety import play_out

HELD_OUT = {"rules": "held-out", "starting_rules": 4}


def named(effect, trigger):
    return f"{Effect(effect).name.lower()} on {TRAIT_NAMES[trigger]}"


def rules_of(source):
    if source == "invented":
        return {named(*invented_rule(number)) for number in range(INVENTIONS)}
    return {named(*strip.numbers) for strip in GAME.checked_options({"rules": source}).rules}


def shown(observation):
    flags = GAME.observation.decode(observation)["rules"]
    return {named(*rule) for rule in np.argwhere(flags).tolist()}


def test_the_two_sets_split_all_rules_and_no_other_set_has_a_held_out_one():
    held_out, training = rules_of("held-out"), rules_of("training")
    assert (len(held_out), len(held_out | training)) == (21, EFFECTS * TRAITS)
    assert not held_out & training
    assert all(rules_of(source) < training for source in ("invented", "beginner", "advanced"))
    assert rules_of("Held_Out") == held_out


def test_the_split_never_changes():
    digest = hashlib.sha256(repr(sorted(rules_of("held-out"))).encode()).hexdigest()
    assert digest[:12] == "d8be7cf810ae"


@pytest.mark.parametrize("source", ["invented", "beginner", "training", "held-out"])
def test_any_number_can_start_in_force_up_to_all(source):
    every = rules_of(source)
    for count in (1, 5, len(every)):
        in_force = deal(rules=source, starting_rules=count).rules
        assert len(in_force) == count
        assert in_force <= every
    with refused("starting_rules is at most", str(len(every))):
        deal(rules=source, starting_rules=len(every) + 1)


@pytest.mark.parametrize("count", [-1, 1.5, True, "many"])
def test_a_count_that_is_no_whole_number_is_refused(count):
    with refused("starting_rules"):
        deal(starting_rules=count)


@pytest.mark.parametrize("source", ["invented", "held-out"])
def test_each_game_draws_its_own_and_all_are_equally_likely(source):
    step = cardenvs.batch("zoomout", 2000, seed=0, rules=source, starting_rules=4).reset()
    counts = Counter(rule for row in step.observation for rule in shown(row))
    expected = 4 * 2000 / len(rules_of(source))
    assert counts.keys() == rules_of(source)
    assert all(abs(count - expected) < 4.5 * expected**0.5 for count in counts.values())


def test_later_rounds_add_rules_as_usual():
    table = deal(**HELD_OUT)
    first = table.rules
    play_out(table.match)
    assert first < table.rules <= rules_of("held-out")
    assert len(table.rules) >= 4 + 2


def test_they_change_neither_the_deal_nor_the_dealer():
    for seed in range(20):
        plain, ruled = deal(seed, players=3), deal(seed, players=3, starting_rules=9)
        for field in ("hands", "top", "dealer", "deck_stream"):
            assert np.array_equal(plain.state[field], ruled.state[field])


@pytest.mark.parametrize(
    ("rules", "expected"), [("invented", "ecdda072c0e9"), ("advanced", "520a48e86648")]
)
def test_without_them_a_seed_gives_the_games_of_release_2(rules, expected):
    match, digest = cardenvs.match("zoomout", seed=0, players=3, rules=rules), hashlib.sha256()
    while not match.over:
        legal = match.legal_actions()
        match.step(legal[len(match.actions) % len(legal)])
        digest.update(match.full_state(0).tobytes())
    assert digest.hexdigest()[:12] == expected


def from_aec():
    env = cardenvs.env("zoomout", **HELD_OUT)
    env.reset(seed=0)
    return env.last()[0]["observation"]


def from_parallel():
    observations, _ = cardenvs.parallel_env("zoomout", **HELD_OUT).reset(seed=0)
    return observations["player_0"]["observation"]


def from_gymnasium():
    return gymnasium.make("cardenvs/ZoomOut-v0", **HELD_OUT).reset(seed=0)[0]


def from_vector_env():
    return gymnasium.make_vec("cardenvs/ZoomOut-v0", 2, **HELD_OUT).reset(seed=0)[0][0]


def from_sb3():
    pytest.importorskip("stable_baselines3")
    env = cardenvs.sb3_vec_env("zoomout", 2, **HELD_OUT)
    env.seed(0)
    return env.reset()[0]


def from_open_spiel():
    pytest.importorskip("pyspiel")
    state = cardenvs.open_spiel_game("zoomout", seed=0, **HELD_OUT).new_initial_state()
    state.apply_action(state.legal_actions()[0])
    return np.array(state.observation_tensor(0))


@pytest.mark.parametrize(
    "first_observation",
    [from_aec, from_parallel, from_gymnasium, from_vector_env, from_sb3, from_open_spiel],
)
def test_every_env_starts_with_them(first_observation):
    in_force = shown(first_observation())
    assert len(in_force) >= 4  # an opponent may have earned another before the first decision
    assert in_force <= rules_of("held-out")


def test_a_history_tells_each_once_and_before_the_first_deal():
    table = deal(players=3, rules="training", starting_rules=100)  # more than an action's events
    in_force, dealer = table.rules, int(table.state["dealer"])
    play_out(table.match)
    for seat in range(3):
        history = table.match.history(seat)
        assert [entry.kind.name for entry in history[:101]] == ["ANNOUNCED"] * 100 + ["DEALT"]
        assert {named(*divmod(entry.value, TRAITS)) for entry in history[:100]} == in_force
        assert {entry.seat for entry in history[:101]} == {(dealer - seat) % 3}
        assert sum(entry.kind.name == "ANNOUNCED" for entry in history) == len(table.rules)


def test_a_resampled_game_keeps_them_and_turns_none_over_again():
    table = deal(rules="beginner", starting_rules=7)
    for seed in range(5):
        twin = ZoomOutTable(table.match.resample(table.match.seat, seed))
        assert twin.rules == table.rules
        play_out(twin.match)
        assert twin.rules == rules_of("beginner")


def test_a_save_holds_the_strips_and_restores_the_same_rules():
    match = play_out(deal(**HELD_OUT).match)
    options = json.loads(match.save())["options"]
    assert (len(options["rules"]), options["starting_rules"]) == (21, 4)
    restored = cardenvs.restore(match.save())
    assert np.array_equal(restored.full_state(0), match.full_state(0))
    assert restored.history(1) == match.history(1)


def test_a_position_by_hand_has_them():
    match = cardenvs.position("zoomout", hands=["red 5, blue 7"], top="red 9", seed=1, **HELD_OUT)
    in_force = shown(match.observe(0)[0])
    assert len(in_force) == 4
    assert shown(cardenvs.restore(match.save()).observe(0)[0]) == in_force


def test_the_text_tells_of_them():
    assert "starts with 4 rules in force" in cardenvs.rules("zoomout", **HELD_OUT)
    assert "in force" not in cardenvs.rules("zoomout").partition("earns a new rule")[2]
