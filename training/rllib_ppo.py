"""Train RLlib's PPO against `expert`, with action masks, and export the bot."""

import time
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any

import click
import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.learner import Learner
from ray.rllib.core.rl_module import RLModule, RLModuleSpec
from ray.tune import register_env

import cardenvs
from cardenvs.core.files import check_writable
from cardenvs.learn.libraries.local_ray import local_ray
from cardenvs.learn.libraries.rllib import MaskedModule, MaskedVectorEnv
from cardenvs.learn.libraries.rllib_rollouts import RolloutPPO, RolloutRunner

DEFAULT_STEPS = 500_000
LEARNING_RATE = 1e-2
WARMUP = 0.08  # of the run; at the full rate, Adam's first steps can leave a weak bot for good
GAMES_PER_RUNNER = 512
STEPS_PER_GAME = 8  # between two updates
MINIBATCH = 512


def ppo_config(
    game: str, players: int, env_runners: int, seed: int, learning_rate: float = LEARNING_RATE
) -> PPOConfig:
    register_env("cardenvs", MaskedVectorEnv)
    task = {"game": game, "players": players}
    rules = {"opponents": "expert", "shaping": 0.15, "on_illegal": "raise"}
    return (
        PPOConfig(RolloutPPO)
        .environment("cardenvs", env_config=task | rules)
        .env_runners(
            env_runner_cls=RolloutRunner,
            num_env_runners=env_runners,
            num_envs_per_env_runner=GAMES_PER_RUNNER,
            gym_env_vectorize_mode="vector_entry_point",
        )
        .rl_module(rl_module_spec=RLModuleSpec(MaskedModule, model_config={"network": task}))
        .training(
            train_batch_size_per_learner=max(env_runners, 1) * GAMES_PER_RUNNER * STEPS_PER_GAME,
            minibatch_size=MINIBATCH,
            num_epochs=1,
            lr=learning_rate,
            gamma=1.0,  # a late win is worth as much as an early one
            lambda_=0.5,  # keeps later luck out of a move's credit
            clip_param=0.2,
            use_kl_loss=False,
            entropy_coeff=0.01,
            vf_loss_coeff=0.5,
            grad_clip=0.5,
        )
        .debugging(seed=seed)
    )


def set_learning_rate(learner: Learner, rate: float) -> None:
    for group in learner.get_optimizer().param_groups:
        group["lr"] = rate


def train(config: PPOConfig, steps: float, seconds: float) -> RLModule:
    algorithm = config.build_algo()
    start, progress = time.monotonic(), 0.0
    while progress < 1:
        # RLlib's own schedules count steps, and this budget may be in seconds.
        rate = config.lr * min(1 - progress, max(progress / WARMUP, 0.1))
        algorithm.learner_group.foreach_learner(partial(set_learning_rate, rate=rate))
        result = algorithm.train()["env_runners"]
        sampled = int(result["num_env_steps_sampled_lifetime"])
        elapsed = time.monotonic() - start
        progress = max(sampled / steps, elapsed / seconds)
        if algorithm.iteration % 25 == 0 or progress >= 1:
            reward = result.get("episode_return_mean", float("nan"))
            print(f"{sampled:>9,} steps {elapsed:5.0f} s  mean return {reward:+.2f}", flush=True)
    module = algorithm.get_module()
    algorithm.stop()
    return module


def connect(address: str | None, env_runners: int) -> AbstractContextManager[Any]:
    if address is None:
        return local_ray(cpus=max(env_runners, 1))
    try:
        return ray.init(address)
    except (ConnectionError, ValueError) as error:
        raise click.ClickException(f"cannot join a Ray at {address!r}: {error}") from None


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("game")
@click.option("--players", default=2, help="Seats at the table.")
@click.option("--steps", type=click.IntRange(1), help=f"Stop here.  [default: {DEFAULT_STEPS}]")
@click.option("--minutes", type=float, help="Stop after training this long, instead.")
@click.option("--learning-rate", default=LEARNING_RATE, help="Adam's, falling to 0 by the end.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0)
@click.option("--out", type=Path, default="bot.onnx", help="The bot file to write.")
@click.option("--address", help="A Ray cluster to join. Otherwise a local Ray starts.")
@click.option("--env-runners", type=click.IntRange(0), default=0, help="Processes that play.")
def main(
    game: str,
    players: int,
    steps: int | None,
    minutes: float | None,
    learning_rate: float,
    seed: int,
    out: Path,
    address: str | None,
    env_runners: int,
) -> None:
    if steps is not None and minutes is not None:
        raise click.ClickException("give --steps or --minutes, not both")
    if minutes is not None and not 0 < minutes < torch.inf:
        raise click.ClickException("--minutes must be a finite number above 0")
    if not 0 <= learning_rate < torch.inf:
        raise click.ClickException("--learning-rate must be a finite number, 0 or more")
    budget = (torch.inf, minutes * 60) if minutes else (steps or DEFAULT_STEPS, torch.inf)
    torch.set_num_threads(1)  # idle threads would spin on the env runners' cores
    try:
        # Bad input should show before Ray starts.
        cardenvs.network(game, players=players)
        check_writable(out)
        with connect(address, env_runners):
            module = train(ppo_config(game, players, env_runners, seed, learning_rate), *budget)
        cardenvs.export(module.network, out, game, players=players)
    except cardenvs.CardEnvsError as error:
        raise click.ClickException(str(error)) from None
    print(f"Wrote {out}")


if __name__ == "__main__":
    main()
