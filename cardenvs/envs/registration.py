"""Enters every game in Gymnasium's and PettingZoo's registries."""

from functools import partial
from types import SimpleNamespace

import gymnasium
import pettingzoo

from cardenvs.core.game import Game
from cardenvs.envs.aec import CardEnv, parallel_env


def register(game: Game) -> SimpleNamespace:
    """Returns what PettingZoo's users expect of a module such as `zoomout_v0`."""
    keywords = {"game": game.id}
    gymnasium.register(
        f"cardenvs/{game.gymnasium_name}-v{game.version}",
        entry_point="cardenvs.envs.single_agent:SingleAgentEnv",
        vector_entry_point="cardenvs.envs.vector:CardVectorEnv",
        kwargs=keywords,
    )
    pettingzoo.register("aec", f"cardenvs/{game.id}", CardEnv, kwargs=keywords)
    pettingzoo.register("parallel", f"cardenvs/{game.id}", parallel_env, kwargs=keywords)
    aec = partial(CardEnv, game.id)
    return SimpleNamespace(env=aec, raw_env=aec, parallel_env=partial(parallel_env, game.id))
