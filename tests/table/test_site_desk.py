"""The part of a published site that runs in its worker, here in this process."""

import asyncio
import json
from pathlib import Path

import pytest

from cardenvs.table.publishing.entrants import Entrants
from cardenvs.table.publishing.site_files import manifest_of
from cardenvs.table.site.desk import Desk
from cardenvs.table.web.kept import KeptGame
from tests.table.clients import INSTANT, PATIENCE, Seat
from tests.table.sites import sparse_bot

BOT_WITH_MEMORY = Path(__file__).parent.parent / "stored" / "samples" / "bot-v2.onnx"


async def no_graph(*request):
    raise RuntimeError("out of memory")


class Window:
    """It stands in for the page, and for the socket of its `Seat`."""

    def __init__(self, *bots, stored=()):
        entrants = Entrants(list(map(str, bots)))
        manifest = manifest_of(entrants, None, None).model_copy(update={"paces": INSTANT})
        self.desk = Desk(manifest.model_dump_json(), entrants.files.get, no_graph, self.hear)
        self.desk.lobby.draw_seed = lambda: 3
        self.told, self.kept = asyncio.Queue(), []
        for kept in stored:
            self.post(type="stored", table=kept["table"], record=kept["record"])

    def hear(self, text):
        message = json.loads(text)
        if message["type"] == "told":
            self.told.put_nowait(json.loads(message["text"]))
        elif message["type"] == "keep":
            self.kept.append(message)
        else:
            self.response = json.loads(message["body"])

    def post(self, **message):
        self.desk.receive(json.dumps(message))

    def ask(self, address, body=""):
        self.post(type="request", id=0, address=f"/api/{address}", body=body and json.dumps(body))
        return self.response

    def send(self, text):
        self.post(type="say", text=text)

    async def sit(self, token):
        self.token, self.seat = token, Seat(self)
        self.post(type="sit", id=1, token=token)
        return await self.next()

    async def start(self, bot, game="animal_rummy"):
        links = self.ask("tables", {"game": game, "seats": [{}, {"bot": bot}]})["links"]
        await self.sit(links[0]["token"])
        await self.next()

    async def next(self):
        message = await asyncio.wait_for(self.told.get(), PATIENCE)
        if message["type"] == "update":
            self.seat.update = message
        return message

    async def play_to_the_end(self):
        while "ending" not in self.seat.update:
            if move := self.seat.first_move():
                self.seat.send(**move)
            await self.next()


@pytest.fixture
def bot(tmp_path):
    return sparse_bot(tmp_path / "bot.onnx", players=4, deck="4,12")


def test_the_menu_leaves_out_what_cannot_work_and_play_sets_the_bots_own_table(bot):
    window = Window(bot)
    menu = window.ask("menu")
    (game,) = menu["games"]
    assert game["bots"] == ["random", "easy", "medium", "greedy", "expert", "champion", "bot.onnx"]
    (rival,) = game["rivals"]
    assert (rival["bot"], rival["players"], rival["settings"]) == ("bot.onnx", 4, {"deck": "4,12"})
    assert not (menu["has_guests"] or menu["has_reviews"])
    assert "one person" in window.ask("tables", {"game": "animal_rummy", "seats": [{}, {}]})["text"]
    assert "not a saved game" in window.ask("frames", {"not": "a game"})["text"]
    assert "too big" in window.ask("frames", "a" * 600_000)["text"]


def test_a_finished_game_counts_once_and_is_listed_without_being_played_again(bot, monkeypatch):
    async def visit():
        window = Window(bot)
        await window.start("bot.onnx")
        await window.play_to_the_end()
        last = window.seat.update
        await window.sit(window.token)
        later = Window(bot, stored=window.kept[-1:])
        with monkeypatch.context() as patch:
            patch.delattr(KeptGame, "host")
            (listed,) = later.ask("games", [window.token])
        assert listed["game"]["verdict"] == last["prompt"]["text"]
        await later.sit(window.token)
        (result,) = [kept["result"] for kept in window.kept + later.kept if kept["result"]]
        key = window.ask("menu")["games"][0]["rivals"][0]["key"]
        assert result == {"rivals": [key], "has_won": 0 in last["scene"]["winners"]}

    asyncio.run(visit())


def test_a_game_that_cannot_go_on_says_why(bot):
    async def visit():
        window = Window(bot)
        await window.start("bot.onnx")
        token, kept = window.token, window.kept[-1]
        for record in ({"table": {"format": "cardenvs-table"}}, "nonsense"):
            damaged = Window(bot, stored=[kept | {"record": record}])
            assert damaged.ask("games", [token]) == []
            assert "not kept in this browser" in (await damaged.sit(token))["text"]
        for other in (sparse_bot(bot, seed=1), sparse_bot(bot.with_name("z.onnx"), "zoomout")):
            assert "has changed" in (await Window(other, stored=[kept]).sit(token))["text"]

    asyncio.run(visit())


def test_the_game_before_can_be_saved_after_its_bot_is_replaced(bot):
    async def visit():
        window = Window(bot)
        await window.start("bot.onnx")
        await window.play_to_the_end()
        saved = window.ask(address := f"seats/{window.token}/replay")
        window.seat.send(type="again")
        await window.next()
        later = Window(sparse_bot(bot, seed=1), stored=window.kept[-1:])
        assert "has changed" in (await later.sit(window.token))["text"]
        assert later.ask(address) == saved and saved["actions"]

    asyncio.run(visit())


def test_a_graph_that_fails_forfeits_its_game(caplog):
    async def visit():
        window = Window(BOT_WITH_MEMORY)
        await window.start("bot-v2.onnx", window.ask("menu")["games"][0]["name"])
        await window.play_to_the_end()
        assert "got stuck" in window.seat.update["prompt"]["text"]

    asyncio.run(visit())
    assert "out of memory" in caplog.text
