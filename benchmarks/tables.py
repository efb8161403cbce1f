"""How quickly `cardenvs serve` answers moves at 500 kept tables. For docs/performance.md.

python benchmarks/tables.py [SECONDS]
"""

import asyncio
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np
from page import machine, publish, table
from websockets.asyncio.client import connect

TABLES = 500
SEARCHING = 8  # of those, in the second run: they ask for one hint after another, without a pause
THINKING_SECONDS = (0.2, 0.8)
QUIET_SECONDS = 2  # after which a page asks whether the server is there
WARM_UP_SECONDS = 10
PROMPT_SECONDS = 0.1
SERVE = [sys.executable, "-c", "from cardenvs.cli import main; main()", "serve", "--port", "0"]


def any_move(update, rng):
    prompt = update["prompt"]
    if "ending" in update:
        return {"type": "again"}
    if prompt["picker"]:
        picks = [
            p for group in prompt["picker"]["groups"] for p in group["picks"] if not p["taken"]
        ]
        return {"type": "move", "to": "picker", "choice": rng.choice(picks)["choice"]}
    for offer in prompt["offers"]:
        cards = rng.sample(offer["cards"], offer["most"])
        return {"type": "move", "to": offer["to"], "choice": offer["choice"], "cards": cards}
    return None


async def play(address, rng, waits, only_hints):
    """One person, who does not wait for the cards to stop moving."""
    await asyncio.sleep(rng.uniform(0, WARM_UP_SECONDS / 2))  # people do not all come at once
    # An overloaded server must show in the figures, so a slow handshake is no error.
    async with connect(address, proxy=None, ping_interval=None, open_timeout=None) as socket:

        async def receive():
            while True:
                try:
                    async with asyncio.timeout(QUIET_SECONDS):
                        message = json.loads(await socket.recv())
                except TimeoutError:
                    await socket.send(json.dumps({"type": "ping"}))
                else:
                    if message["type"] != "pong":
                        return message

        async def ask(message):
            start = time.perf_counter()
            await socket.send(json.dumps({**message, "turn": update["turn"]}))
            answer = await receive()
            if answer["type"] not in ("update", "hint"):
                raise SystemExit(f"the server said: {answer}")
            waits.append(time.perf_counter() - start)
            return answer

        await receive()  # the welcome
        update = await receive()
        while True:
            if (move := any_move(update, rng)) is None:
                update = await receive()
            elif only_hints and move["type"] == "move":
                await ask({"type": "hint"})
            else:
                await asyncio.sleep(rng.uniform(*THINKING_SECONDS))
                update = await ask(move)


async def measure(url, searching, seconds):
    """The waits for moves, and for hints."""
    rng, moves, hints = random.Random(0), [], []
    async with httpx.AsyncClient(base_url=url, trust_env=False) as http:
        games = (await http.get("/api/menu")).json()["games"]
        people = []
        for number in range(TABLES):
            game = games[number % len(games)]
            bots = [{"bot": rng.choice(game["bots"])} for _ in range(rng.randint(1, 3))]
            setup = {"game": game["name"], "seats": [{}, *bots], "pace": "fast"}
            (link,) = (await http.post("/api/tables", json=setup)).json()["links"]
            address = f"{url.replace('http', 'ws')}api/seats/{link['token']}"
            only_hints = number < searching
            people.append(play(address, rng, hints if only_hints else moves, only_hints))
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(person) for person in people]
        await asyncio.sleep(WARM_UP_SECONDS)
        moves.clear()
        hints.clear()
        await asyncio.sleep(seconds)
        for task in tasks:
            task.cancel()
    return np.array(moves), hints


def row(searching, seconds):
    with (
        tempfile.TemporaryDirectory(dir=Path(__file__).parent) as state,  # /tmp may be in memory
        subprocess.Popen([*SERVE, "--state", state], stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            url = re.search(r"http://\S+", server.stdout.readline())[0]
            moves, hints = asyncio.run(measure(url, searching, seconds))
            if (kept := len(list(Path(state).glob("tables/*.json")))) != TABLES:
                raise SystemExit(f"the server has kept {kept} of {TABLES} tables")
        finally:
            server.terminate()
    return [
        f"{TABLES}, of which {searching} search without a pause" if searching else str(TABLES),
        f"{len(moves):,}",
        f"{len(hints):,}",
        *(f"{1000 * wait:.1f} ms" for wait in np.percentile(moves, [50, 95, 100])),
        f"{np.mean(moves <= PROMPT_SECONDS):.1%}",
    ]


def main():
    seconds = float(sys.argv[1]) if len(sys.argv) > 1 else 60
    header = ["Tables", "Moves", "Hints", "Median", "95th percentile", "Slowest", "Within 100 ms"]
    rows = [row(searching, seconds) for searching in (0, SEARCHING)]
    about = f"{machine('fastapi', 'uvicorn')} Each row took {seconds:g} seconds."
    publish("performance.md", "tables", f"{table(header, rows)}\n\n{about}")


if __name__ == "__main__":
    main()
