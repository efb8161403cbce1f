"""Seeded games across all options and several styles of play, for tests that need many."""

import functools
import random

import cardenvs
from cardenvs.checks.sample import Sample
from cardenvs.checks.sample import play_out as play_out
from cardenvs.checks.sample import positions as positions
from cardenvs.games.animal_rummy import actions as rummy
from cardenvs.games.animal_rummy.cards import DECKS
from cardenvs.games.zoomout import actions as zoomout
from cardenvs.games.zoomout.cards import TRAIT_NAMES
from cardenvs.games.zoomout.options import Options
from cardenvs.games.zoomout.vocabulary import INVENTIONS, Effect
from tests.games.inspection import check_cards_are_conserved

PLAYER_COUNTS = range(2, 7)

EVERY_STRIP = [
    {"trigger": trigger, "effect": effect.name, "stunt": "wink" if effect == Effect.STUNT else ""}
    for effect in Effect
    for trigger in TRAIT_NAMES
]

# A style takes the match, its legal actions in order, and a random generator.


def at_random(match, legal, rng):
    return legal[int(rng.random() * len(legal))]


def shed_cards(match, legal, rng):
    """ZOOMout: play a card whenever possible."""
    return at_random(match, [action for action in legal if action < zoomout.DRAW] or legal, rng)


def keep_cards(match, legal, rng):
    """ZOOMout: hold back, never call, and catch the others."""
    for action in (zoomout.HOLD_BACK, zoomout.CATCH, zoomout.PASS):
        if action in legal:
            return action
    return at_random(match, legal, rng)


def go_out(match, legal, rng):
    """Animal Rummy: the greedy bot, with a slip now and then."""
    if rng.random() < 0.1:
        return at_random(match, legal, rng)
    return _greedy_rummy(rng).act(*match.observe(match.seat))


@functools.lru_cache(maxsize=1)
def _greedy_rummy(rng):
    return cardenvs.load_bot("greedy", "animal_rummy", seed=rng.getrandbits(32))


def never_lay(match, legal, rng):
    """Animal Rummy: only take and discard, so that nobody goes out."""
    lays = range(rummy.LAY_BY_ANIMAL, rummy.DRAW)
    return at_random(match, [action for action in legal if action not in lays], rng)


def _zoomout(rng, players, stall):
    def each_seat(*values):
        return [rng.choice(values) for _ in range(players)]

    strips = rng.sample(EVERY_STRIP, rng.choice([1, 3, 10, 40, len(EVERY_STRIP)]))
    options = {
        "rounds": rng.choices([1, 2, 3, 6], [8, 6, 5, 1])[0],
        "rules": rng.choice(["invented", "invented", "beginner", "advanced", strips, strips]),
        "wild_in_race": rng.random() < 0.3,
    }
    if rng.random() < 0.3:
        options["speeds"] = each_seat(0.01, 1, 5)
    if rng.random() < 0.3:
        options |= {"forget": each_seat(0, 0.1, 0.4, 1), "notice": each_seat(0, 0.2, 0.6, 1)}
    if rng.random() < 0.12:
        options["manual_calls"] = rng.sample(range(players), rng.randint(1, players))
    # From a stream of its own, so that the other options of each game stay as they are.
    research = random.Random(repr(rng.getstate()))
    if research.random() < 0.1:
        options["rules"] = research.choice(["training", "held-out"])
    if research.random() < 0.2:
        rules = Options(rules=options["rules"]).rules
        most = len(rules) if rules else INVENTIONS
        options["starting_rules"] = min(research.choice([1, 2, 4, 8, most]), most)
    if stall:
        # Whoever gets down to one card forgets to shout, and is caught.
        return options | {"rounds": rng.randint(1, 3), "forget": 1, "notice": 1}, keep_cards
    return options, rng.choice([at_random, shed_cards])


def _animal_rummy(rng, players, stall):
    options = {"deck": rng.choice(DECKS), "first_player": rng.choice([None, *range(players)])}
    return options, never_lay if stall else at_random if rng.random() < 0.3 else go_out


def _any_game(rng, players, stall):
    return {}, at_random


_SETUPS = {"zoomout": _zoomout, "animal_rummy": _animal_rummy}
_STALL_EVERY = 101  # such games are long; a prime, so that they meet every player count


def varied_game(game, number, **fixed):
    """Game `number` of an endless series, as dealt, and a function from legal actions to a move."""
    rng = random.Random(number)
    players = game.player_counts[number % len(game.player_counts)]
    setup = _SETUPS.get(game.name, _any_game)
    options, style = setup(rng, players, number % _STALL_EVERY == 0)
    if "rules" in fixed:
        options.pop("starting_rules", None)
    match = cardenvs.match(game.name, seed=number, players=players, **options | fixed)
    return match, lambda legal: style(match, legal, rng)


@functools.cache
def varied_sample(game):
    return Sample(game, functools.partial(varied_game, game), 120, check_cards_are_conserved)


def sample_positions(game, step=1):
    """Copies of about 1,500 positions from 120 varied games, or of every `step`th of them."""
    return varied_sample(game).positions(step)
