"""Additions to self-play PPO that the learner leaves out, as subclasses for `ablations.py`."""

import copy
from dataclasses import replace
from itertools import chain, count

import torch

from cardenvs.core.layout import Layout
from cardenvs.learn.learners.autograd_ppo import AutogradPPO
from cardenvs.learn.networks.actor_critic import masked, sample
from cardenvs.learn.networks.groups import GroupNetwork


def with_hidden_cards(game):
    """The game, as if each seat saw `state()`."""
    everything = Layout()
    everything.fields = dict(game.observation.fields)
    for name, field in game.hidden.fields.items():
        everything.fields[name] = replace(field, start=field.start + game.observation.size)
    return replace(game, observation=everything)


class CentralCritic(AutogradPPO):
    """A narrow second network sees every hand, and corrects the first one's value."""

    def _trained_parameters(self):
        game, options = self.config.game, self.config.options
        declared = game.card_groups(options)
        self.critic = GroupNetwork(with_hidden_cards(game), declared, options.players, 8, 16)
        return [*self.network.parameters(), *self.critic.parameters()]

    def _decide(self, observation, action_mask):
        decisions = super()._decide(observation, action_mask)
        state = self.critic.features(self._games.state())
        return decisions | {"state": state, "value": decisions["value"] + self._correction(state)}

    def _correction(self, state):
        return self.critic.value(self.critic.encode(state)[1]).squeeze(1)

    def _loss(self, minibatch, logits, value):
        return super()._loss(minibatch, logits, value + self._correction(minibatch["state"]))


class PastVersions(AutogradPPO):
    """In a quarter of the games, every seat but seat 0 belongs to one of 16 earlier versions."""

    def update(self, schedule):
        past, updates = vars(self).setdefault("past", []), vars(self).setdefault("updates", count())
        progress = next(updates) * self.games * self.config.rollout_steps / self.config.steps
        if progress * 16 >= len(past):
            past.append(copy.deepcopy(self.network))
        self.opponent = past[torch.randint(len(past), ())]
        return super().update(schedule)

    def _decide(self, observation, action_mask):
        decisions, seats = super()._decide(observation, action_mask), self._games.field("seat")
        ours = (seats == 0) | (torch.arange(len(seats)) >= len(seats) // 4)
        logits, _ = self.opponent.evaluate(decisions["features"][~ours])
        decisions["action"][~ours] = sample(masked(logits, decisions["mask"][~ours]))[0]
        self._buffer.unlearned[self._buffer.step] = ours
        return decisions


class KlToReference(AutogradPPO):
    """The loss gains 0.05 of the KL from a copy that moves 5% of the way at each update."""

    def update(self, schedule):
        if not hasattr(self, "reference"):
            self.reference = copy.deepcopy(self.network).requires_grad_(False)
        for old, new in zip(self.reference.parameters(), self.network.parameters(), strict=True):
            old.lerp_(new.detach(), 0.05)
        return super().update(schedule)

    def _decide(self, observation, action_mask):
        decisions = super()._decide(observation, action_mask)
        logits, _ = self.reference.evaluate(decisions["features"])
        return decisions | {"reference": masked(logits, decisions["mask"]).log_softmax(1)}

    def _loss(self, minibatch, logits, value):
        loss, metrics = super()._loss(minibatch, logits, value)
        logits = masked(logits, minibatch["mask"])
        kl = (logits.softmax(1) * (logits.log_softmax(1) - minibatch["reference"])).sum(1)
        return loss + 0.05 * kl.mean(), metrics


class TwoEpochs(AutogradPPO):
    def deal(self, steps):
        super().deal(steps)
        once = self._buffer.minibatches
        self._buffer.minibatches = lambda *arguments: chain(once(*arguments), once(*arguments))
