"""Train a bot against `greedy` with Tianshou's DQN."""

import argparse
import math
from functools import partial
from typing import Any

import numpy as np
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory, LRSchedulerFactoryLinear
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams

import cardenvs
from cardenvs.learn.libraries.tianshou import MaskedCardEnv
from cardenvs.learn.networks.actor_critic import ActorCritic

NUM_ENVS = 128
STEPS_PER_COLLECTION = NUM_ENVS * 32
STEPS_PER_EPOCH = STEPS_PER_COLLECTION
STEPS_PER_UPDATE = 128


class DuelingQ(torch.nn.Module):
    """The logits serve as advantages, so the network's best move is the one of highest Q."""

    def __init__(self, network: ActorCritic) -> None:
        super().__init__()
        self.network = network

    def forward(self, obs: Any, state: Any = None, info: Any = None) -> tuple[torch.Tensor, Any]:
        advantages, values = self.network.logits_and_value(torch.as_tensor(obs))
        return values.unsqueeze(1) + advantages, state


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", help="zoomout or animal_rummy")
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--steps", type=int, default=60_000, help="decisions of the learner")
    parser.add_argument("--learning-rate", type=float, default=5e-3, help="falls to 0 by the end")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="bot.onnx")
    args = parser.parse_args()
    torch.set_num_threads(1)  # more only slow down a network this small
    torch.manual_seed(args.seed)
    np.random.seed(args.seed)  # Tianshou explores with NumPy's global generator

    make_env = partial(MaskedCardEnv, args.game, players=args.players, shaping=0.15)
    envs = DummyVectorEnv([make_env] * NUM_ENVS)
    envs.seed(args.seed * NUM_ENVS)  # each env adds its index
    network = cardenvs.network(args.game, players=args.players)
    policy = DiscreteQLearningPolicy(
        model=DuelingQ(network), action_space=envs.action_space[0], eps_training=0.1
    )
    epochs = math.ceil(args.steps / STEPS_PER_EPOCH)
    schedule = LRSchedulerFactoryLinear(epochs, STEPS_PER_EPOCH, STEPS_PER_UPDATE)
    dqn = DQN(
        policy=policy,
        optim=AdamOptimizerFactory(lr=args.learning_rate).with_lr_scheduler_factory(schedule),
        gamma=0.9,  # in so short a run, the cards gained soon teach more than the distant result
        n_step_return_horizon=2,
        target_update_freq=20,
    )
    # After every collection the trainer scans the whole buffer, so a large one is slow.
    buffer = VectorReplayBuffer(30_000, NUM_ENVS, random_seed=args.seed)
    dqn.run_training(
        OffPolicyTrainerParams(
            training_collector=Collector(dqn, envs, buffer, exploration_noise=True),
            max_epochs=epochs,
            epoch_num_steps=STEPS_PER_EPOCH,
            collection_step_num_env_steps=STEPS_PER_COLLECTION,
            batch_size=512,
            update_step_num_gradient_steps_per_sample=1 / STEPS_PER_UPDATE,
        )
    )

    cardenvs.export(network, args.out, game=args.game, players=args.players)
    print(f"Wrote {args.out}")


if __name__ == "__main__":
    main()
