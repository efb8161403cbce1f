"""Train a bot against `expert` with TorchRL's PPO."""

import argparse
import math

import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import ExplorationType
from torchrl.modules import MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import cardenvs
from cardenvs.learn.libraries.torchrl import BatchedCardEnv
from cardenvs.learn.networks.actor_critic import ActorCritic

NUM_ENVS = 512
FRAMES_PER_BATCH = NUM_ENVS * 8
MINIBATCH = 512
WARMUP_BATCHES = 10  # at the full rate, Adam's first steps can leave a weak bot for good


class LogitsAndValue(torch.nn.Module):
    """One pass of the network serves the actor and the critic."""

    def __init__(self, network: ActorCritic) -> None:
        super().__init__()
        self.network = network

    def forward(self, observation: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        logits, values = self.network.logits_and_value(observation)
        return logits, values.unsqueeze(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", help="zoomout or animal_rummy")
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--steps", type=int, default=500_000, help="decisions of the learner")
    parser.add_argument("--learning-rate", type=float, default=1e-2, help="falls to 0 by the end")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="bot.onnx")
    args = parser.parse_args()
    torch.set_num_threads(1)  # more only slow down a network this small
    torch.manual_seed(args.seed)

    env = BatchedCardEnv(
        args.game, NUM_ENVS, opponents="expert", seed=args.seed, players=args.players, shaping=0.15
    )
    network = cardenvs.network(args.game, players=args.players)
    body = TensorDictModule(LogitsAndValue(network), ["observation"], ["logits", "value"])
    actor = ProbabilisticActor(
        body,
        in_keys={"logits": "logits", "mask": "action_mask"},
        out_keys=["action"],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = ValueOperator(torch.nn.Identity(), in_keys=["value"])  # the actor has just run
    # A late win is worth as much as an early one, and later luck stays out of a move's credit.
    advantage = GAE(gamma=1.0, lmbda=0.5, value_network=None)
    ppo = ClipPPOLoss(
        actor,
        critic,
        entropy_coeff=0.01,
        critic_coeff=0.5,
        loss_critic_type="l2",
        normalize_advantage=True,
        functional=False,
    )

    batches = math.ceil(args.steps / FRAMES_PER_BATCH)
    optimizer = torch.optim.Adam(network.parameters(), args.learning_rate, eps=1e-5, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda done: (1 - done / batches) * min(1, (done + 1) / WARMUP_BATCHES)
    )
    collector = Collector(
        env,
        actor,
        frames_per_batch=FRAMES_PER_BATCH,
        total_frames=batches * FRAMES_PER_BATCH,
        exploration_type=ExplorationType.RANDOM,
        auto_register_policy_transforms=False,
    )
    for number, batch in enumerate(collector, start=1):
        with torch.no_grad():
            last = body(batch["next"][:, -1])["value"].unsqueeze(1)
            batch["state_value"] = batch["value"]
            batch["next", "state_value"] = torch.cat([batch["value"][:, 1:], last], dim=1)
            frames = advantage(batch).exclude("next").reshape(-1)
        for rows in torch.randperm(FRAMES_PER_BATCH).split(MINIBATCH):
            losses = ppo(frames[rows])
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimizer.step()
        schedule.step()
        if number % 25 == 0:
            reward = batch["next", "reward"].sum() / batch["next", "done"].sum()
            print(f"{number * FRAMES_PER_BATCH:>9,} steps, reward per game {reward:+.2f}")
    collector.shutdown()

    cardenvs.export(network, args.out, game=args.game, players=args.players)
    print(f"Wrote {args.out}")


if __name__ == "__main__":
    main()
