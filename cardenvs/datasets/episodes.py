"""A played game as one episode for each seat, as the Gymnasium env would have given them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardenvs.engine.match import Match


@dataclass
class Episode:
    """It has one more observation and mask than actions, for the position at its end."""

    seat: int
    observations: list[NDArray[np.int8]] = field(default_factory=list)
    masks: list[NDArray[np.int8]] = field(default_factory=list)
    actions: list[int] = field(default_factory=list)
    rewards: list[float] = field(default_factory=list)

    def look(self, match: Match) -> None:
        observation, mask = match.observe(self.seat)
        if match.over:
            mask[:] = 0
            mask[match.game.pass_action] = 1
        self.observations.append(observation)
        self.masks.append(mask)


def episodes_of(played: Match) -> Iterator[Episode]:
    """Forced moves are left out. A seat that never had a choice passes in the finished game."""
    match = Match(played.game, played.options, played.origin)
    episodes = [Episode(seat) for seat in range(match.options.players)]
    unpaid: Any = np.zeros(len(episodes))

    def settle(episode: Episode) -> None:
        if episode.actions:
            episode.rewards.append(float(unpaid[episode.seat]))
            unpaid[episode.seat] = 0
        episode.look(match)

    for action in played.actions:
        if len(match.legal_actions()) > 1:
            if match.options.shaping:
                unpaid += match.collect_rewards()
            settle(episodes[match.seat])
            episodes[match.seat].actions.append(action)
        match.step(action)
    if played.forfeited:
        match.forfeit()
    unpaid += match.collect_rewards()
    for episode in episodes:
        if not episode.actions and match.over:
            episode.look(match)
            episode.actions.append(match.game.pass_action)
        if episode.actions:
            settle(episode)
            yield episode
