"""The Gymnasium environment: one learner against bots."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from cardenvs.core.chance import checked_seed
from cardenvs.core.errors import CardEnvsError, whole_number, yes_or_no
from cardenvs.core.game import Event
from cardenvs.engine.batch import Batch
from cardenvs.engine.match import Match
from cardenvs.envs import common
from cardenvs.envs.settings import FixedSettings, checked_reset_options
from cardenvs.envs.versus import Opponents, VersusBots
from cardenvs.games import game_with
from cardenvs.views.prose import TextMatch

Observation = NDArray[np.float32] | dict[str, NDArray[Any]]


class SingleAgentEnv(gymnasium.Env[Observation, Any], FixedSettings):
    # `gymnasium.make` reads this before there is an env. Each env lists what its game can do.
    metadata = {"render_modes": [*common.TEXT_MODES, common.PICTURE_MODE]}  # noqa: RUF012

    fixed_info = False

    def __init__(
        self,
        game: str,
        opponents: Opponents = "greedy",
        seat: int | None = None,
        render_mode: str | None = None,
        skip_forced: bool = True,
        on_illegal: str = "forfeit",
        history: int = 0,
        fixed_info: bool = False,
        **options: Any,
    ) -> None:
        self.game, self.options = game_with(game, options, SingleAgentEnv.__init__)
        # SB3's `make_vec_env` asks for pictures and draws none, so only a frame needs the extra.
        self.render_mode = common.offered_render_mode(self.game, render_mode)
        self.fixed_info = yes_or_no("fixed_info", fixed_info)
        self.metadata = common.render_metadata(self.game)
        self.action_space = gymnasium.spaces.Discrete(self.game.actions.size)
        self.state_space = common.state_box(self.game)
        self._games = VersusBots(
            self.game, self.options, 1, opponents, seat, skip_forced, on_illegal, history
        )
        self.observation_space = self._games.observation_space()
        self._batch = self._games.batch
        self._playing = False
        self._show_settings(self._games.settings)
        super().reset(seed=self._games.reseed_for(self, checked_seed(None)))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        checked_reset_options(options)
        super().reset(seed=self._games.reseed_for(self, seed))
        self._playing = False
        self.seat = int(self._games.deal().seat[0])
        self._playing = True
        if self.render_mode in common.TEXT_MODES:
            self._shown = Match(self.game, self.options, self.match.origin)
            self._follow(self._shown.events)
        return self._games.observations(0), self._info()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self._playing:
            raise CardEnvsError("there is no game in progress; call reset()")
        action = whole_number("action", action, 0, self.game.pass_action)
        if self._batch.output.action_mask.item(action):
            self._batch.step_unchecked(action)
        else:
            self._games.step([action])
        info, over = self._info(), self._batch.output.done.item()
        if over:
            self._playing = False
            info["win_share"] = self._batch.results.share.item()
        if self.render_mode in common.TEXT_MODES:
            self._follow([])
        return self._games.observations(0), self._batch.results.reward.item(), over, False, info

    def _info(self) -> dict[str, Any]:
        info = {"action_mask": self.action_masks(), "seat": self.seat}
        # Only on request, since programs tell the end of a game by this key.
        return info | {"win_share": np.nan} if self.fixed_info else info

    def action_masks(self) -> NDArray[np.int8]:
        mask: NDArray[np.int8] = self._batch.output.action_mask[0].copy()
        return mask

    def state(self) -> NDArray[np.int8]:
        """The learner's observation, followed by all that it cannot see."""
        state: NDArray[np.int8] = self._batch.state()[0]
        return state

    @property
    def match(self) -> TextMatch:
        """A copy of the game in progress."""
        self._batch.require_games()
        return TextMatch.copy_of(self._batch.match(0))

    def trial_env(self) -> "SingleAgentEnv":
        return trial_env(self._batch)

    def _follow(self, events: list[Event]) -> None:
        """The compiled loop keeps only its last move's events, so a copy replays the moves."""
        for action in self._batch.actions(0)[len(self._shown.actions) :]:
            self._shown.step(action)
            events += self._shown.events
        if not self._playing and not self._shown.over:
            self._shown.forfeit()
        self._events = events
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        """The learner's view. As text, it tells what happened since its last move."""
        self._batch.require_games()
        if self.render_mode not in common.TEXT_MODES:
            return common.render(self.match, [], self.seat, self.render_mode)
        return common.render(self._shown, self._events, self.seat, self.render_mode)


def trial_env(like: Batch) -> SingleAgentEnv:
    """A new env of a batch's game, on which export tries out a model's wrappers."""
    options = like.options.model_dump()
    return SingleAgentEnv(like.game.id, "random", history=like.history_length, **options)
