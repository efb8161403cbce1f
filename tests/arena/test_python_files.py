import json
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import cardenvs
from cardenvs.cli import main
from tests.arena.submissions import FIRST_LEGAL, submit

GAME = "animal_rummy"


@pytest.mark.parametrize("isolate", [None, pytest.param(False, marks=pytest.mark.slow)])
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


def test_helpers_in_a_subfolder_and_relative_imports_are_each_entrants_own(tmp_path):
    code = """
        import pathlib, sys
        sys.path.insert(0, str(pathlib.Path(__file__).with_name("src")))
        import model
        from .choice import first
        def act(observation, mask):
            assert model.OWNER == pathlib.Path(__file__).parent.name
            return first(mask)
    """
    choice = "def first(mask): return mask.argmax()"
    files = [
        submit(tmp_path, "plain", code, choice=choice),
        submit(tmp_path, "package", code, choice=choice, __init__=""),
        submit(tmp_path, "team-3", code, choice=choice, __init__="from .agent import act"),
        submit(tmp_path, "json", code, choice=choice, __init__=""),
    ]
    for folder in (Path(file).parent for file in files):
        (folder / "src").mkdir()
        (folder / "src" / "model.py").write_text(f"OWNER = {folder.name!r}")
    (tmp_path / "course").mkdir()
    (tmp_path / "course" / "__init__.py").write_text(choice)
    files.append(submit(tmp_path / "course", "inner", f"from .. import first\n{FIRST_LEGAL}"))
    assert len(cardenvs.compare(GAME, files, games=2, ratings=False).results) == len(files)
