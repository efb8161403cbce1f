"""OpenSpiel's NFSP at its own Liar's Dice, trained as its PyTorch examples train it."""

from typing import Any

import torch
from open_spiel.python import rl_environment
from open_spiel.python.pytorch import nfsp

from benchmarks.calibration import exact

# Those of open_spiel/python/examples/nfsp_kuhn_pytorch.py.
EXAMPLE: dict[str, Any] = {
    "hidden_layers_sizes": [128],
    "reservoir_buffer_capacity": 2_000_000,
    "anticipatory_param": 0.1,
    "replay_buffer_capacity": 200_000,
    "epsilon_start": 0.06,
    "epsilon_end": 0.001,
    "epsilon_decay_duration": 3_000_000,
}
# Those are for runs of hours. These learn much sooner.
TUNED = EXAMPLE | {
    "optimizer_str": "adam",
    "rl_learning_rate": 3e-3,
    "sl_learning_rate": 3e-3,
    "anticipatory_param": 0.25,
    "replay_buffer_capacity": 20_000,
}
_GAMES_AT_A_TIME = 20


class Nfsp:
    def __init__(self, settings: dict[str, Any], seed: int) -> None:
        self.env = env = rl_environment.Environment(exact.SPIEL_GAME)
        env.seed(seed)
        self._inputs = env.observation_spec()["info_state"][0]
        actions = env.action_spec()["num_actions"]
        self.agents = [
            nfsp.NFSP(seat, self._inputs, actions, seed=seed, **settings)
            for seat in range(env.num_players)
        ]
        self.steps = 0

    def improve(self, progress: float) -> None:
        for _ in range(_GAMES_AT_A_TIME):
            time_step = self.env.reset()
            while not time_step.last():
                agent = self.agents[time_step.current_player()]
                time_step = self.env.step([agent.step(time_step).action])
                self.steps += 1
            for agent in self.agents:
                agent.step(time_step)

    @torch.no_grad()
    def policy(self) -> exact.Policy:
        """The average policy, which is the one that NFSP brings toward an equilibrium."""
        every = exact.decisions()
        inputs = torch.tensor(every.observations[:, : self._inputs]).float()
        # The public way asks for one decision at a time, and draws from the agents' randomness.
        first, second = (agent._avg_network(inputs) for agent in self.agents)
        is_first = torch.tensor(every.depths % 2 == 0)[:, None]
        return exact.softmax(torch.where(is_first, first, second).numpy())
