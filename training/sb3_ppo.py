"""Train a bot against `expert` with sb3-contrib's MaskablePPO."""

import argparse
import math

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback

import cardenvs
from cardenvs.learn.libraries.sb3_policy import CardPolicy

NUM_ENVS = 512
ROLLOUT_STEPS = 8
MINIBATCH = 512
WARMUP_UPDATES = 10  # at the full rate, Adam's first steps can leave a weak bot for good
ENTROPY_START, ENTROPY_END = 0.02, 0.003


class Schedules(BaseCallback):
    """Sets the learning rate and the entropy bonus of each update."""

    def __init__(self, learning_rate: float, steps: int) -> None:
        super().__init__()
        self.learning_rate = learning_rate
        self.updates = math.ceil(steps / (NUM_ENVS * ROLLOUT_STEPS))

    def _on_rollout_start(self) -> None:
        done = self.model.num_timesteps // (NUM_ENVS * ROLLOUT_STEPS)
        remaining = 1 - done / self.updates
        rate = self.learning_rate * remaining * min(1, (done + 1) / WARMUP_UPDATES)
        self.model.lr_schedule = lambda _: rate
        self.model.ent_coef = ENTROPY_END + (ENTROPY_START - ENTROPY_END) * remaining

    def _on_step(self) -> bool:
        return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", help="zoomout or animal_rummy")
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--steps", type=int, default=600_000, help="decisions of the learner")
    parser.add_argument("--learning-rate", type=float, default=1e-2, help="falls to 0 by the end")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="bot.onnx")
    args = parser.parse_args()
    torch.set_num_threads(1)  # more only slow down a network this small

    env = cardenvs.sb3_vec_env(
        args.game, NUM_ENVS, opponents="expert", players=args.players, shaping=0.15
    )
    model = MaskablePPO(
        CardPolicy,
        env,
        policy_kwargs={"players": args.players},
        n_steps=ROLLOUT_STEPS,
        batch_size=MINIBATCH,
        n_epochs=1,
        gamma=1.0,  # a late win is worth as much as an early one
        gae_lambda=0.5,  # keeps later luck out of a move's credit
        seed=args.seed,
        device="cpu",
        verbose=1,
    )
    model.learn(args.steps, Schedules(args.learning_rate, args.steps), log_interval=50)
    cardenvs.export(model, args.out, game=args.game, players=args.players)
    print(f"Wrote {args.out}")


if __name__ == "__main__":
    main()
