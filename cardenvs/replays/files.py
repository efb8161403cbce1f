"""The format of a replay: a game's deal, players and actions.

Reading one plays the actions again, so an altered file gives a legal game or an error. A saved
match is read as a replay too.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import pydantic

from cardenvs.core.chance import MAX_SEED
from cardenvs.core.errors import CardEnvsError, explained, printable, require_version
from cardenvs.core.state import MAX_PLAYERS
from cardenvs.engine.match import Match
from cardenvs.engine.saves import Deal, parse_save
from cardenvs.games import find_game
from cardenvs.views.user_text import Name, Words

FORMAT_VERSION = 4
MAX_REPLAY_BYTES = 500_000
MAX_ACTIONS = 50_000
MAX_HASH_LENGTH, SHORT_HASH = 64, 8  # letters of a bot's: those kept, and those shown
_MAX_WORDS = _MAX_SETTINGS = 100
_MAX_BOT_LENGTH = 255


class _Header(pydantic.BaseModel):
    """The part that every version of the format keeps, and that a saved match has too."""

    model_config = pydantic.ConfigDict(strict=True, frozen=True)

    format: Literal["cardenvs-replay", "cardenvs-match"]
    version: int


class Player(pydantic.BaseModel, strict=True, frozen=True, extra="forbid"):
    name: Annotated[Name, pydantic.Field(min_length=1)]
    bot: Annotated[str, pydantic.Field(max_length=_MAX_BOT_LENGTH)] | None
    sha256: Annotated[str, pydantic.Field(max_length=MAX_HASH_LENGTH)] | None = None  # the bot's

    def __str__(self) -> str:
        return f"{self.name} ({self.bot})" if self.bot else self.name


class _Version1(_Header, extra="forbid"):
    env: str = pydantic.Field(max_length=100)
    options: dict[str, Any]
    seed: int = pydantic.Field(ge=0, le=MAX_SEED)
    players: list[Player] = pydantic.Field(max_length=MAX_PLAYERS, fail_fast=True)
    words: dict[int, Words] = pydantic.Field(max_length=_MAX_WORDS)
    actions: list[int] = pydantic.Field(max_length=MAX_ACTIONS, fail_fast=True)


class _Version2(_Version1):
    index: int = pydantic.Field(default=0, ge=0, le=MAX_SEED)
    forfeited: bool = False  # by the seat that was to act next


class _Version3(_Version2):
    hinted: list[int] = pydantic.Field(default=[], max_length=MAX_PLAYERS, fail_fast=True)
    handed_over: list[int] = pydantic.Field(default=[], max_length=MAX_PLAYERS, fail_fast=True)


class _Version4(_Version3):
    abandoned: bool = False
    settings: dict[str, Words] = pydantic.Field(default={}, max_length=_MAX_SETTINGS)


_VERSIONS: dict[int, type[_Version1]] = {1: _Version1, 2: _Version2, 3: _Version3, 4: _Version4}


class SavedGame(NamedTuple):
    match: Match  # after its last action
    players: Sequence[Player]
    words: Mapping[int, str]  # players' own, by the action that they went with
    hinted: Sequence[int] = ()  # the seats that had a hint
    handed_over: Sequence[int] = ()  # the people's seats that a bot held for a while
    settings: Mapping[str, str] = {}  # those of the table that are no options of the game


def numbered_player(seat: int, bot: str | None = None) -> Player:
    """For a seat whose player has no name. Of a long path, the end tells most."""
    return Player(name=f"Seat {seat}", bot=bot and printable(bot)[-_MAX_BOT_LENGTH:])


def replay_text(saved: SavedGame) -> str:
    """Its seed gives away every card, so no player may have it before the game is over."""
    match = saved.match
    deal: Any = match.origin
    ending = {"index": deal.index, "forfeited": match.forfeited}
    helped = {"hinted": list(saved.hinted), "handed_over": list(saved.handed_over)}
    table = {"abandoned": not match.over, "settings": dict(saved.settings)}
    # The oldest that can hold it, so that older releases read it too.
    version = 3 if any(helped.values()) else 2 if any(ending.values()) else 1
    if any(table.values()) or any(player.sha256 for player in saved.players):
        version = 4
    fields = {
        "format": "cardenvs-replay",
        "version": version,
        "env": match.game.id,
        "options": match.options.stored(),
        "seed": deal.seed,
        **(ending if version >= 2 else {}),
        "players": [player.model_dump(exclude_defaults=True) for player in saved.players],
        **(helped if version >= 3 else {}),
        **(table if version >= 4 else {}),
        "words": saved.words,
        "actions": match.actions,
    }
    lines = [f'  "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in fields.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def open_game(path: Path) -> SavedGame:
    with path.open("rb") as opened:
        return read_game(opened.read(MAX_REPLAY_BYTES + 1), printable(str(path)))


def read_game(content: bytes, subject: str = "the replay") -> SavedGame:
    """From a replay, or from what `Match.save` wrote."""
    if len(content) > MAX_REPLAY_BYTES:
        raise CardEnvsError(f"{subject} is over a replay's {MAX_REPLAY_BYTES:,} bytes")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise CardEnvsError(f"{subject} is not UTF-8 text; save it as UTF-8") from None
    with explained(f"{subject} is damaged, or is no cardenvs replay"):
        header = _Header.model_validate_json(text)
    is_replay = header.format == "cardenvs-replay"
    if is_replay:
        require_version(subject, "replay", header.version, FORMAT_VERSION)
    try:
        return _from_replay(text, header.version) if is_replay else _from_saved_match(text)
    except CardEnvsError as error:
        raise CardEnvsError(f"{subject}: {printable(str(error))}") from None


def _from_replay(text: str, version: int) -> SavedGame:
    with explained(""):
        file = _VERSIONS[version].model_validate_json(text)
    game = find_game(file.env)
    if file.env != game.id:
        raise CardEnvsError(f"env must be a game with its version, such as {game.id}")
    options = game.checked_options(file.options, stored=True)
    if len(file.players) != options.players:
        raise CardEnvsError(f"it names {len(file.players)} players for {options.players} seats")
    helped = {key: getattr(file, key, ()) for key in ("hinted", "handed_over")}
    for key, seats in helped.items():
        if not set(seats) <= set(range(options.players)):
            raise CardEnvsError(f"{key!r} takes seats 0 to {options.players - 1}")
    match = Match(game, options, Deal(seed=file.seed, index=getattr(file, "index", 0)))
    for number, action in enumerate(file.actions, 1):
        try:
            match.step(action)
        except CardEnvsError as error:
            raise CardEnvsError(f"'actions' #{number}: {error}") from None
    if getattr(file, "forfeited", False):
        if match.over:
            raise CardEnvsError("'forfeited' is true, but its actions end the game")
        match.forfeit()
    is_abandoned = getattr(file, "abandoned", False)
    if match.over and is_abandoned:
        raise CardEnvsError("'abandoned' is true, but the game is over")
    if not (match.over or is_abandoned):
        raise CardEnvsError("its actions stop before the game is over")
    words = {action: said for action, said in file.words.items() if said}
    return SavedGame(match, file.players, words, **helped, settings=getattr(file, "settings", {}))


def _from_saved_match(text: str) -> SavedGame:
    saved = parse_save(text)
    if len(saved.actions) > MAX_ACTIONS:
        raise CardEnvsError(f"a replay has at most {MAX_ACTIONS:,} actions")
    match = Match.restore(find_game(saved.env), saved)
    return SavedGame(match, [numbered_player(seat) for seat in range(match.options.players)], {})
