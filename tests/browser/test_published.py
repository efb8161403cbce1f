"""Published sites in Chromium, under a sub-path of a plain static host."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

import cardenvs
from cardenvs.cli import main
from cardenvs.table.web.bot_registry import BotRegistry
from cardenvs.table.web.offers import Offered
from tests.browser.conftest import HURRIED
from tests.browser.player import INVITING, MARKUP, PHONE, Player
from tests.serving import serving
from tests.table.clients import INSTANT, Client, Seat, play_to_the_end
from tests.table.sites import hosting, publish, sparse_bot

pytestmark = pytest.mark.browser

SAMPLES = Path(__file__).parent.parent / "stored" / "samples"
SUB_PATH = "kim/my cards/"
PLAY = "Play Animal Rummy against bot.onnx"
# No page can name a seed, so the worker's luck is made the same in each run.
SAME_LUCK = """
    let luck = 1;
    crypto.getRandomValues = bytes => {
        bytes.forEach((_, place) => bytes[place] = (luck = luck * 48271 % 2147483647) >> 8);
        return bytes;
    };
"""


def write_site(root, *words, paces=HURRIED, **changes):
    result = publish(*words, "--out", site := root / SUB_PATH)
    assert result.exit_code == 0, result.output
    contents = json.loads((site / "contents.json").read_text())
    contents["manifest"] |= {"paces": paces, **changes}
    (site / "contents.json").write_text(json.dumps(contents))
    worker = site / "page" / "worker.js"
    worker.write_text(SAME_LUCK + worker.read_text())
    return site


@pytest.fixture
def open_site(browser, tmp_path):
    """Opens one more tab. Any error, or request outside the site's folder, fails the test."""
    context, players = browser.new_context(**PHONE), []

    def open_tab(fragment="", before=""):
        players.append(player := Player(context, url, has_touch=True))
        player.page.add_init_script(before)
        player.page.goto(url + fragment)
        return player

    with hosting(tmp_path) as host:
        url = host + SUB_PATH.replace(" ", "%20")
        yield open_tab
        context.close()
    assert [problem for player in players for problem in player.problems] == []


def test_a_whole_game_is_clicked_through_across_a_reload_then_saved_and_tallied(
    open_site, tmp_path
):
    bot = sparse_bot(tmp_path / "bot.onnx")
    site = write_site(tmp_path, bot, "--title", MARKUP, "--about", f"By {MARKUP}")
    assert sum(path.stat().st_size for path in site.rglob("*")) < 20e6
    player = open_site()
    page, asked = player.page, []
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.locator(".rival")).to_contain_text("bot.onnxYou have not played it yet.")
    assert (page.title(), page.locator("h1").inner_text()) == (MARKUP, MARKUP)
    expect(page.locator(".about")).to_have_text(f"By {MARKUP}")
    player.press(player.button("Set up"))
    expect(page.get_by_label("Seat 2", exact=True)).to_have_value("bot.onnx")
    expect(page.get_by_label("Seat 2", exact=True)).not_to_contain_text("person")
    player.press(player.button("Close"))

    player.press(player.button(PLAY))
    player.play_until(".card.legal")
    hand, story = player.hand(), player.log.inner_text()
    page.on("request", lambda request: asked.append(request.url))
    page.reload()
    assert (player.hand(), player.log.inner_text()) == (hand, story)
    assert any("/parts/packages" in url for url in asked)  # so the worker's requests are watched
    player.press(player.button("Hint"))
    expect(page.get_by_role("status", name="Hint")).to_be_visible()
    player.play_until()
    won = int("You win" in page.locator(".ending h2").inner_text())
    expect(player.button("My big moves")).to_have_count(0)

    with page.expect_download() as download:
        player.press(player.button("Save"))
    download.value.save_as(saved := tmp_path / "sent back" / download.value.suggested_filename)
    row = CliRunner().invoke(main, ["tally", str(saved.parent)]).output.splitlines()[1].split()
    assert row[:7] == ["animal_rummy-v0", "2", "bot.onnx", "hints", "1", "0", f"{1 - won:.3f}"]
    player.press(player.button("All games"))
    expect(page.locator(".rival")).to_contain_text(f"You have won {won} of 1 game.")
    page.locator("input[type=file]").set_input_files(saved)
    page.get_by_label("Step", exact=True).press("End")
    expect(page.get_by_role("region", name="The end")).to_be_visible()


class PageSocket:
    """A seat at the page's own worker, for a `Seat`."""

    def __init__(self, page, setup):
        self.page = page
        self.token = page.evaluate(
            """async setup => {
                const { request } = await import("./page/api.js");
                const { Connection } = await import("./page/transport.js");
                const [{ token }] = (await request("/api/tables", JSON.stringify(setup))).links;
                const stream = new ReadableStream({ start(queue) {
                    window.connection = new Connection(token, message => queue.enqueue(message));
                } });
                window.told = stream.getReader();
                return token;
            }""",
            setup,
        )

    def send(self, text):
        self.page.evaluate("text => connection.send(JSON.parse(text))", text)

    def recv(self, seconds):
        return self.page.evaluate(
            """async seconds => JSON.stringify((await Promise.race([
                told.read(), new Promise((_, fail) => setTimeout(fail, 1000 * seconds)),
            ])).value)""",
            seconds,
        )

    def replay(self):
        return self.page.evaluate(
            """async token => {
                const { request, replayAddress } = await import("./page/api.js");
                return JSON.stringify(await request(replayAddress(token)));
            }""",
            self.token,
        )


def test_every_kind_of_bot_makes_the_same_moves_as_in_python(open_site, tmp_path, monkeypatch):
    async def on_the_spot(queue, job, portable):
        return job()  # or, with no time to wait, a bot's thread would miss its races

    monkeypatch.setattr("cardenvs.table.web.thinking.think", on_the_spot)
    monkeypatch.chdir(tmp_path)
    sparse_bot(tmp_path / "sampling.onnx", "zoomout", deterministic=False)
    shutil.copy(SAMPLES / "bot-v1.onnx", "dense.onnx")
    shutil.copy(SAMPLES / "bot-v2.onnx", "memory.onnx")  # it reads a history too
    bots = {"sampling.onnx": "zoomout", "dense.onnx": "animal_rummy", "memory.onnx": "animal_rummy"}
    write_site(tmp_path, *bots, paces=INSTANT)
    page, registry = open_site().page, BotRegistry()
    for file, game in bots.items():  # in this process, where a bot is seeded as a site seeds it
        bot = cardenvs.load_bot(file, game)
        registry.offered[bot.game][file] = Offered(bot, bot.sha256)
    tables = [
        ("zoomout", ["champion", "sampling.onnx", "expert", "greedy", "easy"], {"rounds": "1"}),
        ("animal_rummy", ["champion", "expert", "greedy", "medium", "random"], {"deck": "4,12"}),
        ("animal_rummy", ["dense.onnx", "memory.onnx"], {}),
    ]
    with serving(registry, paces=INSTANT) as (url, lobby), Client(url) as client:
        for game, rivals, settings in tables:
            seats = [{"bot": bot} for bot in (None, *rivals)]
            seat = Seat(PageSocket(page, {"game": game, "seats": seats, "settings": settings}))
            seat.expect("update")
            play_to_the_end([seat])
            replay = json.loads(seat.socket.replay())
            assert not replay["forfeited"]

            lobby.draw_seed = lambda seed=replay["seed"]: seed
            play_to_the_end(served := client.table(game, (None, *rivals), settings=settings))
            assert replay == client.http.get(f"/api/seats/{client.last_tokens[0]}/replay").json()
            assert seat.received == served[0].received


def test_the_newest_tab_has_the_game_until_its_bot_is_replaced(open_site, tmp_path):
    write_site(tmp_path, sparse_bot(tmp_path / "bot.onnx"))
    first = open_site()
    first.press(first.button(PLAY))
    first.play_until(".card.legal")
    hand = first.hand()
    second = open_site(f"#seat={first.token}")
    assert second.hand() == hand
    expect(first.page.locator(".lead")).to_contain_text("open in another window")
    while len(second.hand()) == len(hand):
        second.move(second.next_on_show(INVITING))
    second.play_until(".card.legal")
    hand = second.hand()

    first.press(first.button("All games"))
    first.press(first.page.get_by_role("button", name="Back to Animal Rummy"))
    assert first.hand() == hand
    expect(second.page.locator(".lead")).to_contain_text("open in another window")

    write_site(tmp_path, sparse_bot(tmp_path / "bot.onnx", seed=1))
    second.press(second.button("Play here"))
    expect(second.page.locator(".lead")).to_contain_text("bot has changed")


def test_what_a_visitors_browser_stored_opens_at_a_later_releases_site(open_site, tmp_path):
    write_site(tmp_path, "expert", version="later")
    stored = (SAMPLES / "site-storage-v1.json").read_text()
    player = open_site(before=f"Object.assign(localStorage, {stored})")
    page = player.page
    expect(page.get_by_role("region", name="Animal Rummy")).to_contain_text("won 0 of 1 game.")
    expect(page.get_by_label("Finished games")).to_contain_text("Cards left: You 4, Ada 0.")
    player.press(page.get_by_role("button", name="Back to ZOOMout!"))
    assert sorted(player.hand()) == ["green 5", "green M", "green OO", "yellow M"]


def test_set_up_seats_the_sites_bot_in_place_of_one_that_is_gone(open_site, tmp_path):
    write_site(tmp_path, sparse_bot(tmp_path / "bot.onnx"))
    player = open_site()
    player.set_up("Animal Rummy", ("", "bot.onnx"))
    player.hand()
    write_site(tmp_path, sparse_bot(tmp_path / "better.onnx", seed=1))
    later = open_site()
    later.press(later.button("Set up"))
    expect(later.page.get_by_label("Seat 2", exact=True)).to_have_value("better.onnx")


@pytest.mark.parametrize(
    "fault",
    [
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }",
        "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('') } })",
    ],
    ids=["full", "refused"],
)
def test_without_storage_the_game_goes_on_and_the_visitor_is_told(open_site, tmp_path, fault):
    write_site(tmp_path)
    player = open_site(before=fault)
    player.press(player.button("Play Animal Rummy"))
    expect(player.toast).to_contain_text("cannot keep your game")
    player.play_until(".card.legal")
    expect(player.log).to_contain_text("You")
    hand = player.hand()
    player.press(player.button("All games"))
    player.press(player.button("Leave"))
    player.press(player.page.get_by_role("button", name="Back to Animal Rummy"))
    assert player.hand() == hand


def test_a_site_that_lacks_a_file_or_a_server_says_so(open_site, tmp_path):
    site = write_site(tmp_path)
    next(site.glob("parts/packages*")).unlink()
    player = open_site()
    expect(player.page.locator(".lead")).to_contain_text("could not start")
    expect(player.page.locator("details")).to_contain_text("is missing from the site")
    player.page.goto((site / "index.html").as_uri())
    expect(player.page.get_by_role("status")).to_contain_text("needs a web server")
    player.problems.clear()
