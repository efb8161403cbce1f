import pytest

from tests.libraries.scripts import check_script

# An illegal action only warns, so this is what shows that the masks are on.
pytestmark = [pytest.mark.library, pytest.mark.filterwarnings("error:.*forfeit")]


def test_the_script_exports_a_bot_that_plays(game, tmp_path):
    check_script("sb3_ppo.py", game, tmp_path)
