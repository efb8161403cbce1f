"""What a page does, without a browser."""

import json
from contextlib import ExitStack

import httpx
from websockets.sync.client import connect

PATIENCE = 60  # seconds, for a loaded machine
INSTANT = {"normal": 0.0, "slow": 1000.0}  # paces: no waiting, and bots that never get to move


class Seat:
    def __init__(self, socket):
        self.socket = socket
        self.received = []
        self.update = None

    def next(self):
        message = json.loads(self.socket.recv(PATIENCE))
        self.received.append(message)
        if message["type"] == "update":
            self.update = message
        return message

    def expect(self, kind):
        while (message := self.next())["type"] != kind:
            assert message["type"] not in ("refused", "closed"), message
        return message

    def send(self, kind="move", **fields):
        self.socket.send(
            json.dumps({"type": kind, "turn": self.update and self.update["turn"], **fields})
        )

    def first_move(self):
        """Of those that the last update offers."""
        prompt = self.update["prompt"]
        if prompt["picker"]:
            picks = [pick for group in prompt["picker"]["groups"] for pick in group["picks"]]
            return {"to": "picker", "choice": next(p["choice"] for p in picks if not p["taken"])}
        for offer in prompt["offers"]:
            cards = offer["cards"][: offer["most"]]
            return {"to": offer["to"], "choice": offer["choice"], "cards": cards}
        return None


class Client(ExitStack):
    def __init__(self, url):
        super().__init__()
        self.url = url
        # No certificates are needed, and loading them is slow.
        http = httpx.Client(base_url=url, trust_env=False, timeout=PATIENCE, verify=False)
        self.http = self.enter_context(http)

    def ask_for_table(self, game="animal_rummy", bots=(None, "easy"), **fields):
        setup = {"game": game, "seats": [{"bot": bot} for bot in bots], **fields}
        return self.http.post("/api/tables", json=setup)

    def tokens(self, *args, **fields):
        links = self.ask_for_table(*args, **fields).raise_for_status().json()["links"]
        return [link["token"] for link in links]

    def sit(self, token, **options):
        address = f"{self.url.replace('http', 'ws')}api/seats/{token}"
        return Seat(self.enter_context(connect(address, proxy=None, max_queue=None, **options)))

    def table(self, *args, **fields):
        """Every person's seat, with the deal received."""
        self.last_tokens = self.tokens(*args, **fields)
        seats = [self.sit(token) for token in self.last_tokens]
        for seat in seats:
            seat.expect("update")
        return seats


def move_of(seat):
    """Once it has one, at a table with no other person."""
    while not seat.first_move():
        seat.expect("update")
    return seat.first_move()


def play_to_the_end(seats, before_move=lambda seat: None):
    """Every update goes to every seat, so they are read in step."""
    while "ending" not in seats[0].update:
        if mover := next((seat for seat in seats if seat.first_move()), None):
            before_move(mover)
            mover.send(**mover.first_move())
        for seat in seats:
            seat.expect("update")
