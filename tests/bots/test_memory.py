"""Each seat of each game has a memory of its own, wherever the bot plays."""

import gymnasium
import numpy as np
import pytest

import cardenvs
from cardenvs.bots.calling import BotInputs, answers
from cardenvs.bots.process.runner import Launcher
from cardenvs.bots.seating import seated
from cardenvs.engine.batch import Batch
from cardenvs.engine.match import Match
from cardenvs.table.seating import seat_bots

GAME = "animal_rummy"


class Diarist:
    """Remembers every observation that it was asked about, and keeps each memory that it gets."""

    def __init__(self):
        self.greedy, self.asked = cardenvs.load_bot("greedy", GAME, seed=0), []

    def initial_memory(self):
        return ()

    def act(self, observation, action_mask, memory):
        self.asked.append(memory := (*memory, observation.tobytes()))
        return self.greedy.act(observation, action_mask), memory


class BatchedDiarist(Diarist):
    batched = True

    def act(self, observations, masks, memories):
        act = super().act
        return tuple(zip(*map(act, observations, masks, memories), strict=True))


def choices_of(match, seat):
    """The seat's observations wherever it had more than one move."""
    replayed, seen = Match(match.game, match.options, match.origin), []
    for action in match.actions:
        if replayed.seat == seat and len(replayed.legal_actions()) > 1:
            seen.append(replayed.observe(seat)[0].tobytes())
        replayed.step(action)
    return tuple(seen)


@pytest.mark.parametrize("kind", [Diarist, BatchedDiarist])
@pytest.mark.parametrize("skip_forced", [True, False])
def test_in_a_batch_a_memory_holds_one_seats_choices_in_one_game(kind, skip_forced):
    match, bot = cardenvs.match(GAME, players=3), kind()
    batch = Batch(match.game, match.options, 4, 0, 1, skip_forced, controllers=[seated(bot)])
    for _ in range(2):
        bot.asked.clear()
        batch.reset()
        whole = [choices_of(batch.match(row), seat) for row in range(4) for seat in range(3)]
        beginnings = [each[: n + 1] for each in whole for n in range(len(each))]
        assert sorted(bot.asked) == sorted(beginnings)


def test_dealing_the_same_game_again_blanks_an_opponents_memory():
    env = gymnasium.make(
        "cardenvs/AnimalRummy-v0", opponents=(bot := Diarist()), seat=1, first_player=0
    )
    for _ in range(2):
        bot.asked.clear()
        env.reset(seed=0)
        assert len(bot.asked[0]) == 1


def test_in_the_terminal_one_object_serves_several_seats():
    match = cardenvs.match(GAME, players=3, seed=0)
    players = seat_bots(match.game, match.options, [Diarist()], range(3), 0, Launcher())
    while not match.over:
        players[match.seat].move(match)
    assert [players[seat].memory for seat in range(3)] == [choices_of(match, s) for s in range(3)]


def test_a_weakened_bot_keeps_its_memory_in_the_arena():
    weakened = cardenvs.load_bot(bot := Diarist(), GAME, mistakes=0.1, seed=0)
    cardenvs.compare(GAME, [weakened, "greedy"], games=4, seed=0)
    assert sum(len(memory) == 1 for memory in bot.asked) == 4
    assert max(map(len, bot.asked)) > 3


class Counter:
    batched = True

    def initial_memory(self):
        return np.zeros(2)

    def act(self, observations, masks, memories):
        return masks.argmax(axis=1), memories + 1


def test_a_batched_bot_gets_arrays_stacked_and_no_forced_move():
    masks = np.array([[1, 1], [0, 1], [1, 1]], np.int8)
    actions, memories = answers(Counter(), BotInputs(masks, masks, [..., "kept", np.ones(2)]))
    assert actions.tolist() == [0, 1, 0]
    assert [np.asarray(each).tolist() for each in memories] == [[1, 1], "kept", [2, 2]]


@pytest.mark.parametrize(
    ("result", "message"),
    [(lambda masks: 3, r"returns \(action, memory\)"), (lambda m: (m.argmax(1), 0), "for each")],
)
def test_a_forgotten_memory_is_named(result, message):
    bot = Counter()
    bot.act = lambda observations, masks, memories: result(masks)
    with pytest.raises(cardenvs.CardEnvsError, match=message):
        cardenvs.compare(GAME, [bot, "random"], games=2, seed=0)
