import numpy as np
import pytest

import cardenvs
from tests.libraries import scripts


@pytest.mark.slow
def test_the_script_learns_and_its_bot_plays(tmp_path):
    path = scripts.train("recurrent_ppo.py", "animal_rummy", tmp_path, 250_000)
    scripts.check_plays(path, "animal_rummy")
    # Sampled, since an untrained network's best move can pass by the luck of its weights.
    bot = cardenvs.load_bot(path, "animal_rummy", players=3, deterministic=False)
    report = cardenvs.compare("animal_rummy", [bot, "random"], players=3, games=900, seed=0)
    assert report.results[0].win_share > 0.45

    match = cardenvs.match("animal_rummy", players=3, seed=0)
    view, blank = match.observe(match.seat), bot.initial_memory()
    assert not np.allclose(bot.probabilities(*view, blank), bot.probabilities(*view, blank + 1))
