"""Enters every game in Gymnasium's and PettingZoo's registries."""

from functools import partial
from types import SimpleNamespace
from typing import Any

import gymnasium
import pettingzoo

from cardenvs.core.game import Game
from cardenvs.envs.aec import CardEnv, parallel_env


def register(game: Game, built_in: bool = True) -> tuple[str, SimpleNamespace]:
    """Returns a name such as `zoomout_v0`, and what PettingZoo's users expect of that module."""
    # A new process knows only the built-in names. Unpickling another game imports its package.
    known_as: Any = game.id if built_in else game
    keywords = {"game": known_as}
    gymnasium.register(
        f"cardenvs/{game.gymnasium_name}-v{game.version}",
        entry_point="cardenvs.envs.single_agent:SingleAgentEnv",
        vector_entry_point="cardenvs.envs.vector:CardVectorEnv",
        kwargs=keywords,
    )
    pettingzoo.register("aec", f"cardenvs/{game.id}", CardEnv, kwargs=keywords)
    pettingzoo.register("parallel", f"cardenvs/{game.id}", parallel_env, kwargs=keywords)
    aec = partial(CardEnv, known_as)
    module = SimpleNamespace(env=aec, raw_env=aec, parallel_env=partial(parallel_env, known_as))
    return f"{game.name}_v{game.version}", module
