import functools
import random
import sys

import numpy as np
import pytest
from click.testing import CliRunner, Result

from cardenvs.games import GAMES

collect_ignore = ["soak"]  # unless it is named, as `make test-soak` does

# Helpers that assert get pytest's detailed messages too.
pytest.register_assert_rewrite(
    "tests.games.animal_rummy.inspector",
    "tests.games.inspection",
    "tests.games.table",
    "tests.games.zoomout.inspector",
    "tests.libraries.scripts",
    "tests.referee.bridge",
)

# Before 8.2, click's runner gives standard error either by itself or in `output`, but not both.
if hasattr(CliRunner(), "mix_stderr"):
    CliRunner.__init__ = functools.partialmethod(CliRunner.__init__, mix_stderr=False)
    Result.output = property(lambda result: result.stdout + result.stderr)


def pytest_addoption(parser):
    parser.addoption("--tenth", action="store_true", help="shorten the referee and the soak")


@pytest.fixture
def scaled(request):
    """A count of the referee or the soak, or a tenth of it."""
    return lambda count: count // 10 if request.config.getoption("tenth") else count


@pytest.fixture(params=GAMES, ids=lambda game: game.name)
def game(request):
    """Runs a test once for each registered game."""
    return request.param


@pytest.fixture(autouse=True, scope="session")
def state_folder(tmp_path_factory):
    """No server that a test starts keeps its tables among the user's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CARDENVS_STATE", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(autouse=True)
def same_luck_each_run(request, monkeypatch):
    """What a test leaves unseeded still differs from call to call, but not from run to run."""
    luck = random.Random(request.node.nodeid)
    monkeypatch.setattr("secrets.randbits", luck.getrandbits)
    monkeypatch.setattr("secrets.randbelow", luck.randrange)
    monkeypatch.setattr("numpy.random.bit_generator.randbits", luck.getrandbits)
    random.seed(luck.getrandbits(32))
    np.random.seed(luck.getrandbits(32))
    if torch := sys.modules.get("torch"):
        torch.manual_seed(luck.getrandbits(32))
