"""An ActorCritic as the policy of MaskablePPO."""

from collections.abc import Callable
from typing import Any

import torch
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor

from cardenvs.learn.networks.actor_critic import ActorCritic, log_prob_and_entropy, masked, sample


class NetworkPolicy(MaskableActorCriticPolicy):
    """Learning bypasses SB3's distribution objects, which cost more than so small a network."""

    def __init__(self, *args: Any, build_network: Callable[[], ActorCritic], **kwargs: Any) -> None:
        self._build_network = build_network
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Callable[[float], float]) -> None:
        self.network = self._build_network()
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def _logits_and_value(self, observation: Tensor, action_masks: Any) -> tuple[Tensor, Tensor]:
        logits, values = self.network.logits_and_value(observation)
        if action_masks is not None:
            logits = masked(logits, torch.as_tensor(action_masks, device=logits.device).bool())
        return logits, values

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        logits, values = self._logits_and_value(obs, action_masks)
        if deterministic:
            log_probs, actions = logits.log_softmax(dim=1).max(dim=1)
        else:
            actions, log_probs = sample(logits)
        return actions, values, log_probs

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        logits, values = self._logits_and_value(obs, action_masks)
        log_probs, entropies = log_prob_and_entropy(logits, actions[:, None])
        return values, log_probs[:, 0], entropies

    def predict_values(self, obs: Any) -> Tensor:
        return self.network.logits_and_value(obs)[1]

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self.action_dist.proba_distribution(self._logits_and_value(obs, action_masks)[0])
