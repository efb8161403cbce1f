"""A `pyspiel.Game` for each game. Importing this module enters them in OpenSpiel's registry."""

import json
from typing import Any, ClassVar
from urllib.parse import quote, unquote

import pydantic
import pyspiel

from cardenvs.core.chance import checked_seed
from cardenvs.core.errors import CardEnvsError, explained, whole_number
from cardenvs.core.game import Game, Options
from cardenvs.engine.saves import Deal
from cardenvs.envs.open_spiel.observers import InformationStateObserver, Observer
from cardenvs.envs.open_spiel.state import OpenSpielState
from cardenvs.games import for_each_game
from cardenvs.views.prose import TextMatch

_UNSEEDED, _MAX_SEED = -1, 2**31 - 1  # OpenSpiel's parameters have 32 bits
_MAX_GAME_LENGTH = 10_000_000  # a game states no bound, and the turn caps are far below this
_OWN_PARAMETERS = {"options": "", "rng_seed": _UNSEEDED, "history": 0, "max_moves": 0}
_JSON_OBJECT = pydantic.TypeAdapter(dict[str, Any])
_CLASSES: dict[Game, type["OpenSpielGame"]] = {}


class OpenSpielGame(pyspiel.Game):  # type: ignore[misc]
    """Options that are whole numbers or flags are parameters. `options` has the rest, as JSON."""

    card_game: ClassVar[Game]

    def __init__(self, parameters: dict[str, Any]) -> None:
        game, given = self.card_game, dict(parameters)
        given.pop("name", None)
        seed = whole_number("rng_seed", given.pop("rng_seed"), _UNSEEDED, _MAX_SEED)
        history = game.checked_history_length(given.pop("history"))
        max_moves = whole_number("max_moves", given.pop("max_moves"), 0, _MAX_GAME_LENGTH)
        with explained("the parameter options"):
            given |= _JSON_OBJECT.validate_json(unquote(given.pop("options")) or "{}")
        options = game.checked_options(given, stored=True)
        if options.shaping:
            raise CardEnvsError("an OpenSpiel game pays only its result, so shaping must be 0")
        facts = pyspiel.GameInfo(
            num_distinct_actions=game.actions.size,
            max_chance_outcomes=1,
            num_players=options.players,
            min_utility=-1 / (options.players - 1),
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=max_moves or _MAX_GAME_LENGTH,
        )
        super().__init__(_game_type(game, has_tensor=history > 0), facts, parameters)
        self.options, self.history_length, self.max_moves = options, history, max_moves
        self._given_seed = None if seed == _UNSEEDED else seed
        self._seed, self._deals = checked_seed(self._given_seed), 0

    def __reduce__(self) -> tuple[Any, ...]:
        given = self.card_game, self.options, self._given_seed, self.history_length, self.max_moves
        return load_game, given, (self._seed, self._deals)

    def __setstate__(self, series: tuple[int, int]) -> None:
        self._seed, self._deals = series

    def next_deal(self) -> TextMatch:
        self._deals += 1
        return TextMatch(self.card_game, self.options, Deal(seed=self._seed, index=self._deals - 1))

    def action_name(self, action: int) -> str:
        action = whole_number("action", action, 0, self.card_game.pass_action)
        return self.card_game.action_name(self.options, action)

    def new_initial_state(self) -> OpenSpielState:
        return OpenSpielState(self)

    def max_chance_nodes_in_history(self) -> int:
        return 1

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Any:
        """None for any view but one player's whole one. Without a type, C++ gives the params."""
        if not isinstance(iig_obs_type, pyspiel.IIGObservationType):
            return Observer(self.card_game.observation)
        is_one_players = iig_obs_type.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        if not (iig_obs_type.public_info and is_one_players):
            return None
        if iig_obs_type.perfect_recall:
            return InformationStateObserver(self.card_game, self.num_players(), self.history_length)
        return Observer(self.card_game.observation)


def load_game(
    game: Game, options: Options, seed: int | None, history: int, max_moves: int
) -> OpenSpielGame:
    if game not in _CLASSES:
        raise CardEnvsError(f"OpenSpiel finds a game by its name, so call add_game for {game.id}")
    parameters = _plain_defaults(game)
    others = options.model_dump(mode="json", exclude=set(parameters), exclude_defaults=True)
    parameters = {name: getattr(options, name) for name in parameters}
    # Commas, brackets and equals signs have a meaning in OpenSpiel's game strings.
    parameters["options"] = quote(json.dumps(others), safe="") if others else ""
    is_seeded = seed is not None
    parameters["rng_seed"] = whole_number("seed", seed, 0, _MAX_SEED) if is_seeded else _UNSEEDED
    parameters["history"] = game.checked_history_length(history)
    parameters["max_moves"] = whole_number("max_moves", max_moves, 0, _MAX_GAME_LENGTH)
    return _CLASSES[game](parameters)


def _plain_defaults(game: Game) -> dict[str, Any]:
    fields = game.options.model_fields.items()
    return {name: field.default for name, field in fields if field.annotation in (int, bool)}


def _game_type(game: Game, has_tensor: bool = False) -> Any:
    kinds = pyspiel.GameType
    return pyspiel.GameType(
        short_name=f"cardenvs_{game.name}_v{game.version}",
        long_name=game.title,
        dynamics=kinds.Dynamics.SEQUENTIAL,
        # The deal is sampled, but OpenSpiel cannot serialize a Python game that says so.
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kinds.Information.IMPERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=game.player_counts[-1],
        min_num_players=game.player_counts[0],
        provides_information_state_string=game.has_history,
        provides_information_state_tensor=has_tensor,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_plain_defaults(game) | _OWN_PARAMETERS,
    )


def _register(game: Game) -> None:
    # The registry outlives Python, and crashes at exit if it then frees a function. A class stays.
    metaclass: Any = type(OpenSpielGame)
    _CLASSES[game] = metaclass("OpenSpielGame", (OpenSpielGame,), {"card_game": game})
    pyspiel.register_game(_game_type(game), _CLASSES[game])


for_each_game(_register)
