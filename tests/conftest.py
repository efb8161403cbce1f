import pytest

from cardenvs.games import GAMES

collect_ignore = ["soak"]  # unless it is named, as `make test-soak` does

# Helpers that assert get pytest's detailed messages too.
pytest.register_assert_rewrite(
    "tests.games.animal_rummy.inspector",
    "tests.games.forgery",
    "tests.games.inspection",
    "tests.games.table",
    "tests.games.zoomout.inspector",
    "tests.referee.bridge",
)


@pytest.fixture(params=GAMES, ids=lambda game: game.name)
def game(request):
    """Runs a test once for each registered game."""
    return request.param
