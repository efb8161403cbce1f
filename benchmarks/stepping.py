"""Random players in our environments and in the peers'.

Each function sets up, and returns a `Run`: a short burst of play that returns its number of steps.
A step is one decision, with the observation and the mask delivered to Python.
"""

import random
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
import pettingzoo
from timing import Run

import cardenvs
from cardenvs.games import find_game

BURST = 500


def batch(game: str, players: int, num_envs: int, threads: int = 1) -> Run:
    games = cardenvs.batch(game, num_envs, players=players, seed=0, threads=threads)
    games.reset()

    def run() -> int:
        games.step(games.random_actions())
        return num_envs

    for _ in range(300):  # past the first deal, until the games are at all stages
        run()
    return run


def buffer_fill(game: str, players: int, num_envs: int) -> Run:
    """The limit: fill a batch's output buffers, and do nothing else."""
    buffers = cardenvs.batch(game, num_envs, players=players).reset()

    def run() -> int:
        for buffer in buffers:
            buffer.fill(0)
        return num_envs

    return run


def _random_legal(mask: Any) -> int:
    legal = mask.nonzero()[0]
    return int(legal[random.randrange(len(legal))])


def _aec_loop(env: Any) -> Run:
    env.reset(seed=0)

    def run() -> int:
        steps = 0
        while steps < BURST:
            env.reset()
            for _ in env.agent_iter():
                seen, _, terminated, truncated, _ = env.last()
                done = terminated or truncated
                env.step(None if done else _random_legal(seen["action_mask"]))
                steps += not done
        return steps

    return run


def aec(game: str, players: int) -> Run:
    return _aec_loop(cardenvs.env(game, players=players))


def single_agent(game: str, players: int) -> Run:
    """Only the learner's steps count, though the time includes the moves of `greedy`."""
    name = find_game(game).gymnasium_name
    env = gymnasium.make(f"cardenvs/{name}-v0", players=players, opponents="greedy")
    env.reset(seed=0)

    def run() -> int:
        steps = 0
        while steps < BURST:
            _, info = env.reset()
            terminated = False
            while not terminated:
                _, _, terminated, _, info = env.step(_random_legal(info["action_mask"]))
                steps += 1
        return steps

    return run


def vector(game: str, players: int, num_envs: int = 256) -> Run:
    name = find_game(game).gymnasium_name
    envs = gymnasium.make_vec(f"cardenvs/{name}-v0", num_envs, players=players)
    envs.reset(seed=0)

    def run() -> int:
        envs.step(envs.action_masks().argmax(axis=1))
        return num_envs

    return run


def arena(game: str, players: int, bot: Any, games: int = 2040, rival: Any = None) -> Run:
    """Its steps are whole games."""
    loaded = cardenvs.load_bot(bot, game, players=players)
    return lambda: (
        cardenvs.compare(game, [loaded, rival or loaded], players=players, games=games).games
    )


def texas_holdem() -> Run:
    return _aec_loop(pettingzoo.make("aec", "classic/texas_holdem-v4"))


def crazy_eights() -> Run:
    import pyspiel

    game = pyspiel.load_game("crazy_eights")

    def run() -> int:
        steps = 0
        while steps < BURST:
            state = game.new_initial_state()
            while not state.is_terminal():
                if not state.is_chance_node():
                    state.observation_tensor()
                    state.legal_actions_mask()
                    steps += 1
                # Its chance outcomes are equally likely, so this is also the quickest fair deal.
                state.apply_action(random.choice(state.legal_actions()))
        return steps

    return run


def uno() -> Run:
    import rlcard

    env = rlcard.make("uno", config={"seed": 0})

    def run() -> int:
        steps = 0
        while steps < BURST:
            state, _ = env.reset()
            while not env.is_over():
                state, _ = env.step(random.choice(list(state["legal_actions"])))
                steps += 1
        return steps

    return run


def pgx_stepper(game: str, num_envs: int) -> Callable[[], Any]:
    """Choosing, stepping and dealing anew in one compiled call, which gives the next state."""
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make(game)
    step = jax.vmap(auto_reset(env.step, env.init))

    @jax.jit
    def advance(state: Any, key: Any) -> Any:
        key, choosing, dealing = jax.random.split(key, 3)
        actions = act_randomly(choosing, state.legal_action_mask)
        return step(state, actions, jax.random.split(dealing, num_envs)), key

    key = jax.random.key(0)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, num_envs))

    def next_state() -> Any:
        nonlocal state, key
        state, key = advance(state, key)
        return state

    return next_state


def pgx_batch(game: str, num_envs: int) -> Run:
    """JAX may use every core."""
    next_state = pgx_stepper(game, num_envs)

    def run() -> int:
        state = next_state()
        np.asarray(state.observation), np.asarray(state.legal_action_mask)
        return num_envs

    return run
