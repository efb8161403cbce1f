"""Looks inside the state of any game, through the `inspector` module in that game's tests."""

from importlib import import_module

import numpy as np

from cardenvs.checks.sample import seen as seen
from tests.games.table import refresh


def inspector(game):
    return import_module(f"tests.games.{game.name}.inspector")


def seats_from(match, seat):
    players = match.options.players
    return [(seat + place) % players for place in range(players)]


def as_numbers(layout, row):
    """Each field as a count or as a set in bits; one with several slots as a list of those."""
    numbers = {}
    for name, entries in layout.decode(row).items():
        field = layout.fields[name]
        slots = entries.reshape(field.slots, field.width) @ (1 << np.arange(field.width))
        numbers[name] = slots.tolist() if field.slots > 1 else int(slots[0])
    return numbers


def check_cards_are_conserved(match):
    assert inspector(match.game).all_cards(match.states[0]) == inspector(match.game).DECK


def check_claims(match, seat):
    """Returns the fields of the seat's observation, once what they claim has proved true."""
    state = match.states[0]
    view = as_numbers(match.game.observation, match.observe(seat)[0])
    hands = state["hands"][seats_from(match, seat)].tolist()
    inspector(match.game).check_claims(view, hands, int(state["draw_pile"]))
    return view


def with_cards_exchanged(match, seat, rng, exchanges):
    """A copy in which cards have changed places among the other hands and the draw pile."""
    twin = match.clone()
    state = twin.states[0]
    rivals = seats_from(match, seat)[1:]
    places = [*state["hands"][rivals].tolist(), int(state["draw_pile"])]
    filled = [place for place, cards in enumerate(places) if cards]
    for _ in range(exchanges if len(filled) > 1 else 0):
        a, b = rng.sample(filled, 2)
        places[a], places[b] = inspector(match.game).exchange(places[a], places[b], rng)
    state["hands"][rivals], state["draw_pile"] = places[:-1], places[-1]
    refresh(twin)
    return twin


def with_secrets_changed(match, seat, rng):
    """A copy that differs in everything that the seat cannot know."""
    twin = with_cards_exchanged(match, seat, rng, exchanges=6)
    for field in twin.states.dtype.names:
        if field == "key" or field.endswith("_stream"):
            twin.states[field] = rng.getrandbits(64)
    inspector(match.game).change_other_secrets(twin, seat, rng)
    return twin
