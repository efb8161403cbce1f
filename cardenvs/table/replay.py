"""The format of a replay: a finished game's deal, players and actions.

Reading one plays the actions again, so an altered file gives a legal game or an error.
"""

import json
from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple

import pydantic

from cardenvs.core.chance import MAX_SEED
from cardenvs.core.errors import CardEnvsError, explained, printable, require_version
from cardenvs.core.state import MAX_PLAYERS
from cardenvs.engine.match import Match
from cardenvs.engine.saves import Deal
from cardenvs.games import find_game
from cardenvs.table.user_text import Name, Words
from cardenvs.views.tabletop.host import Host, play_all
from cardenvs.views.tabletop.protocol import has_tabletop, tabletop_of
from cardenvs.views.tabletop.scene import Beat, Scene, Transition, Viewpoint

FORMAT_VERSION = 1
MAX_REPLAY_BYTES = 500_000
MAX_ACTIONS = 50_000
_MAX_WORDS = 100


class _Header(pydantic.BaseModel):
    """The part that every version of the format keeps."""

    model_config = pydantic.ConfigDict(strict=True, frozen=True)

    format: Literal["cardenvs-replay"]
    version: int


class _Player(pydantic.BaseModel, strict=True, frozen=True, extra="forbid"):
    name: Annotated[Name, pydantic.Field(min_length=1)]
    bot: Annotated[str, pydantic.Field(max_length=255)] | None


class _File(_Header, extra="forbid"):
    env: str = pydantic.Field(max_length=100)
    options: dict[str, Any]
    seed: int = pydantic.Field(ge=0, le=MAX_SEED)
    players: list[_Player] = pydantic.Field(max_length=MAX_PLAYERS, fail_fast=True)
    words: dict[int, Words] = pydantic.Field(max_length=_MAX_WORDS)
    actions: list[int] = pydantic.Field(max_length=MAX_ACTIONS, fail_fast=True)


class Frame(NamedTuple):
    """One move of a replay, and the table after it."""

    beats: list[Beat]
    scene: Scene


def write_replay(host: Host) -> str:
    """Only for a game that is over: the seed gives away every card."""
    match = host.match
    fields = _File(
        format="cardenvs-replay",
        version=FORMAT_VERSION,
        env=match.game.id,
        options=match.options.model_dump(mode="json"),
        seed=match.origin.seed,
        players=[_Player(name=player.name, bot=player.bot) for player in host.plan.players],
        words=host.words,
        actions=match.actions,
    ).model_dump(mode="json")
    lines = [f'  "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in fields.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


class Replay:
    """A checked replay. Its length is its number of frames, of which the first is the deal."""

    def __init__(self, content: bytes, subject: str = "the replay") -> None:
        self._file = file = _parse(content, subject)
        self.players = file.players
        try:
            self.game = find_game(file.env)
            if file.env != self.game.id:
                raise CardEnvsError(f"env must be a game with its version, such as {self.game.id}")
            if not has_tabletop(self.game):
                raise CardEnvsError(f"{self.game.id} has no table to show it on")
            self.options = self.game.checked_options(file.options, stored=True)
            if len(file.players) != self.options.players:
                seats = self.options.players
                raise CardEnvsError(f"it names {len(file.players)} players for {seats} seats")
            self._tabletop = tabletop_of(self.game)
            self._cuts = self._find_cuts()
        except CardEnvsError as error:
            raise CardEnvsError(f"{subject}: {printable(str(error))}") from None

    def __len__(self) -> int:
        return len(self._cuts)

    def frames(self, start: int = 0) -> Iterator[Frame]:
        """From this frame on, with every hand open."""
        actions = self._file.actions
        words = {action: said for action, said in self._file.words.items() if said}
        viewpoint = Viewpoint(None, [player.name for player in self.players], words)
        match = self._deal()
        for action in actions[: self._cuts[start - 1] if start else 0]:
            match.step(action)
        for cut in self._cuts[start:]:
            before = match.clone()
            events = play_all(match, *actions[len(match.actions) : cut]) if cut else match.events
            beats = self._tabletop.beats(Transition(before, events, match), viewpoint)
            yield Frame(beats, self._tabletop.scene(match, viewpoint))

    def _deal(self) -> Match:
        return Match(self.game, self.options, Deal(seed=self._file.seed))

    def _find_cuts(self) -> list[int]:
        """For each frame, how many actions have been played."""
        match, cuts = self._deal(), [0]
        for number, action in enumerate(self._file.actions, 1):
            try:
                match.step(action)
            except CardEnvsError as error:
                raise CardEnvsError(f"'actions' #{number}: {error}") from None
            if not self._tabletop.mid_move(match):
                cuts.append(number)
        if not match.over:
            raise CardEnvsError("its actions stop before the game is over")
        return cuts


def _parse(content: bytes, subject: str) -> _File:
    if len(content) > MAX_REPLAY_BYTES:
        raise CardEnvsError(f"{subject} is over a replay's {MAX_REPLAY_BYTES:,} bytes")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise CardEnvsError(f"{subject} is not UTF-8 text; save it as UTF-8") from None
    with explained(f"{subject} is damaged, or is no cardenvs replay"):
        version = _Header.model_validate_json(text).version
    require_version(subject, "replay", version, FORMAT_VERSION)
    with explained(subject):
        return _File.model_validate_json(text)
