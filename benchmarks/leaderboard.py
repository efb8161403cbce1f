"""Rates the built-in bots. It fills the tables of policies/README.md and docs/bots.md."""

from itertools import product
from pathlib import Path

from page import publish, shown, table

import cardenvs
from cardenvs.arena.exploitability import Exploitability
from cardenvs.games import GAMES

POLICIES = Path(__file__).parent.parent / "policies"
PAGE = POLICIES / "README.md"
SEED, GAMES_A_MATCH = 20_261_225, 50_000  # this seed is for the leaderboard alone
TARGETS = {"zoomout": {"greedy": 0.60, "expert": 0.53}, "animal_rummy": {"greedy": 0.58}}
MOST_EXPLOITABLE = 0.53
LADDER = ["champion", "expert", "greedy", "medium", "easy", "random"]


def judged(words, met):
    return words if met else f"{words}, **missed**"


def rated(game, rival, **options):
    bots = ["champion", rival]
    share = cardenvs.compare(game.name, bots, games=GAMES_A_MATCH, seed=SEED, **options).results[0]
    players = options["players"]
    target = TARGETS[game.name].get(rival) if options == {"players": 2} else None
    goal = (
        judged(f"{target:.2f}", share.win_share >= target)
        if target
        else judged(f"interval above {1 / players:.3f}", share.interval[0] > 1 / players)
    )
    rules = f", `{options['rules']}` strips" if "rules" in options else ""
    return [game.title, f"`{rival}`{rules}", str(players), shown(share), goal]


def champions():
    rows = []
    for game in GAMES:
        rows.append(rated(game, "greedy", players=2))
        rows += [rated(game, "expert", players=players) for players in range(2, 7)]
        if "rules" in game.options.model_fields:
            for rules in ("beginner", "advanced"):
                rows += [rated(game, "expert", players=n, rules=rules) for n in (2, 4)]
    return table(["Champion", "Against", "Players", "Share", "Target"], rows)


def ratings():
    columns = []
    for game in GAMES:
        report = cardenvs.compare(game.name, LADDER, games=20_000, seed=SEED)
        elo = {
            r.bot: "{:.0f} ({:.0f} to {:.0f})".format(r.elo, *r.interval) for r in report.ratings
        }
        columns.append([elo[bot] for bot in LADDER])
    rows = zip((f"`{bot}`" for bot in LADDER), *columns, strict=True)
    return table(["Bot", *(game.title for game in GAMES)], rows)


def scripted():
    pairs = [(bot, "random") for bot in ("easy", "medium", "greedy", "expert")]
    pairs += [(bot, "greedy") for bot in ("easy", "medium", "expert")]
    rows = []
    for game, pair in product(GAMES, pairs):
        reports = (
            cardenvs.compare(game.name, pair, players=players, games=20_000, seed=SEED)
            for players in (2, 4, 6)
        )
        shares = [f"{report.results[0].win_share:.3f}" for report in reports]
        rows.append([game.title, *(f"`{bot}`" for bot in pair), *shares])
    rows.append(["An equal share", "", "", "0.500", "0.250", "0.167"])
    return table(["Game", "Bot", "Against", "2 players", "4 players", "6 players"], rows)


def costs():
    rows = []
    for game in GAMES:
        bot = cardenvs.load_bot("champion", game.name)
        spent = bot.metadata.provenance
        file = [f"`{game.name}-champion-v{bot.version}.onnx`", f"{len(bot.graph) / 1000:.0f} KB"]
        cost = [f"{spent['steps'] / 1e6:.0f} M", f"{spent['seconds'] / 60:.0f}"]
        rows.append([*file, f"`{bot.sha256[:12]}`", *cost])
    return table(["File", "Size", "SHA-256", "Decisions", "Minutes"], rows)


def attacked(game, name):
    path = POLICIES / "attacks" / f"{game.name}-{name}.json"
    report = Exploitability.model_validate_json(path.read_bytes())
    if not report.rating.bots[1].items() >= cardenvs.load_bot(name, game.name).identity.items():
        raise SystemExit(f"{path} is about another {name}; run `make attacks`")
    by_start = [
        ", ".join(f"{each.win_share:.3f}" for each in report.attacks if each.start in starts)
        for starts in (["scratch"], ["weights", "imitation"])
    ]
    bound = report.lower_bound
    best = judged(shown(bound), name != "champion" or bound.win_share <= MOST_EXPLOITABLE)
    return [game.title, f"`{name}`", f"{report.attacks[0].steps / 1e6:.0f} M", *by_start, best]


def exploitability():
    bots = ["champion", "expert", "greedy", "random"]
    header = ["Game", "Bot", "Decisions a run", "From scratch", "From the bot", "Best, rated again"]
    return table(header, [attacked(game, name) for game in GAMES for name in bots])


if __name__ == "__main__":
    for part in (costs, exploitability, champions, ratings):
        publish(PAGE, part.__name__, part())
    publish("bots.md", "scripted", scripted())
