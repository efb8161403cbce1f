"""What docs/libraries.md says of other people's wrappers and tutorials, beyond its examples."""

import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from pettingzoo.utils import BaseWrapper

import cardenvs

# An illegal action only warns, so this is what shows that the masks are on.
pytestmark = [pytest.mark.library, pytest.mark.filterwarnings("error:.*forfeit")]


class AllSeatsAsOne(BaseWrapper, gymnasium.Env):
    """Asks of an env all that the wrapper of PettingZoo's SB3 tutorial does."""

    def __init__(self, env):
        super().__init__(env)
        self.observation_space = env.observation_space("player_0")["observation"]
        self.action_space = env.action_space("player_0")

    def seen(self):
        observation, mask = self.env.observe(self.agent_selection).values()
        return observation, mask

    def reset(self, seed=None, options=None):
        self.env.reset(seed, options)
        return self.seen()[0], {}

    def step(self, action):
        mover = self.agent_selection
        self.env.step(action)
        by_agent = self._cumulative_rewards, self.terminations, self.truncations, self.infos
        return self.seen()[0], *(each[mover] for each in by_agent)


def test_maskable_ppo_trains_on_the_aec_env_as_in_pettingzoos_tutorial(game):
    from sb3_contrib import MaskablePPO
    from sb3_contrib.common.wrappers import ActionMasker

    aec = getattr(cardenvs, f"{game.name}_v0").env()
    env = ActionMasker(AllSeatsAsOne(aec), lambda env: env.seen()[1])
    model = MaskablePPO("MlpPolicy", env, n_steps=768, n_epochs=1, seed=0).learn(768)
    assert {episode["r"] for episode in model.ep_info_buffer} & {-1, 1}


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("agent_indicator_v0", ()),
        ("delay_observations_v0", (1,)),
        ("flatten_v0", ()),
        ("frame_stack_v1", (3,)),
        ("max_observation_v0", (2,)),
        ("pad_observations_v0", ()),
        ("reshape_v0", ((13, 69),)),
    ],
)
@pytest.mark.parametrize("make", [cardenvs.env, cardenvs.parallel_env], ids=["aec", "parallel"])
def test_supersuits_observation_wrappers_play_a_whole_game(make, name, arguments):
    import supersuit

    env = supersuit.dtype_v0(make("zoomout", rounds=1, mask_in_info=True), np.float32)
    env = getattr(supersuit, name)(supersuit.normalize_obs_v0(env), *arguments)
    started = env.reset(seed=0)
    while env.agents:
        agent = env.unwrapped.agent_selection
        if make is cardenvs.env:
            observation, _, over, _, info = env.last()
            env.step(None if over else info["action_mask"].argmax())
        else:
            observation, info = started[0][agent], started[-1][agent]
            started = env.step(dict.fromkeys(env.agents, info["action_mask"].argmax()))
        assert observation in env.observation_space(agent)
    assert env.unwrapped.match.over


def test_the_long_id_works_in_a_process_that_never_imported_the_package():
    code = "import gymnasium; gymnasium.make('cardenvs:cardenvs/ZoomOut-v0').reset()"
    subprocess.run([sys.executable, "-c", code], check=True)
