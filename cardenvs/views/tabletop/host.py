"""Runs one game for people and bots. It has no clock and no socket: its caller brings both."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from cardenvs.core.game import Event, Game, Options
from cardenvs.engine.match import Match
from cardenvs.engine.saves import Deal
from cardenvs.views.tabletop.prompt import Gesture, Prompt
from cardenvs.views.tabletop.scene import Transition, Viewpoint

THINKING_SECONDS = 0.8


@dataclass(frozen=True)
class Player:
    name: str
    bot: str | None = None  # None for a person


@dataclass(frozen=True)
class TableConfig:
    """Everything that was chosen for a table."""

    game: Game
    options: Options
    players: Sequence[Player]
    settings: Mapping[str, str]
    pace: float = 1.0  # stretches the time that cards take to move and bots to think


@dataclass(frozen=True)
class Timer:
    """Something that happens so many seconds after the cards have stopped moving."""

    seconds: float
    run: Callable[[], None]


@dataclass(frozen=True)
class BotTurn:
    """The same, with the action that the bot of `position.seat` chooses."""

    seconds: float
    run: Callable[[int], None]
    position: Match


class Host(ABC):
    """As it stands, it suits a game in which seats simply take turns."""

    def __init__(self, config: TableConfig, seed: int) -> None:
        self.config = config
        self.match = Match(config.game, config.options, Deal(seed=seed))
        self.people = {seat for seat, player in enumerate(config.players) if player.bot is None}
        self.hinted: set[int] = set()  # the seats that have had a hint in this game
        # For each seat that a bot has held, how many actions were played whenever it changed hands.
        self.handed_over: dict[int, list[int]] = {}
        self.words: dict[int, str] = {}
        self.turn = 0  # counts the decisions that everybody sees, so a stale move can be known
        self._rng = random.Random(seed)
        self._news: list[Transition] = []
        self._tell(self.match.clone(), self.match.events)

    @property
    def shown(self) -> Match:
        """The position that the players are looking at."""
        return self.match

    @abstractmethod
    def prompt(self, viewpoint: Viewpoint) -> Prompt:
        """What the viewer may do now, or what they are waiting for."""

    @abstractmethod
    def perform(self, seat: int, gesture: Gesture) -> None:
        """Carry out a person's gesture, or raise a `Refusal` and change nothing."""

    def cues(self) -> list[Timer | BotTurn]:
        """What happens if no person acts. The first that brings news or a turn voids the rest."""
        shown = self.shown
        if shown.over or shown.seat in self.people:
            return []
        return [BotTurn(THINKING_SECONDS * self.config.pace, self._bot_moves, shown.clone())]

    def position(self, seat: int) -> Match | None:
        """The game with this seat to act, if it has a move."""
        shown = self.shown
        return shown.clone() if shown.seat == seat and not shown.over else None

    def hand_over(self, seat: int, bot: str) -> None:
        """From now on this person's seat gets the cues of a bot."""
        self.people.discard(seat)
        self.handed_over.setdefault(seat, []).append(len(self.match.actions))

    def take_back(self, seat: int) -> None:
        self.people.add(seat)
        self.handed_over[seat].append(len(self.match.actions))

    def resume(self, actions: Sequence[int]) -> None:
        """For a new host: go on with a game of the same deal that had got this far."""
        for action in actions[len(self.match.actions) :]:
            self.match.step(action)
        self._news.clear()

    def take_news(self) -> list[Transition]:
        """What has happened since the last call."""
        news, self._news = self._news, []
        return news

    def _bot_moves(self, action: int) -> None:
        self._play(action)

    def _play(self, *actions: int) -> None:
        before = self.match.clone()
        self._tell(before, play_all(self.match, *actions))
        self.turn += 1

    def _tell(self, before: Match, events: list[Event]) -> None:
        if events:
            self._news.append(Transition(before, events, self.match.clone()))


def play_all(match: Match, *actions: int) -> list[Event]:
    """Play the actions, and return the events of them all."""
    events = []
    for action in actions:
        match.step(action)
        events += match.events
    return events


def as_one(news: Sequence[Transition]) -> Transition:
    events = [event for transition in news for event in transition.events]
    return Transition(news[0].before, events, news[-1].after)
