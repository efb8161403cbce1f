"""100 million steps of each game, with every position checked."""

import numpy as np
import psutil

import cardenvs
from cardenvs.engine.cpu.compiler import compiled
from tests.games.inspection import inspector
from tests.variety import varied_game

SETUPS, ROWS, STEPS = 100, 500, 2000
LONGEST_TURN = 250  # moves; a whole race with six manual seats takes under 200
WARM_UP, MOST_GROWTH = 20, 8_000_000  # setups, and bytes after them

# From a batch, its last step and a bot, to actions. The first legal action in Animal Rummy and the
# last in ZOOMout keep cards in hand, and so lead to reshuffles and the turn caps.
STYLES = [
    lambda games, step, bot: games.random_actions(),
    lambda games, step, bot: bot.act(step.observation, step.action_mask),
    lambda games, step, bot: step.action_mask.argmax(axis=1),
    lambda games, step, bot: games.random_actions(),
    lambda games, step, bot: bot.act(step.observation, step.action_mask),
    lambda games, step, bot: games.game.pass_action - step.action_mask[:, ::-1].argmax(axis=1),
    lambda games, step, bot: games.random_actions(),
]
BOTS = ["expert", "greedy", "easy"]


def all_playable(game, states):
    playable = True
    for row in range(len(states)):
        playable &= game.kernels.is_playable(states[row])
    return playable


def check_cards(game, states):
    """Each card with no twin is in one place, and the others add up."""
    rules = inspector(game)
    places = np.vstack([states[name].T for name in rules.PLACES])
    assert (np.bitwise_count(places).sum(axis=0, dtype=np.uint8) == len(rules.DECK)).all()
    singles = (1 << len(rules.DECK)) - 1 - sum(rules.EQUAL_CARDS)
    assert (np.bitwise_or.reduce(places) & singles == singles).all()
    for equal in rules.EQUAL_CARDS:
        copies = np.bitwise_count(places & equal).sum(axis=0, dtype=np.uint8)
        assert (copies == equal.bit_count()).all()


def check_step(step, options, high):
    assert (step.observation.view(np.uint8).max(axis=0) <= high).all()
    assert (step.action_mask.view(np.uint8).max(axis=1) == 1).all()
    assert 0 <= step.seat.min() <= step.seat.max() < options.players
    assert np.abs(step.rewards.sum(axis=1)).max() < 1e-4
    assert options.shaping or not step.rewards[~step.done].any()


def soak(game, number, steps):
    """Returns how many games ended."""
    options = varied_game(game, number, shaping=0.05 * (number % 4 == 1))[0].options
    keywords = {"skip_forced": number % 8 >= 6, "threads": 1 + (number % 11 == 0)}
    games = cardenvs.batch(game.id, ROWS, seed=number, **keywords, **options.model_dump())
    bot = cardenvs.load_bot(BOTS[number % len(BOTS)], game.id, seed=number)
    style, states, high = STYLES[number % len(STYLES)], games._buffers.states, game.observation.high
    step, moves_this_turn, ended = games.reset(), 0, 0
    for _ in range(steps):
        turns = states["turns"].copy()
        step = games.step(style(games, step, bot))
        check_step(step, options, high)
        check_cards(game, states)
        # Turns keep passing, and a playable state is within the turn cap: so every game ends.
        moves_this_turn = np.where(step.done | (states["turns"] != turns), 0, moves_this_turn + 1)
        assert moves_this_turn.max() < LONGEST_TURN
        assert compiled(game, all_playable)(states)
        ended += int(step.done.sum())
    return ended


def test_a_hundred_million_steps_break_no_invariant_and_use_no_more_memory(game, scaled):
    ended, memory = 0, []
    for number in range(SETUPS):
        ended += soak(game, number, scaled(STEPS))
        memory.append(psutil.Process().memory_info().rss)
    growth = max(memory[WARM_UP:]) - memory[WARM_UP]
    print(f"{game.id}: {ended:,} games ended, and memory grew by {growth:,} bytes")
    assert ended > scaled(100_000)
    assert growth < MOST_GROWTH
