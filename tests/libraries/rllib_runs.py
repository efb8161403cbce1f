"""What test_rllib.py runs inside the namespace: `python -m` this, a function, its arguments."""

import os
import subprocess
import sys
import warnings
from pathlib import Path
from unittest.mock import patch

import numpy as np

import cardenvs
from cardenvs.games import GAMES

ADDRESS = "127.0.0.1:6379"


def train(game, players, out, *more):
    import ray
    import torch
    from ray.rllib.algorithms.ppo import PPO

    from training import rllib_ppo

    learned, runners = [], set()
    stop = PPO.stop

    def note_and_stop(algorithm):
        learned.append(algorithm.learner_group._learner.module["default_policy"])
        runners.update(
            algorithm.env_runner_group.foreach_env_runner(
                lambda runner: os.getpid(), local_env_runner=False
            )
        )
        stop(algorithm)

    arguments = [game, "--players", players, "--out", out, "--env-runners", "2", *more]
    with patch.object(PPO, "stop", note_and_stop):
        rllib_ppo.main(arguments, standalone_mode=False)
    assert len(runners - {os.getpid()}) == 2
    assert not ray.is_initialized()

    games = cardenvs.batch(game, 256, seed=1, players=int(players))
    step = games.reset()
    for _ in range(10):
        step = games.step(games.random_actions())
    observations, masks = step.observation, step.action_mask
    seen = {"observations": torch.tensor(observations), "action_mask": torch.tensor(masks)}
    logits = learned[0].forward_inference({"obs": seen})["action_dist_inputs"]
    bot = cardenvs.load_bot(out, game, players=int(players))
    exported = bot.probabilities(observations, masks)
    np.testing.assert_allclose(exported, logits.softmax(dim=1), atol=1e-4)


def train_on_a_cluster(*arguments):
    start_head()
    train(*arguments, "--address", ADDRESS)
    assert len(list(Path(os.environ["RAY_TMPDIR"], "ray").glob("session_2*"))) == 1


def start_head():
    """As docs/libraries.md starts one, but on loopback. It ends with the process namespace."""
    Path.home().joinpath("ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    os.environ.update(
        RAY_USAGE_STATS_ENABLED="0",
        RAY_USAGE_STATS_REPORT_URL="",
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
    )
    ray = Path(sys.executable).with_name("ray")
    options = ["--port=6379", "--num-cpus=2", "--include-dashboard=false"]
    subprocess.run([ray, "get-auth-token", "--generate"], check=True, stdout=subprocess.DEVNULL)
    subprocess.run([ray, "start", "--head", *options], check=True)


def wrap_pettingzoo():
    from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
    from ray.rllib.utils.pre_checks.env import check_multiagent_environments

    rng = np.random.default_rng(0)
    for game in GAMES:
        for players in (2, 5):
            env = PettingZooEnv(cardenvs.env(game.name, players=players, render_mode="ansi"))
            with warnings.catch_warnings(action="ignore"):  # it steps without the mask
                for _ in range(20):
                    check_multiagent_environments(env)
            seen, _ = env.reset(seed=0)
            assert env.render()
            terminated = {"__all__": False}
            while not terminated["__all__"]:
                ((agent, view),) = seen.items()
                assert env.get_observation_space(agent).contains(view)
                action = rng.choice(np.flatnonzero(view["action_mask"]))
                seen, rewards, terminated, truncated, _ = env.step({agent: action})
                assert not any(truncated.values())
            assert len(rewards) == players
            assert max(rewards.values()) > 0
            assert abs(sum(rewards.values())) < 1e-6


def refuse_bad_input():
    from click.testing import CliRunner

    from training import rllib_ppo

    for arguments, complaint in [
        ("chess", "chess"),
        ("zoomout --players 9", "players"),
        ("zoomout --steps 5 --minutes 1", "not both"),
        ("zoomout --minutes nan", "--minutes"),
        ("zoomout --learning-rate -1", "--learning-rate"),
        ("zoomout --learning-rate nan", "--learning-rate"),
        ("zoomout --out missing/bot.onnx", "folder is missing"),
        ("zoomout --address nonsense", "cannot join"),
    ]:
        result = CliRunner().invoke(rllib_ppo.main, arguments)
        assert result.exit_code == 1, arguments
        (line,) = result.output.splitlines()
        assert complaint in line
    assert not list(Path(os.environ["RAY_TMPDIR"]).glob("ray/session_*"))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
