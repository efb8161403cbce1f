"""The format in which a table outlasts its server. It has every card, and the keys to the seats.

A game is its seed and its actions, as in a replay, so it depends on no host's inner state.
"""

import secrets
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any, Literal, Self

import pydantic

from cardenvs.core.chance import MAX_SEED
from cardenvs.core.errors import CardEnvsError, explained, require_version
from cardenvs.table.web.attendance import Viewer
from cardenvs.table.web.catalog import checked_settings, offered_game
from cardenvs.views.tabletop.host import Host, Player, TableConfig
from cardenvs.views.tabletop.protocol import tabletop_of

FORMAT_VERSION = 1


class _Part(pydantic.BaseModel, frozen=True, extra="forbid"):
    pass


class Ending(_Part, frozen=True):
    turn: int = 0
    text: str = ""  # why the game was cut short, if it was
    forfeited: bool = False  # by the seat that was to act next


class KeptGame(_Part, frozen=True):
    id: str = pydantic.Field(default_factory=partial(secrets.token_hex, 4), pattern="^[0-9a-f]{8}$")
    dealt: datetime = pydantic.Field(default_factory=partial(datetime.now, UTC))
    seed: int = pydantic.Field(ge=0, le=MAX_SEED)
    hashes: dict[int, str]  # of the bots that have one, by seat
    actions: list[int] = []
    asked: list[int] = []  # the places in `actions` of those that a bot was asked for
    words: dict[int, str] = {}
    hinted: list[int] = []
    handed_over: dict[int, list[int]] = {}  # as a `Host` keeps it
    ending: Ending | None = None

    @property
    def stand_ins(self) -> set[int]:
        """The people's seats that a bot holds."""
        return {seat for seat, changes in self.handed_over.items() if len(changes) % 2}

    def as_played(self, host: Host, asked: Sequence[int]) -> Self:
        progress = {
            "actions": host.match.actions.copy(),
            "asked": list(asked),
            "words": host.words.copy(),
            "hinted": sorted(host.hinted),
            "handed_over": {seat: each.copy() for seat, each in host.handed_over.items()},
        }
        return self.model_copy(update=progress)

    def host(self, config: TableConfig, stand_in: str) -> Host:
        """It has got as far as this game had, and has no news."""
        host = tabletop_of(config.game).host(config, self.seed)
        host.resume(self.actions)
        host.take_news()
        for seat in self.stand_ins:
            host.hand_over(seat, stand_in)
        host.words, host.hinted = self.words.copy(), set(self.hinted)
        host.handed_over = {seat: each.copy() for seat, each in self.handed_over.items()}
        return host


class KeptConfig(_Part, frozen=True):
    env: str
    options: dict[str, Any]
    players: list[Player]
    settings: dict[str, str]
    pace: float = pydantic.Field(ge=0, allow_inf_nan=False)

    @classmethod
    def of(cls, config: TableConfig) -> Self:
        return cls(
            env=config.game.id,
            options=config.options.model_dump(mode="json"),
            players=list(config.players),
            settings=dict(config.settings),
            pace=config.pace,
        )

    def opened(self) -> TableConfig:
        game = offered_game(self.env)
        options = game.checked_options(self.options, stored=True)
        settings = checked_settings(game, self.settings)
        return TableConfig(game, options, self.players, settings, self.pace)


class KeptSeat(_Part, frozen=True):
    viewer: Viewer
    log: list[str]
    result: KeptGame | None  # while the viewer has not asked for another game
    last_game: KeptGame | None  # of those that can be saved


class KeptRoom(_Part, frozen=True):
    config: KeptConfig
    game: KeptGame
    has_begun: bool
    turn: int
    seats: list[KeptSeat]

    @pydantic.model_validator(mode="after")
    def _fit_the_players(self) -> Self:
        players = self.config.players
        people: list[Viewer] = [seat for seat, player in enumerate(players) if player.bot is None]
        if len(players) != self.config.options.get("players"):
            raise ValueError("its players do not fit its options")
        if [seat.viewer for seat in self.seats] != (people or [None]):
            raise ValueError("its seats do not fit its players")
        games = [self.game, *(game for s in self.seats for game in (s.result, s.last_game) if game)]
        if any(not {*game.hinted, *game.handed_over} <= set(people) for game in games):
            raise ValueError("a seat without a person has had help")
        return self


class _Header(pydantic.BaseModel, frozen=True):
    format: Literal["cardenvs-table"]
    version: int


class KeptTable(_Header, frozen=True, extra="forbid"):
    tokens: list[str]  # for each of the room's seats
    room: KeptRoom

    @classmethod
    def of(cls, tokens: Mapping[Viewer, str], room: KeptRoom) -> Self:
        listed = [tokens[seat.viewer] for seat in room.seats]
        return cls(format="cardenvs-table", version=FORMAT_VERSION, tokens=listed, room=room)

    @property
    def seats(self) -> dict[str, KeptSeat]:
        """By their tokens."""
        return dict(zip(self.tokens, self.room.seats, strict=True))


def read_table(content: bytes) -> KeptTable:
    with explained("the kept table is damaged"):
        header = _Header.model_validate_json(content)
        require_version("the kept table", "table", header.version, FORMAT_VERSION)
        table = KeptTable.model_validate_json(content)
    if not len(table.tokens) == len(set(table.tokens)) == len(table.room.seats):
        raise CardEnvsError("the kept table is damaged: its links do not fit its seats")
    return table
