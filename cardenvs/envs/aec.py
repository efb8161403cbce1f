"""The PettingZoo environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils.conversions import turn_based_aec_to_parallel

from cardenvs.core.chance import checked_seed
from cardenvs.core.errors import CardEnvsError, IllegalActionError, whole_number, yes_or_no
from cardenvs.core.game import Event
from cardenvs.core.history import last_entries
from cardenvs.engine.match import Match
from cardenvs.engine.saves import Deal
from cardenvs.envs import common
from cardenvs.envs.settings import checked_reset_options
from cardenvs.games import game_with
from cardenvs.views.prose import TextMatch

_RESET_OPTIONS = "match", "options"  # the second is what PettingZoo's checkers send


class CardEnv(AECEnv):  # type: ignore[misc]
    """Every seat is an agent. `match` is the game in progress."""

    history_length = 0
    mask_in_info = False

    def __init__(
        self,
        game: str,
        render_mode: str | None = None,
        skip_forced: bool = False,
        on_illegal: str = "forfeit",
        history: int = 0,
        mask_in_info: bool = False,
        **options: Any,
    ) -> None:
        super().__init__()
        self.game, self.options = game_with(game, options, CardEnv.__init__)
        self.render_mode = common.checked_render_mode(self.game, render_mode)
        self.on_illegal = common.one_of("on_illegal", on_illegal, common.ON_ILLEGAL)
        self.skip_forced = yes_or_no("skip_forced", skip_forced)
        self.history_length = self.game.checked_history_length(history)
        self.mask_in_info = yes_or_no("mask_in_info", mask_in_info)
        self.metadata = {
            "name": f"{self.game.name}_v{self.game.version}",
            **common.render_metadata(self.game),
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(self.options.players)]
        agents = self.possible_agents
        self.action_spaces = {a: spaces.Discrete(self.game.actions.size) for a in agents}
        self.observation_spaces = {agent: self._new_observation_space() for agent in agents}
        self.state_space = common.state_box(self.game)
        self.agents: list[str] = []
        self.agent_selection = agents[0]
        self._match: TextMatch | None = None
        self._seed, self._games_dealt = checked_seed(None), 0

    def _new_observation_space(self) -> spaces.Space[Any]:
        mask = spaces.Box(0, 1, (self.game.actions.size,), np.int8)
        seen = spaces.Dict(observation=common.observation_box(self.game, np.int8), action_mask=mask)
        if self.history_length:
            seen["history"] = common.history_box(self.history_length)
        if self.mask_in_info:
            del seen.spaces["action_mask"]
        return seen if len(seen) > 1 else seen["observation"]

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[self._checked_agent(agent)]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[self._checked_agent(agent)]

    def _checked_agent(self, agent: str) -> str:
        common.one_of("agent", agent, self.possible_agents)
        return agent

    @property
    def match(self) -> TextMatch:
        if self._match is None:
            raise CardEnvsError("call reset() first")
        return self._match

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal the seed's next game. `options={"match": m}` goes on from a copy of `m` instead."""
        given = checked_reset_options(options, known=_RESET_OPTIONS).get("match")
        if given is not None and not (
            isinstance(given, Match) and (given.game, given.options) == (self.game, self.options)
        ):
            raise CardEnvsError("options['match'] must be a match of this game, with these options")
        if seed is not None:
            self._seed, self._games_dealt = checked_seed(seed), 0
        if given is not None:
            self._match = TextMatch.copy_of(given)
            self._match.states["paid"] = 0  # these agents have collected nothing yet
        else:
            deal = Deal(seed=self._seed, index=self._games_dealt)
            self._match = TextMatch(self.game, self.options, deal)
            self._games_dealt += 1
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self._events: list[Event] = []
        self._ended = False
        self._settle(self._match)
        self._renew_infos()
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> Any:
        is_selected = agent is self.agent_selection  # the usual case needs no check
        seat = self.possible_agents.index(agent if is_selected else self._checked_agent(agent))
        observation, mask = self.match.observe(seat)
        if self._ended:
            mask[:] = 0
        seen: dict[str, NDArray[Any]] = {"observation": observation, "action_mask": mask}
        if self.history_length:
            seen["history"] = last_entries(self.match.history(seat), self.history_length)
        if self.mask_in_info:
            del seen["action_mask"]
        return seen if len(seen) > 1 else observation

    def _renew_infos(self) -> None:
        """Wrappers write into them too, which must change none that the caller has kept."""
        infos = self.infos = self.infos.copy()
        for agent in infos:  # quicker than a comprehension
            infos[agent] = infos[agent].copy()
        if self.mask_in_info:
            for seat, agent in enumerate(self.agents):
                mask = self.match.observe(seat)[1] * (not self._ended)
                self.infos[agent]["action_mask"] = mask

    def state(self) -> NDArray[np.int8]:
        """player_0's observation, followed by all that it cannot see."""
        return self.match.full_state(0)

    def step(self, action: Any) -> None:
        match = self.match
        agent = self.agent_selection
        if not self._ended and (self.terminations[agent] or self.truncations[agent]):
            self._cut_short()
        if self._ended:
            if not self.agents:
                raise CardEnvsError("the game is over; call reset()")
            self._was_dead_step(action)
            return
        self._play(match, action)
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._events = []
        self._settle(match)
        if match.over or self.options.shaping:
            self.rewards = dict(zip(self.agents, match.collect_rewards(), strict=True))
            self._accumulate_rewards()
        if match.over:
            self._ended = True
            self.terminations = dict.fromkeys(self.agents, True)
        self._renew_infos()
        if self.render_mode == "human":
            self.render()

    def _cut_short(self) -> None:
        """A wrapper has ended a seat's episode, and the game cannot go on without that seat."""
        self._ended = True
        for agent in self.agents:
            self.truncations[agent] |= not self.terminations[agent]
        self._renew_infos()

    def _play(self, match: Match, action: Any) -> None:
        if match.over:  # before anyone chose, so a pass ends it
            last = self.game.pass_action
            if whole_number("action", action, 0, last) == last:
                return
        try:
            match.step(action)
        except IllegalActionError as error:
            common.refuse_or_warn(error, self.on_illegal)
            if not match.over:
                match.forfeit()

    def _settle(self, match: Match) -> None:
        """Play any moves that are to be skipped, and find the next agent."""
        while True:
            if self.render_mode:
                self._events += match.events
            if not self.skip_forced or match.over or len(legal := match.legal_actions()) > 1:
                break
            match.step(legal[0])
        self.agent_selection = self.possible_agents[match.seat]

    def render(self, mode: str | None = None) -> str | NDArray[np.uint8] | None:
        """A spectator's view, with every hand open. RLlib's wrapper passes `mode`."""
        return common.render(self.match, self._events, None, mode or self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""


def parallel_env(game: str, **keywords: Any) -> Any:
    """The same game under PettingZoo's parallel API. Only the action of the seat to act counts."""
    return turn_based_aec_to_parallel(CardEnv(game, **keywords))
