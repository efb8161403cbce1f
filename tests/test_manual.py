"""The manual's examples run, each page from top to bottom, and its links lead somewhere."""

import itertools
import re
import shlex
import shutil
import subprocess
import sys
from importlib import resources
from pathlib import Path

import pytest
from click.testing import CliRunner

from cardenvs.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "policies" / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
OF_OTHER_LIBRARIES = ("libraries.md", "offline.md", "recipes.md")
LENGTHS = re.compile(r" --(minutes|steps|games|precision|seeds) \S+")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def run_briefly(line, steps):
    _, *words = shlex.split(LENGTHS.sub("", line), comments=True)
    if words[0] == "serve":  # it never ends, and has tests of its own
        main.commands["serve"].make_context("serve", words[1:])
        return
    shorter = {
        "train": ["--steps", next(steps)],
        "exploit": ["--steps", 8192, "--seeds", 1, "--games", 60],
        "arena": ["--games", 12],
        "dataset": ["--games", 12] if "--games" in line else [],
    }.get(words[0], [])
    result = CliRunner().invoke(main, [*words, *map(str, shorter)], catch_exceptions=False)
    assert result.exit_code == 0, (line, result.output)


def marked(page):
    mark = pytest.mark.library if page.name in OF_OTHER_LIBRARIES else pytest.mark.slow
    return pytest.param(page, marks=mark, id=name_of(page))


@pytest.mark.parametrize("page", [marked(page) for page in PAGES if blocks(page)])
def test_the_examples_run(page, tmp_path, monkeypatch):
    if page.name == "new-game.md":  # its game must not join this process's list
        code = "".join(code for language, code in blocks(page) if language == "python")
        subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
        return
    if page.name == "gpu.md":
        from tests.gpu.stand_in import stand_in  # it needs a package that other suites lack

        with stand_in():
            exec("".join(code for _, code in blocks(page)), {})
        return
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    champion = resources.files("cardenvs.policies") / "zoomout-champion-v0.onnx"
    Path("bot.onnx").write_bytes(champion.read_bytes())
    shutil.copy(next(ROOT.glob("tests/table/samples/zoomout*")), "game.json")
    names, steps = {"__name__": "example"}, itertools.count(8192, 8192)
    for language, code in blocks(page):
        if language == "python":
            exec(compile(code, name_of(page), "exec"), names)
        elif language == "toml":
            Path("party.toml").write_text(code, encoding="utf-8")
        else:
            for line in re.findall("^cardenvs .*", code, re.MULTILINE):
                run_briefly(line, steps)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_link_and_every_path_exists(page):
    text = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
    for path in re.findall(r"`((?:cardenvs|tests|training|benchmarks)/[\w/]+(?:\.py|/))`", text):
        assert (ROOT / path).exists(), path


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"({name_of(page)})" not in readme] == []
