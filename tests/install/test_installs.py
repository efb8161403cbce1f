"""The package as a stranger installs it."""

import json
import os
import shutil
import socket
import stat
import subprocess
import sys
import time
import tomllib
import urllib.request
import zipfile
from multiprocessing import get_all_start_methods

import pytest
from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

from tests.install.conftest import ROOT

pytestmark = pytest.mark.install

TORCH = "torch==2.13.0"  # as in the Makefile
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def rates_and_plays(place, game, bot):
    arena = place.run("cardenvs", "arena", game, bot, "random", "--games", 400, "--json")
    story = place.run("cardenvs", "play", game, "--watch", "--against", bot, "--seed", 0)
    assert "the game!" in story.stdout
    return json.loads(arena.stdout)["results"][0]["win_share"]


def served_page(place):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [place.bin / "cardenvs", "serve", "--port", str(port)]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(command, cwd=place.work, env=place.env) as server:
        try:
            while server.poll() is None:
                try:
                    return direct.open(f"http://127.0.0.1:{port}/", timeout=300).read().decode()
                except urllib.error.URLError as error:
                    assert isinstance(error.reason, ConnectionRefusedError)
                    time.sleep(0.5)
            pytest.fail("the server ended")
        finally:
            server.kill()


def trains_resumes_and_exports(place, name, *settings):
    train = "cardenvs", "train", "animal_rummy", "--out", f"{name}.onnx"
    place.run(*train, "--steps", 100_000, "--seed", 0, *settings)
    assert "Resuming" in place.run(*train, "--steps", 200_000, "--resume").stderr
    folder = place.work / "runs" / f"{name}-1"
    logs = [path.read_bytes() for path in folder.glob("events.out.tfevents.*")]
    assert [b"win_share/greedy" in log for log in logs] == [True, True]
    flags = "--game", "animal_rummy", "--out", "bot.onnx"
    place.run("cardenvs", "export", folder / "checkpoint.pt", *flags)
    assert rates_and_plays(place, "animal_rummy", "bot.onnx") > 0.6


def does_everything(place):
    trains_resumes_and_exports(place, "groups", "--set", "network=groups")
    assert "<html" in served_page(place)


def test_the_wheel_holds_every_file_of_the_package(wheel, repository):
    shipped = set(zipfile.ZipFile(wheel).namelist())
    files = [path for path in (repository / "cardenvs").rglob("*") if path.is_file()]
    assert {path.relative_to(repository).as_posix() for path in files} <= shipped
    assert {"cardenvs/py.typed", "cardenvs/policies/zoomout-champion-v1.onnx"} <= shipped
    assert {name.partition("/")[0].partition("-")[0] for name in shipped} == {"cardenvs"}


def test_from_a_wheel_first_without_torch_and_then_with_the_extras(wheel, new_place):
    place = new_place()
    place.install(wheel)
    assert "torch" not in place.run("pip", "list").stdout
    for game in ("zoomout", "animal_rummy"):
        assert rates_and_plays(place, game, "champion") > 0.7
    trains_resumes_and_exports(place, "sparse")
    place.install(TORCH, f"{wheel}[train,web]")
    does_everything(place)


def test_from_a_git_url(repository, new_place):
    place = new_place()
    place.install(f"git+{repository.as_uri()}")
    place.install(TORCH, "cardenvs[train,web]")
    does_everything(place)


def test_from_a_read_only_install_with_processes_that_start_cold_at_once(wheel, new_place):
    place = new_place()
    place.install(wheel)
    home = place.work / "home"
    home.mkdir()
    (package,) = place.venv.glob("**/site-packages/cardenvs")
    for path in [package, *package.rglob("*")]:
        path.chmod(path.stat().st_mode & ~stat.S_IWUSR)
    # Root writes anywhere, unless it gives that right up.
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    before = ["setpriv", "--bounding-set=-dac_override"] if as_root else []

    def crowd(method):
        script, caches = ROOT / "tests/install/crowd.py", str(home / method)
        done = place.run("python", script, method, before=before, XDG_CACHE_HOME=caches)
        assert len(set(done.stdout.split())) == 1
        return "compiling" in done.stderr

    for method in {"fork", "spawn"} & set(get_all_start_methods()):
        assert [crowd(method), crowd(method)] == [True, False]
    assert not list(package.rglob("*.nbi"))
    shutil.rmtree(home)
    home.mkdir(mode=0o500)  # now there is nowhere to keep compiled code
    assert crowd("spawn")


def passes_the_tests(place):
    """Those of the adapters and the bots, where other packages' versions matter most."""
    for folder in ("tests", "policies"):
        shutil.copytree(ROOT / folder, place.work / folder)
    for file in ("pyproject.toml", "CITATION.cff"):
        shutil.copy(ROOT / file, place.work)
    place.install("pytest", "hypothesis", "httpx")
    folders = "tests/envs/test_library_checks.py", "tests/envs/test_pictures.py", "tests/stored"
    place.run("pytest", "-q", *folders, "tests/arena", "tests/core/test_bad_input.py")


@pytest.mark.parametrize(
    ("system", "machine", "tags"),
    [
        ("win32", "AMD64", "win_amd64"),
        ("darwin", "x86_64", "macosx_13_0_x86_64"),
        ("darwin", "arm64", "macosx_13_0_arm64"),
        ("linux", "aarch64", "manylinux_2_28_aarch64 manylinux_2_27_aarch64 manylinux2014_aarch64"),
    ],
)
def test_the_core_resolves_to_wheels_elsewhere(system, machine, tags, tmp_path):
    there = {"sys_platform": system, "platform_machine": machine}
    needed = [  # pip itself would judge the markers by this machine
        Requirement(f"{each.name}{each.specifier}")
        for each in map(Requirement, PROJECT["dependencies"])
        if not each.marker or each.marker.evaluate(there)
    ]
    flags = ["--quiet", "--only-binary=:all:", *(f"--platform={tag}" for tag in tags.split())]
    download = [sys.executable, "-m", "pip", "download", "--dest", tmp_path]
    subprocess.run([*download, *flags, *map(str, needed)], check=True)
    wheels = {parse_wheel_filename(path.name)[0] for path in tmp_path.glob("*.whl")}
    assert wheels >= {each.name for each in needed}


def test_at_the_newest_versions_on_python_3_13(wheel, new_place):
    place = new_place(sys.executable if sys.version_info[:2] == (3, 13) else "python3.13")
    place.install(f"{wheel}[train,web,render]")
    passes_the_tests(place)
    assert "<html" in served_page(place)
