"""Measures the batch on a GPU beside Pgx's card games on the same one, for docs/performance.md."""

import math
import os
from importlib.metadata import version
from itertools import product

import torch
from page import publish, table
from stepping import pgx_stepper
from timing import Run, measure

import cardenvs
from cardenvs.core.game import Game
from cardenvs.engine.batch import Batch
from cardenvs.engine.scripts import Script
from cardenvs.games import GAMES

NUM_ENVS = 262_144
STEPS = 30  # between two waits for the GPU
ROUNDS, SECONDS = 9, 0.2
PEERS = ("kuhn_poker", "leduc_holdem", "sparrow_mahjong")
COMPARABLE = 8  # a peer's observation is, if ours is at most so many times its size


def ours(game: Game, players: int, opponent: Script | None = None) -> Run:
    """With an opponent, a step is the caller's move and the bots' moves up to its next one.

    That is another kernel, which needs several times as many registers.
    """
    controllers = [None] if opponent is None else [None, opponent]
    games = Batch(
        game, game.options(players=players), NUM_ENVS, controllers=controllers, device="cuda"
    )
    if opponent is not None:
        games.set_lineups([0, *[1] * (players - 1)])
    games.reset()

    def run() -> int:
        for _ in range(STEPS):
            games.step_unchecked(games.random_actions())
        torch.cuda.synchronize()
        return STEPS * NUM_ENVS

    for _ in range(10):  # past the first deal, until the games are at all stages
        run()
    return run


def pgx_game(name: str) -> tuple[Run, int]:
    """Its run, and the size of its observation."""
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # or JAX takes most of the card
    import jax

    if jax.default_backend() != "gpu":
        raise SystemExit(
            "JAX does not see the GPU; install its CUDA build, as `make bench-gpu` does"
        )
    next_state = pgx_stepper(name, NUM_ENVS)

    def run() -> int:
        for _ in range(STEPS):
            state = next_state()
        jax.block_until_ready(state)
        return STEPS * NUM_ENVS

    return run, math.prod(next_state().observation.shape[1:])


def main() -> None:
    own = {
        f"{game.title}, {players} players": (ours(game, players), game.observation.size)
        for game in GAMES
        for players in (2, 6)
    }
    peers = {f"Pgx `{name}`": pgx_game(name) for name in PEERS}
    with_bots = {
        f"{game.title}, {players} players, against `{bot.name.lower()}`": (
            ours(game, players, bot),
            game.observation.size,
        )
        for game, players, bot in product(GAMES, (2, 6), (Script.GREEDY, Script.EXPERT))
    }
    runs = {name: run for name, (run, _) in (own | with_bots | peers).items()}
    rates = measure(runs, ROUNDS, SECONDS)

    rows = []
    for name, (_, size) in own.items():
        rivals = [peer for peer, (_, theirs) in peers.items() if theirs * COMPARABLE >= size]
        lead = ", ".join(f"{rates[name].over(rates[peer]):.2f}x {peer}" for peer in rivals)
        rows.append([name, str(size), str(rates[name]), lead])
    for name, (_, size) in (with_bots | peers).items():
        rows.append([name, str(size), str(rates[name]), ""])
    header = ["Game", "Observation", "Steps a second", "Over like peers"]
    versions = ", ".join(f"{name} {version(name)}" for name in ("numba", "torch", "jax", "pgx"))
    setting = (
        f"Measured with {NUM_ENVS:,} games on {torch.cuda.get_device_name()}, with {versions}."
    )
    publish("performance.md", "gpu", f"{table(header, rows)}\n\n{setting}")


if __name__ == "__main__":
    try:
        main()
    except cardenvs.CardEnvsError as error:
        raise SystemExit(str(error)) from None
