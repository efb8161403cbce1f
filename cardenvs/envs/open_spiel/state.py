"""A `pyspiel.State`. Its one chance node is the deal, which also fixes all the luck to come."""

from collections.abc import Callable
from typing import Any

import pyspiel

from cardenvs.core.errors import CardEnvsError, IllegalActionError
from cardenvs.engine.match import Match
from cardenvs.envs.open_spiel.position import Position

DEAL = 0  # the only outcome of chance, which samples a deal
_CHANCE, _TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)


class OpenSpielState(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: Any, position: Position | None = None) -> None:
        super().__init__(game)
        self.position = position  # None before the deal

    def __deepcopy__(self, memo: Any) -> Any:
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        return _deserialized, (self.get_game(), self.serialize())

    @property
    def match(self) -> Match:
        """The match that it plays. Step the state, and not this."""
        return self._dealt().match

    def _dealt(self) -> Position:
        if self.position is None:
            raise CardEnvsError(f"the cards are not dealt yet; apply the chance action {DEAL}")
        return self.position

    def current_player(self) -> int:
        if self.position is None:
            return _CHANCE
        return _TERMINAL if self.position.is_over else self.position.match.seat

    def is_terminal(self) -> bool:
        return self.position is not None and self.position.is_over

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [] if self.position else [(DEAL, 1.0)]

    def _legal_actions(self, player: int) -> list[int]:
        return self.match.legal_actions()

    def _apply_action(self, action: int) -> None:
        if self.is_terminal():
            raise IllegalActionError("the game is over")
        if self.position:
            self.position.match.step(action)
        elif action == DEAL:
            game = self.get_game()
            self.position = Position(game.next_deal(), move_limit=game.max_moves or None)
        else:
            raise IllegalActionError(f"the only outcome of the deal is {DEAL}, not {action}")

    def _action_to_string(self, player: int, action: int) -> str:
        return "deal" if player == _CHANCE else str(self.get_game().action_name(action))

    def returns(self) -> list[float]:
        """The rewards of the other environments, in the precision of OpenSpiel's checks."""
        players = self.num_players()
        if not self.is_terminal():
            return [0.0] * players
        winners = self._dealt().winners
        shares = [(seat in winners) / len(winners) for seat in range(players)]
        return [(players * share - 1) / (players - 1) for share in shares]

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> Any:
        """A state that looks the same to `player`, with new hidden cards and new luck."""
        position = self.position and self.position.resample(player, int(sampler() * 2**53))
        return type(self)(self.get_game(), position)

    def information_state_tensor(self, player: int | None = None) -> Any:
        if not self.get_game().history_length:  # OpenSpiel itself would return an empty list
            raise CardEnvsError(
                "for an information-state tensor, say how many entries it holds, as in "
                "open_spiel_game(..., history=32); or use observation_tensor"
            )
        return super().information_state_tensor(self.current_player() if player is None else player)

    def __str__(self) -> str:
        if self.position is None:
            return "Not dealt yet"
        names = [f"Player {seat}" for seat in range(self.num_players())]
        return str(self.match.game.text_view.table(self.match, None, names).plain)


def _deserialized(game: Any, text: str) -> Any:
    return game.deserialize_state(text)
