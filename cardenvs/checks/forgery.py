"""Views that no game gives. Compiled code checks no index, so its kernels must withstand them."""

import json
import random
from collections.abc import Iterator
from typing import Any

import numpy as np

from cardenvs.bots.epsilon_random import EpsilonRandomBot
from cardenvs.bots.scripted import ScriptedBot
from cardenvs.bots.search.search_bot import SearchBot
from cardenvs.checks.observations import check_bounds, check_text
from cardenvs.checks.sample import Sample, expect, positions, restored
from cardenvs.core.errors import CardEnvsError
from cardenvs.core.layout import Field, Row
from cardenvs.engine import match as match_kernels
from cardenvs.engine.cpu.compiler import compiled
from cardenvs.engine.match import Match
from cardenvs.engine.scripts import Script


def _edit(row: Row, field: Field, other_row: Row, rng: np.random.Generator) -> None:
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


def forged_views(sample: Sample, count: int) -> Iterator[tuple[Match, int, Row, Row]]:
    """A real match, a seat, and its observation and mask after a few edits, or many."""
    game, rng, matches = sample.game, np.random.default_rng(0), sample.positions()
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


def a_forged_view_is_refused_or_can_be_played_to_the_end(sample: Sample, count: int = 500) -> int:
    """Returns how many were played."""
    rng, played = random.Random(0), 0
    for real, seat, row, _ in forged_views(sample, count):
        origin = {"seat": seat, "observation": row.tolist(), "seed": 0}
        saved = json.loads(real.save()) | {"origin": origin, "actions": []}
        try:
            match = restored(sample.game, json.dumps(saved))
        except CardEnvsError:
            continue
        played += 1
        check_text(match)
        for _ in positions(match, rng.choice):
            if len(match.actions) < 10 or match.over:
                sample.check_invariant(match)
                check_bounds(sample.game.observation, match.observe(match.seat)[0], match)
        winners = match.resample(seat, seed=0).winners
        expect(winners == match.winners, "its resample has other winners", match)
    return played


def a_bot_refuses_a_forged_view_or_keeps_to_its_mask(sample: Sample, count: int = 300) -> int:
    """Returns how many moves were made."""
    game, rng, moves = sample.game, np.random.default_rng(1), 0
    bots: list[Any] = [ScriptedBot(game, script, 0) for script in Script]
    bots.append(EpsilonRandomBot(ScriptedBot(game, Script.EXPERT, 0), game, 0.5, 0))
    for match, _, row, mask in forged_views(sample, count):
        if rng.random() < 0.4:
            mask = rng.random(len(mask)) < rng.choice([0.01, 0.1, 1])
        search = SearchBot(game, match.options, budget=4, seed=0)
        moves += sum(check_move(bot, row, mask) for bot in [*bots, search])
    return moves


def check_move(bot: Any, row: Row, mask: Row) -> bool:
    """The bot refuses, or picks an action of the mask. Returns whether it moved."""
    try:
        action = bot.act(row, mask)
    except CardEnvsError:
        return False
    expect(action in np.flatnonzero(mask), f"{bot.name} chooses {action}, which is masked")
    return True
