"""New virtual environments, outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


class Place:
    """A virtual environment, and an empty folder to work in."""

    def __init__(self, folder, python=sys.executable):
        self.venv, self.work = folder / "venv", folder / "work"
        self.work.mkdir()
        subprocess.run([python, "-m", "venv", self.venv], check=True)
        self.bin = Path(sysconfig.get_path("scripts", "venv", {"base": self.venv}))
        self.env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(self, program, *words, before=(), **env):
        command = [*before, self.bin / program, *map(str, words)]
        done = subprocess.run(
            command, cwd=self.work, env=self.env | env, capture_output=True, text=True, timeout=1800
        )
        assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-5000:]
        return done

    def install(self, *requirements):
        self.run("pip", "install", "--quiet", "--no-compile", *requirements)


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The working tree as a git repository of its own, so that uncommitted work is tested too."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("cardenvs", "policies"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
        subprocess.run([*git, *words], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="session")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", folder, repository]
    subprocess.run(build, check=True)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture
def new_place(tmp_path):
    return lambda *python: Place(tmp_path, *python)
