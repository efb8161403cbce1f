"""`cardenvs publish`, with nothing downloaded. tests/browser/ plays at real sites."""

import hashlib
import json
import os
import sys
from pathlib import Path

import pytest

from cardenvs.table.publishing import downloads, notices, site_files
from cardenvs.table.publishing.downloads import Downloads, Pin
from cardenvs.table.publishing.runtime import read_files, write_files
from tests.refusals import refused
from tests.table.sites import publish, sparse_bot

SAMPLES = Path(__file__).parent.parent / "stored" / "samples"
DENSE_BOT = SAMPLES / "bot-v1.onnx"
PACKAGE = Pin("cards", "1.0", hashlib.sha256(b"the real one").hexdigest())


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CARDENVS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path))  # so there is no npm


@pytest.fixture
def without_a_runtime(monkeypatch):
    monkeypatch.setattr(site_files, "runtime_files", lambda downloads: {})
    monkeypatch.setattr(site_files, "onnxruntime_files", lambda *_: {"onnxruntime.js": b""})
    monkeypatch.setattr(notices, "wheel_licences", lambda downloads: [])


def refusal(*words):
    result = publish(*words)
    assert result.exit_code == 1
    (line,) = result.output.splitlines()
    return line


def contents(*words):
    result = publish(*words, "--out", "site")
    assert result.exit_code == 0, result.output
    return json.loads(Path("site/contents.json").read_text())


@pytest.mark.parametrize(
    ("bot", "cause"),
    [
        ("agent.py", "runs no Python bots"),
        ("agents:Bot", "runs no Python bots"),
        ("master", "too long in a browser"),
        ("search@5", "too long in a browser"),
        ("model.zip", "cardenvs export"),
        ("notes.txt", "is not a bot file"),
        ("missing.onnx", "there is no bot 'missing.onnx'"),
        ("champion-v99", "has no champion-v99"),
        ("cut.onnx", "damaged"),
    ],
)
def test_a_bot_that_cannot_play_in_a_browser_is_refused_with_the_reason(bot, cause):
    Path("agent.py").write_text("open('ran', 'w')")
    Path("model.zip").write_bytes(b"PK\x03\x04")
    Path("notes.txt").write_text("a shopping list")
    Path("cut.onnx").write_bytes(sparse_bot(Path("whole.onnx")).read_bytes()[:5000])
    assert cause in refusal(bot, "--out", "site")
    assert not {"site", "cache", "ran"} & set(map(str, Path().iterdir()))


def test_without_npm_one_line_says_what_to_install():
    assert "install Node.js" in refusal("--out", "site")
    assert not Path("site").exists()


@pytest.mark.parametrize("name", ["index.html", "cardenvs-site.json"])
def test_somebody_elses_folder_is_left_alone(name):
    Path("site").mkdir()
    Path("site", name).write_text("mine")
    assert "did not write it" in refusal("--out", "site")
    assert "is not a folder" in refusal("--out", f"site/{name}")
    assert [path.read_text() for path in Path("site").iterdir()] == ["mine"]


@pytest.mark.usefixtures("without_a_runtime")
class TestTheFolder:
    def test_publishing_again_replaces_only_the_sites_own_files(self):
        first = contents(sparse_bot(Path("bot.onnx")))["parts"]
        Path("site/CNAME").write_text("cards.example")
        second = contents(sparse_bot(Path("bot.onnx"), seed=1))["parts"]
        assert first != second
        on_disk = {path.relative_to("site").as_posix() for path in Path("site/parts").iterdir()}
        assert on_disk == {part["path"] for part in second.values()}
        assert Path("site/CNAME").read_text() == "cards.example"

    def test_a_clone_of_an_empty_repository_takes_a_site(self):
        write_files(Path("site"), {".git/HEAD": b"mine"})
        contents()
        assert Path("site/.git/HEAD").read_bytes() == b"mine"

    def test_an_earlier_releases_site_is_brought_up_to_date(self):
        listing = (SAMPLES / "site-v1.json").read_bytes()
        earlier = dict.fromkeys(json.loads(listing)["files"], b"old")
        write_files(Path("site"), earlier | {"cardenvs-site.json": listing})
        contents()
        assert b"old" not in read_files(Path("site")).values()

    @pytest.mark.parametrize(("listed", "cause"), [("old.js", "move it"), ("../a", "not write")])
    def test_a_listing_gives_no_right_to_other_files(self, listed, cause):
        Path("site").mkdir()
        listing = {"format": "cardenvs-site", "version": 1, "files": [listed]}
        Path("site/cardenvs-site.json").write_text(json.dumps(listing))
        for name in ("site/index.html", "a"):
            Path(name).write_text("mine")
        assert cause in refusal("--out", "site")
        assert Path("site/index.html").read_text() == Path("a").read_text() == "mine"

    def test_the_users_words_stay_text(self):
        markup = '"><script>alert(1)</script><title>Card Table</title><body>'
        site = contents("--title", markup, "--about", f"{markup}\n two")["manifest"]
        assert (site["title"], site["about"]) == (markup, f"{markup} two")
        index = Path("site/index.html").read_text()
        assert [index.count(tag) for tag in ("<script>", "<title>", "<body>")] == [0, 1, 1]
        assert index.count("&quot;&gt;&lt;script&gt;") == 4
        assert "can have 80 characters" in refusal("--title", "a" * 81, "--out", "site")

    @pytest.mark.parametrize("title", ["\u0645\u06cc\u200c\u062e", "\U0001f469\u200d\U0001f4bb"])
    def test_a_title_keeps_the_invisible_characters_of_its_script(self, title):
        assert contents("--title", f"{title}\x1b")["manifest"]["title"] == f"{title}\\x1b"

    def test_a_site_has_the_games_of_its_bots_and_nothing_of_the_users_paths(self):
        assert list(contents()["manifest"]["bots"]) == ["zoomout-v0", "animal_rummy-v0"]
        Path("private").mkdir()
        rummy, zoomout = sparse_bot(Path("private/a.onnx")), sparse_bot(Path("b.onnx"), "zoomout")
        site = contents(rummy)
        assert site["manifest"]["title"] == "Can you beat a.onnx?"
        assert list(site["manifest"]["bots"]) == ["animal_rummy-v0"]
        assert "private" not in json.dumps(site)
        bots = contents(rummy, zoomout)["manifest"]["bots"]
        assert [list(each)[-2:] for each in bots.values()] == [
            ["champion", "b.onnx"],
            ["champion", "a.onnx"],
        ]

    def test_onnxruntime_and_its_licence_come_only_with_a_bot_that_needs_them(self):
        for bot, is_needed in ((DENSE_BOT, True), ("champion", False)):
            assert ("onnxruntime.js" in contents(bot)["parts"]) == is_needed
            licences = Path("site/licences.txt").read_text(encoding="utf-8")
            assert ("onnxruntime-web" in licences) == is_needed
            for name in ("Mozilla Public License", "PSF License", "SIL OPEN FONT", "MIT License"):
                assert name in licences


@pytest.mark.skipif(os.name != "posix", reason="the stand-in for npm is a script")
class TestDownloads:
    @pytest.fixture
    def cache(self, tmp_path):
        self.said = []
        return Downloads(tmp_path / "cache", self.said.append)

    def npm(self, code):
        Path("npm").write_text(f"#!{sys.executable}\n{code}")
        Path("npm").chmod(0o755)

    def test_a_file_is_fetched_once_and_again_if_it_is_damaged(self, cache):
        self.npm("open('cards-1.0.tgz', 'w').write('the real one')")
        (path,) = cache.get(PACKAGE)
        cache.get(PACKAGE)
        assert self.said == [f"Getting cards 1.0 with npm, once, into {cache.folder}"]
        path.write_bytes(b"the real")
        assert cache.get(PACKAGE)[0].read_bytes() == b"the real one"

    def test_a_file_with_another_hash_is_not_kept(self, cache):
        self.npm("open('cards-1.0.tgz', 'w').write('a forgery')")
        with refused("cards 1.0", "pinned hash"):
            cache.get(PACKAGE)
        assert list(cache.folder.iterdir()) == []

    def test_a_failure_of_npm_is_one_line(self, cache):
        self.npm("raise SystemExit('npm warn old\\nnpm error code ENOTFOUND\\nnpm error more')")
        with refused("(npm error code ENOTFOUND)", "check the network"):
            cache.get(PACKAGE)

    def test_so_is_a_missing_pip(self, cache, monkeypatch):
        monkeypatch.setattr(downloads, "find_spec", lambda name: None)
        with refused("ensurepip"):
            cache.get(*downloads.WHEELS)
