"""Views that no game gives, and what must hold of a match that accepts one."""

import json
import random

import numpy as np

import cardenvs
from cardenvs.bots.search import SearchBot
from cardenvs.engine import match as match_kernels
from cardenvs.engine.cpu.compiler import compiled
from tests.games.inspection import check_cards_are_conserved
from tests.variety import sample_positions

_MOST_MOVES = 100_000  # the turn caps end these games long before


def _edit(row, field, other_row, rng):
    slot = field.start + field.width * rng.integers(field.slots)
    span = slice(field.start, field.stop) if rng.random() < 0.5 else slice(slot, slot + field.width)
    entries = row[span]
    match rng.integers(5):
        case 0:
            entries[:] = 0
        case 1:
            entries[:] = rng.integers(field.high + 1, size=len(entries))
        case 2:
            entries[:] = np.arange(len(entries)) == rng.integers(len(entries))
        case 3:
            entries[rng.integers(len(entries))] = rng.integers(field.high + 1)
        case 4:
            entries[:] = other_row[span]


def forged_views(game, count):
    """Yields a real match, a seat, and its observation and mask after a few edits, or many."""
    rng, matches = np.random.default_rng(0), sample_positions(game)
    fields = list(game.observation.fields.values())
    for number in range(count):
        match, other = (matches[place] for place in rng.integers(len(matches), size=2))
        seat = match.seat if rng.random() < 0.7 else int(rng.integers(match.options.players))
        row, mask = match.observe(seat)
        for place in rng.integers(len(fields), size=rng.choice([1, 2, 3, 6, 40])):
            _edit(row, fields[place], other.observe(0)[0], rng)
        if number % 2:
            # What the forged position itself shows: no comparison can tell this from a real view.
            forged = match.clone()
            forged.states = game.blank_states(match.options, 1)
            compiled(game, match_kernels._determinize)(forged.states, seat, row, np.uint64(0))
            row, mask = forged.observe(seat)
        yield match, seat, row, mask


def check_forged_saves(game, count):
    """Each is refused, or can be played to its end. Returns how many were played."""
    rng, high, played = random.Random(0), game.observation.high, 0
    for real, seat, row, _ in forged_views(game, count):
        origin = {"seat": seat, "observation": row.tolist(), "seed": 0}
        saved = json.loads(real.save()) | {"origin": origin, "actions": []}
        try:
            match = cardenvs.restore(json.dumps(saved))
        except cardenvs.CardEnvsError:
            continue
        played += 1
        names = list("abcdef"[: match.options.players])
        assert game.text_view.table(match, None, names)
        assert match.over or game.text_view.question(match, names).choices
        while not match.over and len(match.actions) < _MOST_MOVES:
            match.step(rng.choice(match.legal_actions()))
            if len(match.actions) < 10 or match.over:
                check_cards_are_conserved(match)
                observation = match.observe(match.seat)[0]
                assert ((observation >= 0) & (observation <= high)).all()
        assert match.over
        assert match.resample(seat, seed=0).winners == match.winners
    return played


def check_move(bot, row, mask):
    """The bot refuses, or picks an action of the mask. Returns whether it moved."""
    try:
        action = bot.act(row, mask)
    except cardenvs.CardEnvsError:
        return False
    assert mask[action]
    return True


def check_bots_on_forged_views(game, count):
    """Returns how many moves were made."""
    rng, moves = np.random.default_rng(1), 0
    names = ["random", "easy", "medium", "greedy", "expert"]
    bots = [cardenvs.load_bot(name, game.id, seed=0) for name in names]
    bots.append(cardenvs.load_bot("expert", game.id, seed=0, mistakes=0.5))
    for match, _, row, mask in forged_views(game, count):
        if rng.random() < 0.4:
            mask = rng.random(len(mask)) < rng.choice([0.01, 0.1, 1])
        search = SearchBot(game, match.options, budget=4, seed=0)
        moves += sum(check_move(bot, row, mask) for bot in [*bots, search])
    return moves
