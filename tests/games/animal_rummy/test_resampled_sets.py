import numpy as np
import pytest

import cardenvs


@pytest.mark.parametrize("players", [2, 3, 6])
def test_a_resampled_table_gives_each_seat_as_many_laid_cards_as_it_has(players):
    bot = cardenvs.load_bot("greedy", "animal_rummy", seed=0)
    for seed in range(20):
        match = cardenvs.match("animal_rummy", players=players, seed=seed)
        while not match.over:
            match.step(bot.act(*match.observe(match.seat)))
            real, guessed = (m.states["laid_by"][0] for m in (match, match.resample(0, seed)))
            assert np.bitwise_count(guessed).tolist() == np.bitwise_count(real).tolist()
