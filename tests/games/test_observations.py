"""What a game's inspector can tell of its observations: complete, true, and free of secrets."""

import random
from collections import Counter

import numpy as np

import cardenvs
from cardenvs.engine import match as match_kernels
from cardenvs.engine.cpu.compiler import compiled
from cardenvs.envs import common
from tests.games.inspection import (
    as_numbers,
    check_cards_are_conserved,
    check_claims,
    inspector,
    seats_from,
    seen,
    with_cards_exchanged,
    with_secrets_changed,
)
from tests.variety import sample_positions, varied_sample


def padded(value, like):
    return value + [0] * (len(like) - len(value)) if isinstance(like, list) else value


def test_the_environments_spaces_have_the_bounds_of_the_layouts(game):
    observations, states = common.observation_box(game, np.int8), common.state_box(game)
    assert observations.high.tolist() == game.observation.high.tolist()
    assert states.high.tolist() == [*game.observation.high, *game.hidden.high]
    assert not observations.low.any() and not states.low.any()
    match = cardenvs.match(game.id, seed=0)
    assert observations.contains(match.observe(0)[0]) and states.contains(match.full_state(0))


def test_every_entry_is_written_whatever_the_buffer_held(game):
    for match, seat in varied_sample(game).views(3):
        row = np.full(game.observation.size + game.hidden.size + 1, 99, np.int8)
        mask = np.full(game.actions.size + 1, 99, np.int8)
        compiled(game, match_kernels._observe)(match.states, seat, row, mask[:-1])
        assert row[game.observation.size] == 99
        compiled(game, match_kernels._observe_everything)(match.states, seat, row)
        assert row.tolist() == [*match.full_state(seat), 99]
        if seat == match.seat:
            assert mask.tolist() == [*match.observe(seat)[1], 99]


def test_each_documented_field_holds_what_the_state_says(game):
    for match, seat in varied_sample(game).views(2):
        view = as_numbers(game.observation, match.observe(seat)[0])
        expected = inspector(game).expected_fields(match, seats_from(match, seat))
        assert view == {name: padded(value, view[name]) for name, value in expected.items()}


def test_the_full_state_adds_the_other_hands_and_the_draw_pile(game):
    for match, seat in varied_sample(game).views(5):
        observation, hidden = np.split(match.full_state(seat), [game.observation.size])
        hidden, state = as_numbers(game.hidden, hidden), match.states[0]
        hands = state["hands"][seats_from(match, seat)[1:]].tolist()
        assert np.array_equal(observation, match.observe(seat)[0])
        assert hidden["other_hands"] == padded(hands, hidden["other_hands"])
        assert hidden["draw_pile"] == state["draw_pile"]


def test_decode_takes_one_row_or_a_batch_and_its_fields_tile_the_observation(game):
    rows = np.array([match.observe(0)[0] for match in sample_positions(game, 100)])
    fields = cardenvs.decode(game.name, rows)
    assert np.array_equal(
        np.hstack([part.reshape(len(rows), -1) for part in fields.values()]), rows
    )
    for name, part in cardenvs.decode(game.name, rows[3]).items():
        assert np.array_equal(part, fields[name][3])


def test_what_an_observation_claims_of_hidden_cards_is_true(game):
    made = Counter()
    for match, seat in varied_sample(game).views():
        view = check_claims(match, seat)
        made.update(claim for claim in inspector(game).CLAIMS if np.any(view[claim]))
    assert all(made[claim] > 100 for claim in inspector(game).CLAIMS)


def test_changing_what_a_seat_cannot_know_never_changes_its_observation_or_mask(game):
    rng, cases, changed = random.Random(0), 0, 0
    for match, seat in varied_sample(game).views():
        twin = with_secrets_changed(match, seat, rng)
        assert seen(twin, seat) == seen(match, seat)
        cases += 1
        changed += not np.array_equal(twin.full_state(seat), match.full_state(seat))
    check_cards_are_conserved(twin)
    assert changed > 0.9 * cases


def test_nor_does_it_change_what_the_environment_tells_that_agent(game):
    def told(env, match, agent):
        env.reset(options={"match": match})
        arrays = [array.tolist() for array in env.observe(agent).values()]
        return arrays, env.infos[agent], env.rewards[agent], env.terminations[agent]

    rng = random.Random(0)
    for match in sample_positions(game, 15):
        env = cardenvs.env(game.name, **dict(match.options))
        for seat, agent in enumerate(env.possible_agents):
            assert told(env, with_secrets_changed(match, seat, rng), agent) == told(
                env, match, agent
            )


def test_a_seats_memory_holds_only_what_it_has_witnessed(game):
    """Two games with different hidden cards look alike for as long as the same things are seen."""
    witnessed, rng, compared = inspector(game).witnessed, random.Random(0), 0
    for match in sample_positions(game):
        seat = rng.randrange(match.options.players)
        twin = with_cards_exchanged(match, seat, rng, exchanges=1)
        for _ in range(30):
            shared = sorted({*match.legal_actions()} & {*twin.legal_actions()})
            if match.over or match.seat != twin.seat or not shared:
                break
            action = rng.choice(shared)
            match.step(action)
            twin.step(action)
            sights = [
                (witnessed(each.events, seat), each.states["hands"][0, seat])
                for each in (match, twin)
            ]
            if sights[0] != sights[1] or sights[0][0] is None:
                break
            assert seen(twin, seat) == seen(match, seat)
            compared += 1
    assert compared > 3000
