"""One seeded game of an env version, move by move. Run this to write those of new versions."""

import hashlib
from pathlib import Path

import cardenvs
from cardenvs.games import GAMES

FOLDER = Path(__file__).parent / "transcripts"
SEATS = ["expert", "greedy", "medium", "easy", "random", "search@40"]


def digest(row):
    return hashlib.sha256(row.tobytes()).hexdigest()[:8]


def transcript(game):
    """It changes if a deal, a rule, an observation, a reward or a built-in bot's move does."""
    options = {"players": len(SEATS)}
    match = cardenvs.match(game.id, seed=3, **options)
    bots = [cardenvs.load_bot(name, game.id, seed=0, **options) for name in SEATS]
    lines = [f"{game.id}, layout {game.observation.hash}"]
    while True:
        events = [f"{kind.name} {seat} {value}" for kind, seat, value in match.events]
        lines.append("    " + ", ".join(events))
        if match.over:
            break
        action = bots[match.seat].act(*match.observe(match.seat))
        lines.append(
            f"seat {match.seat}, state {digest(match.full_state(match.seat))}, "
            f"mask {digest(match.observe(match.seat)[1])}: {action} {match.action_name(action)}"
        )
        match.step(action)
    rewards = [round(reward, 4) for reward in match.collect_rewards()]
    return [*map(str.rstrip, lines), f"winners {match.winners}, rewards {rewards}"]


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for game in GAMES:
        if not (path := FOLDER / f"{game.id}.txt").exists():
            path.write_text("\n".join(transcript(game)) + "\n", encoding="utf-8")
