"""Plays the environments as their users do."""

import random

import gymnasium
import numpy as np


def make_gym(game, **keywords):
    return gymnasium.make(f"cardenvs/{game.gymnasium_name}-v{game.version}", **keywords).unwrapped


def random_action(mask, rng):
    return rng.choice(np.flatnonzero(mask).tolist())


def aec_steps(env, seed=0):
    """Play on with random moves, and yield what each agent is told before it acts."""
    rng = random.Random(seed)
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, info = env.last()
        yield agent, observation, reward, terminated, truncated, info
        env.step(None if terminated else random_action(observation["action_mask"], rng))


def gym_steps(env, seed=0):
    """Play on with random moves, and yield what each step returns."""
    rng, terminated = random.Random(seed), False
    while not terminated:
        step = env.step(random_action(env.action_masks(), rng))
        terminated = step[2]
        yield step


def aec_story(env):
    """The rest of the game, in a form that compares with ==."""
    return [(agent, seen["observation"].tobytes(), pay) for agent, seen, pay, *_ in aec_steps(env)]


def gym_story(env):
    return [(observation.tobytes(), reward) for observation, reward, *_ in gym_steps(env)]


def result(match):
    """Each seat's unshaped reward."""
    players, winners = match.options.players, match.winners
    shares = [(seat in winners) / len(winners) for seat in range(players)]
    return [(players * share - 1) / (players - 1) for share in shares]
