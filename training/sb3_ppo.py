"""Train a bot against `greedy` with sb3-contrib's MaskablePPO and its stock MlpPolicy."""

import argparse

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.utils import LinearSchedule

import cardenvs
from cardenvs.games import GAMES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=[game.name for game in GAMES])
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--steps", type=int, default=600_000, help="decisions of the learner")
    parser.add_argument("--learning-rate", type=float, default=3e-3, help="falls to 0 by the end")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="bot.onnx")
    args = parser.parse_args()
    torch.set_num_threads(1)  # more only slow down a network this small

    env = cardenvs.sb3_vec_env(args.game, num_envs=512, players=args.players, shaping=0.15)
    model = MaskablePPO(
        "MlpPolicy",
        env,
        learning_rate=LinearSchedule(args.learning_rate, 0.0, end_fraction=1.0),
        n_steps=8,
        batch_size=512,
        n_epochs=1,
        gamma=1.0,  # a late win is worth as much as an early one
        gae_lambda=0.8,
        ent_coef=0.01,
        seed=args.seed,
        device="cpu",
        verbose=1,
    )
    model.learn(args.steps, log_interval=25)
    cardenvs.export(model, args.out, game=args.game, players=args.players)
    print(f"Wrote {args.out}")


if __name__ == "__main__":
    main()
