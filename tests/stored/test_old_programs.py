"""Release 1's scripts, example game, manual and list of names, unchanged, on today's package."""

import pickle
import pkgutil
import re
import subprocess
import sys
import zipfile
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest

import cardenvs
from cardenvs import moved
from tests.stored import public_names

torch = pytest.importorskip("torch")  # the install tests also run without it

SAMPLES = Path(__file__).parent / "samples"
PROGRAMS = zipfile.ZipFile(SAMPLES / "programs-release-1.zip")
IN_OTHER_ENVIRONMENTS = re.compile("rllib|_ray|tianshou|torchrl")


def test_every_name_keyword_flag_and_route_is_still_offered():
    def parts(line):
        return re.findall(r"[^(), ]+", line)

    today = [parts(line) for line in public_names.public_names()]
    for line in PROGRAMS.read("tests/stored/public_names.txt").decode().splitlines():
        old = parts(line)
        in_order = ([part for part in new if part in old] for new in today)
        assert old in in_order, line


def test_all_that_they_import_or_name_is_found():
    text = "".join(PROGRAMS.read(name).decode() for name in PROGRAMS.namelist())
    imports = re.findall(r"^from (cardenvs\S*) import (.+)", text, re.MULTILINE)
    wanted = {f"{module}:{name}" for module, names in imports for name in names.split(", ")}
    wanted |= set(re.findall(r"`(cardenvs(?:\.\w+){2,})", text))
    found = [
        pkgutil.resolve_name(name) for name in wanted if not IN_OTHER_ENVIRONMENTS.search(name)
    ]
    assert len(found) > 50


@pytest.mark.parametrize("old", [m for m in moved.MODULES if not IN_OTHER_ENVIRONMENTS.search(m)])
def test_a_moved_module_has_the_names_of_its_new_homes(old):
    module = import_module(f"cardenvs.{old}")
    for home in moved.MODULES[old].split():
        for name, thing in vars(import_module(f"cardenvs.{home}")).items():
            if getattr(thing, "__module__", None) == f"cardenvs.{home}":
                assert getattr(module, name) is thing
    with pytest.raises(AttributeError, match="nonsense"):
        _ = module.nonsense


def test_renamed_keywords_and_methods_work_under_their_old_names():
    from cardenvs.learn.actor_critic import PlainNetwork
    from cardenvs.learn.selfplay import Settings

    assert replace(Settings(games=3), minibatch=5) == Settings(num_envs=3, minibatch_size=5)

    class Blind(PlainNetwork):
        def perceive(self, observation):
            return super().perceive(observation) * 0

    game = cardenvs.GAMES[0]
    logits, _ = Blind(game, 4).judge(torch.ones(1, game.observation.size))
    assert not logits.any()


def test_a_pickled_match_and_network_still_play():
    match, network, weights, logits = pickle.loads((SAMPLES / "pickles-release-1.pkl").read_bytes())
    match.step(match.legal_actions()[0])
    rebuilt = cardenvs.network(match.game.id)
    rebuilt.load_state_dict(weights)
    for each in (network, rebuilt):
        assert torch.allclose(each(torch.tensor(match.observe(0)[0][None])), logits, atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "training/champion.py zoomout --scale 0.0002 --out bot.onnx",
        "training/sb3_ppo.py animal_rummy --steps 4096 --out bot.onnx",
        "-m tests.games.tricks play tricks --watch --against search@8",
    ],
)
def test_the_programs_run(line, tmp_path):
    PROGRAMS.extractall(tmp_path)
    command = [sys.executable, *line.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "bot.onnx").exists() or "the game!" in done.stdout
