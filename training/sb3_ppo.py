"""Train a bot against `expert` with sb3-contrib's MaskablePPO."""

import argparse

import torch
from sb3_contrib import MaskablePPO

import cardenvs
from cardenvs.learn.libraries.sb3_policy import CardPolicy

NUM_ENVS = 128
ROLLOUT_STEPS = 16
MINIBATCH = 256


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", help="zoomout or animal_rummy")
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--steps", type=int, default=300_000, help="decisions of the learner")
    parser.add_argument("--learning-rate", type=float, default=8e-3, help="falls to 0 by the end")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="bot.onnx")
    args = parser.parse_args()
    torch.set_num_threads(1)  # more only slow down a network this small

    env = cardenvs.sb3_vec_env(
        args.game, NUM_ENVS, opponents="expert", players=args.players, shaping=0.1
    )
    model = MaskablePPO(
        CardPolicy,
        env,
        policy_kwargs={"kind": "sparse"},
        learning_rate=lambda left: args.learning_rate * max(left, 0),  # the last rollout overshoots
        n_steps=ROLLOUT_STEPS,
        batch_size=MINIBATCH,
        n_epochs=1,
        gamma=1.0,  # a late win is worth as much as an early one
        gae_lambda=0.7,  # keeps later luck out of a move's credit
        ent_coef=0.01,
        seed=args.seed,
        device="cpu",
        verbose=1,
    )
    model.learn(args.steps, log_interval=50)
    cardenvs.export(model, args.out, game=args.game)
    print(f"Wrote {args.out}")


if __name__ == "__main__":
    main()
