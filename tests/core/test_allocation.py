import tracemalloc

import cardenvs


def test_stepping_allocates_nothing_that_grows_with_the_batch(game):
    """Kernels cannot allocate at all. Python still makes a few small objects for each call."""
    games = cardenvs.batch(game.id, 20_000, seed=0)
    games.reset()
    games.step(games.random_actions())
    tracemalloc.start()
    for _ in range(20):
        games.step(games.random_actions())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000  # a byte for each game would be 20,000
