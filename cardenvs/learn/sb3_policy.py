"""An ActorCritic as the policy of MaskablePPO."""

from collections.abc import Callable
from typing import Any

import torch
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor

from cardenvs.learn.actor_critic import ActorCritic

_ILLEGAL_LOGIT = -1e8


class NetworkPolicy(MaskableActorCriticPolicy):
    """Learning bypasses SB3's distribution objects, which cost more than so small a network."""

    def __init__(self, *args: Any, build_network: Callable[[], ActorCritic], **kwargs: Any) -> None:
        self._build_network = build_network
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Callable[[float], float]) -> None:
        self.network = self._build_network()
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def _judge(self, observation: Tensor, action_masks: Any) -> tuple[Tensor, Tensor]:
        logits, values = self.network.judge(observation)
        if action_masks is not None:
            legal = torch.as_tensor(action_masks, device=logits.device).bool()
            logits = torch.where(legal, logits, _ILLEGAL_LOGIT)
        return logits, values

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        logits, values = self._judge(obs, action_masks)
        chances = logits.softmax(dim=1)
        if deterministic:
            actions = chances.argmax(dim=1, keepdim=True)
        else:
            running = chances.cumsum(dim=1)
            # A draw above 0 and at most the total can only land on an action with some chance.
            draws = (1 - torch.rand_like(running[:, -1:])) * running[:, -1:]
            actions = torch.searchsorted(running, draws)
        return actions.squeeze(1), values, chances.gather(1, actions).log().squeeze(1)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        logits, values = self._judge(obs, action_masks)
        log_chances = logits.log_softmax(dim=1)
        entropy = -(logits.softmax(dim=1) * log_chances).sum(dim=1)
        return values, log_chances.gather(1, actions.unsqueeze(1)).squeeze(1), entropy

    def predict_values(self, obs: Any) -> Tensor:
        return self.network.judge(obs)[1]

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self.action_dist.proba_distribution(self._judge(obs, action_masks)[0])
