import json
import sys

import pytest
from click.testing import CliRunner

import cardenvs
from cardenvs.cli import main
from tests.arena.submissions import FIRST_LEGAL, submit

GAME = "animal_rummy"


@pytest.mark.parametrize("isolate", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_each_file_imports_its_own_neighbors_early_or_late(tmp_path, isolate):
    code = """
        import utils
        class Bot:
            def act(self, observation, mask):
                import late, utils as again
                assert again is utils and utils.OWNER == late.OWNER == {0!r}
                return mask.argmax()
    """
    files = [
        submit(tmp_path, name, code.format(name), utils=f"OWNER={name!r}", late=f"OWNER={name!r}")
        for name in ("ann", "bob")
    ]
    path = sys.path.copy()
    report = cardenvs.compare(GAME, [*files, files[0]], games=2, ratings=False, isolate=isolate)
    assert [result.bot for result in report.results] == [*files, f"{files[0]} #2"]
    assert len({bot["sha256"] for bot in report.bots}) == 2
    assert sys.path == path and not {"agent", "utils", "late"} & sys.modules.keys()


def test_a_file_can_name_its_bot_and_its_printing_spares_the_json(tmp_path):
    file = submit(
        tmp_path, "ann", "def mine(o, mask): print('hm', flush=True); return mask.argmax()"
    )
    result = CliRunner().invoke(
        main, ["arena", GAME, f"{file}:mine", "easy", "--games=2", "--json"]
    )
    assert json.loads(result.stdout)["results"][0]["bot"] == f"{file}:mine"
    assert "hm" in result.stderr


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = 1", "no class Bot and no function act"),
        ("\nx = 1\ndef act(", r"SyntaxError.*agent.py, line 2"),
        ("import sys\nsys.exit()", r"SystemExit.*agent.py, line 2"),
    ],
)
def test_a_file_that_does_not_load_is_refused_with_the_place(tmp_path, code, message):
    with pytest.raises(cardenvs.CardEnvsError, match=f"cannot load .*{message}"):
        cardenvs.compare(GAME, [submit(tmp_path, "ann", code), "easy"])


def test_a_missing_file_is_refused_even_if_failures_forfeit(tmp_path):
    bots = [submit(tmp_path, "ann", FIRST_LEGAL), "nobody/agent.py"]
    with pytest.raises(cardenvs.CardEnvsError, match="there is no file 'nobody"):
        cardenvs.compare(GAME, bots, on_failure="forfeit")
