"""What the champions do that the expert does not. It fills tables of policies/README.md."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from page import LEADERBOARD, publish, shown, table

import cardenvs
from cardenvs.games.animal_rummy import actions as rummy
from cardenvs.games.zoomout import actions as zoomout
from cardenvs.games.zoomout.cards import CARD_NAMES, RANK_NAMES, WILD, ZOOM
from cardenvs.games.zoomout.vocabulary import INVENTIONS, invented_rule

SEED, WATCHED_GAMES, RATED_GAMES = 2026, 3000, 20_000
TABLES = (2, 4)


class Positions(NamedTuple):
    seen: dict[str, np.ndarray]
    mask: np.ndarray

    def allow(self, actions):
        return self.mask[:, list(actions)].any(axis=1)

    @property
    def lead(self):
        """Cards fewer than the nearest rival holds."""
        sizes = np.where(self.seen["seated"], self.seen["hand_sizes"], 99)
        return sizes[:, 1:].min(axis=1) - sizes[:, 0]


class Habit(NamedTuple):
    """Where one of `actions` is legal, and `when` holds, how often it is played."""

    words: str
    actions: list[int]
    when: Callable[[Positions], np.ndarray] = lambda at: np.full(len(at.mask), True)
    only: Callable[[Positions], np.ndarray] = lambda at: np.True_  # [position, one of `actions`]

    def share(self, at, moves):
        fitting = at.mask[:, self.actions].astype(bool) & self.only(at)
        where = fitting.any(axis=1) & self.when(at)
        return (fitting & np.equal.outer(moves, self.actions)).any(axis=1)[where].mean()


RULES = range(zoomout.ANNOUNCE, zoomout.ANNOUNCE + INVENTIONS)
RANKS = [zoomout.DECLARE + rank for rank in range(len(RANK_NAMES))]
OF_RANK = np.array([[name.split()[-1] == rank for rank in RANK_NAMES] for name in CARD_NAMES], int)
ORDINARY = range(zoomout.PLAY, zoomout.PLAY + WILD)
DISCARDS = range(rummy.DISCARD, rummy.LAY_BY_ANIMAL)
LAYS = range(rummy.LAY_BY_ANIMAL, rummy.DRAW)
LETTERS = len(RANK_NAMES) - RANK_NAMES.index("Z")


def announcing(pattern):
    return [rule for rule in RULES if invented_rule(rule - RULES.start)[0] == pattern]


def held(at, pile):
    return at.seen[pile] @ OF_RANK


def scarcest(at):
    unseen = OF_RANK.sum(axis=0) - held(at, "hand") - held(at, "discards")
    unseen = np.where(at.mask[:, RANKS], unseen, 99)
    return unseen == unseen.min(axis=1, keepdims=True)


def in_letters(at):
    return at.seen["race_step"][:, :LETTERS].any(axis=1)


def cannot_go_out(at):
    """The expert lays a set only to go out."""
    return at.allow(DISCARDS) & ~at.seen["sets"][:, 0].any(axis=1) & ~at.seen["expert_lays"]


HABITS = {
    "zoomout": [
        Habit("Declares a rank that it lacks", RANKS, only=lambda at: held(at, "hand") == 0),
        Habit("Declares a rank with the fewest cards unseen", RANKS, only=scarcest),
        *(
            Habit(f"Announces a {name}", announcing(pattern))
            for pattern, name in enumerate(["skip", "reverse", "swap", "stunt"])
        ),
        Habit("Sits out a race at a letter", [zoomout.HOLD_BACK], in_letters),
        Habit("Sits out a race at a number", [zoomout.HOLD_BACK], lambda at: ~in_letters(at)),
        Habit("Sits out with the smallest hand", [zoomout.HOLD_BACK], lambda at: at.lead > 0),
        Habit("Sits out with a larger hand", [zoomout.HOLD_BACK], lambda at: at.lead < 0),
        Habit("Plays a ZOOM, though it can match", [ZOOM], lambda at: at.allow(ORDINARY)),
        Habit("Plays a Wild, though it can match", [WILD], lambda at: at.allow(ORDINARY)),
        Habit("Draws, and keeps a Wild or ZOOM", [zoomout.DRAW], lambda at: at.allow([WILD, ZOOM])),
    ],
    "animal_rummy": [
        Habit("Lays a set before it can go out", list(LAYS), cannot_go_out),
        Habit("Takes the top discard", [rummy.TAKE]),
    ],
}
# The kinds of decision, each known by the actions that are legal in it.
DECISIONS = {
    "zoomout": {
        "Announcing": RULES,
        "Racing": [zoomout.HOLD_BACK],
        "Declaring": range(zoomout.DECLARE, zoomout.ANNOUNCE),
        "Drawing": [zoomout.DRAW],
    },
    "animal_rummy": {"Choosing a pile": [rummy.TAKE], "Laying and discarding": DISCARDS},
}


class Watched:
    """A bot that keeps every position in which it had a choice."""

    batched = True

    def __init__(self, bot):
        self.bot, self.rows, self.masks = bot, [], []

    def act(self, observation, action_mask):
        self.rows.append(observation)
        self.masks.append(action_mask)
        return self.bot.act(observation, action_mask)


class Deferring:
    """The champion, but for one kind of decision, which it leaves to the expert."""

    batched = True

    def __init__(self, game, actions):
        self.actions = list(actions)
        self.bots = [cardenvs.load_bot(name, game, seed=SEED) for name in ("expert", "champion")]

    def act(self, observation, action_mask):
        moves = [bot.act(observation, action_mask) for bot in self.bots]
        return np.where(action_mask[:, self.actions].any(axis=1), *moves)


def frequencies(game, players):
    """For each habit, its two cells: the champion's share of such positions, and the expert's."""
    champion = Watched(cardenvs.load_bot("champion", game))
    cardenvs.compare(game, [champion, "expert"], players=players, games=WATCHED_GAMES, seed=SEED)
    rows, masks = np.concatenate(champion.rows), np.concatenate(champion.masks)
    ours = np.concatenate(
        [champion.bot.act(*part) for part in zip(champion.rows, champion.masks, strict=True)]
    )
    experts = cardenvs.load_bot("expert", game, seed=SEED).act(rows, masks)
    at = Positions(cardenvs.decode(game, rows) | {"expert_lays": np.isin(experts, LAYS)}, masks)
    for habit in HABITS[game]:
        yield [f"{habit.share(at, moves):.1%}" for moves in (ours, experts)]


def share(game, bot):
    return shown(cardenvs.compare(game, [bot, "expert"], games=RATED_GAMES, seed=SEED).results[0])


def main():
    header = ["Habit", *(f"{bot}, {n} players" for n in TABLES for bot in ("Champion", "Expert"))]
    for game, habits in HABITS.items():
        columns = [frequencies(game, players) for players in TABLES]
        rows = [
            [habit.words, *two, *four] for habit, two, four in zip(habits, *columns, strict=True)
        ]
        publish(LEADERBOARD, f"{game} habits", table(header, rows))
        rows = [["Nothing", share(game, "champion")]]
        rows += [[kind, share(game, Deferring(game, of))] for kind, of in DECISIONS[game].items()]
        publish(LEADERBOARD, f"{game} worth", table(["Left to the expert", "Share"], rows))


if __name__ == "__main__":
    main()
