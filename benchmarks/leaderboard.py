"""Rates the built-in bots. It fills the tables of policies/README.md.

python benchmarks/leaderboard.py [PART...]
"""

import math
import sys
from functools import cache
from itertools import product

from page import LEADERBOARD, publish, shown, table

import cardenvs
from cardenvs.arena.exploitability import Exploitability
from cardenvs.arena.report import Report
from cardenvs.bots.search.master import MasterBot
from cardenvs.games import BUILT_IN_GAMES as GAMES

POLICIES = LEADERBOARD.parent
SEED = 20_261_225  # for the leaderboard alone
GAMES_A_MATCH = {"zoomout": 20_000, "animal_rummy": 50_000}
GAMES_WITH_SEARCH = {2: 1600, 4: 800}  # by the number of players
GAMES_OF_AN_ATTACK = 300
YARDSTICK = {"zoomout": "champion-v0", "animal_rummy": "expert"}
MASTERS = {"zoomout": ["master", "master@512"], "animal_rummy": ["master"]}  # at two players
LADDER = ["champion-v1", "champion-v0", "expert", "greedy", "medium", "easy", "random"]
OTHER_OPTIONS = {
    "zoomout": {
        "`beginner` strips": {"rules": "beginner"},
        "`advanced` strips": {"rules": "advanced"},
        "random strips, as in training": {"rules": "training"},
        "random strips, held out": {"rules": "held-out"},
        "held out, 4 players": {"rules": "held-out", "players": 4},
        "`wild_in_race`, manual calls": {"wild_in_race": True, "manual_calls": [0, 1]},
    },
    "animal_rummy": {
        f"deck {animals} by {colors}": {"deck": (animals, colors)}
        for animals, colors in [(12, 4), (16, 3), (6, 8), (4, 12), (3, 16)]
    },
}


def share_of(game, bot, rival, games=None, **options):
    games = games or GAMES_A_MATCH[game.name]
    return cardenvs.compare(game.name, [bot, rival], games=games, seed=SEED, **options).results[0]


@cache
def champions_share(game, rival, players):
    return share_of(game, "champion-v1", rival, players=players)


def slow_match(game, name, bot, rival, games, players=2):
    """It is kept in policies/matches, and played again only if a bot has changed."""
    path = POLICIES / "matches" / f"{game.name}-{name}-{rival}-{players}.json"
    identities = [bot.identity, cardenvs.load_bot(rival, game.name).identity]
    if path.exists():
        kept = Report.model_validate_json(path.read_bytes())
        pairs = zip(kept.bots, identities, strict=True)
        if kept.games == games and all(old.items() >= new.items() for old, new in pairs):
            return kept.results[0]
    settings = {"games": games, "seed": SEED, "threads": 1, "correct_luck": True}
    report = cardenvs.compare(game.name, [bot, rival], players=players, **settings)
    path.parent.mkdir(exist_ok=True)
    path.write_text(report.to_json(), encoding="utf-8")
    return report.results[0]


def with_search(game, name, rival, players=2):
    bot = cardenvs.load_bot(name, game.name, players=players)
    return slow_match(game, name, bot, rival, GAMES_WITH_SEARCH[players], players)


def champions():
    rows = []
    for game in GAMES:
        rivals = [(rival, 2) for rival in ("champion-v0", "greedy", "expert")]
        for rival, players in [*rivals, *product(["expert"], range(3, 7))]:
            share = champions_share(game, rival, players)
            rows.append([game.title, f"`{rival}`", str(players), shown(share)])
    return table(["Game", "Against", "Players", "Share"], rows)


def options():
    rows = [
        [game.title, words, shown(share_of(game, "champion-v1", "expert", 10_000, **given))]
        for game in GAMES
        for words, given in OTHER_OPTIONS[game.name].items()
    ]
    return table(["Game", "Options", "Share"], rows)


def master():
    rows = []
    for game in GAMES:
        matches = [(name, YARDSTICK[game.name], 2) for name in MASTERS[game.name]]
        for name, rival, players in [*matches, ("master", "expert", 4)]:
            result = with_search(game, name, rival, players)
            match = [game.title, f"`{name}`", f"`{rival}`", str(players)]
            rows.append([*match, shown(result), shown(result.surest)])
    return table(["Game", "Bot", "Against", "Players", "Share won", "Corrected"], rows)


def ratings():
    columns = []
    for game in GAMES:
        report = cardenvs.compare(game.name, LADDER, games=10_000, seed=SEED)
        elo = {rating.bot: (rating.elo, *rating.interval) for rating in report.ratings}
        rival = YARDSTICK[game.name]
        for name in ("master", "search"):
            share = with_search(game, name, rival).surest
            odds = (each / (1 - each) for each in (share.win_share, *share.interval))
            elo[name] = [at + 400 * math.log10(x) for at, x in zip(elo[rival], odds, strict=True)]
        columns.append(elo)
    rows = [
        [f"`{bot}`", *("{:.0f} ({:.0f} to {:.0f})".format(*elo[bot]) for elo in columns)]
        for bot in sorted(columns[0], key=lambda bot: -columns[0][bot][0])
    ]
    return table(["Bot", *(game.title for game in GAMES)], rows)


def scripted():
    pairs = [(bot, "random") for bot in ("easy", "medium", "greedy", "expert")]
    pairs += [(bot, "greedy") for bot in ("easy", "medium", "expert")]
    rows = []
    for game, pair in product(GAMES, pairs):
        shares = [f"{share_of(game, *pair, 20_000, players=n).win_share:.3f}" for n in (2, 4, 6)]
        rows.append([game.title, *(f"`{bot}`" for bot in pair), *shares])
    rows.append(["An equal share", "", "", "0.500", "0.250", "0.167"])
    return table(["Game", "Bot", "Against", "2 players", "4 players", "6 players"], rows)


def costs():
    rows = []
    for game, version in product(GAMES, (1, 0)):
        bot = cardenvs.load_bot(f"champion-v{version}", game.name)
        file = [f"`{game.name}-champion-v{version}.onnx`", f"{len(bot.graph) / 1000:.0f} KB"]
        rows.append([*file, f"`{bot.sha256[:12]}`"])
    return table(["File", "Size", "SHA-256"], rows)


def attacked_by_search(game, name):
    network, target = (cardenvs.load_bot(bot, game.name) for bot in ("champion-v1", name))
    attacker = MasterBot(network, game.options(), rival=target)
    return slow_match(game, "attack", attacker, name, GAMES_OF_AN_ATTACK).surest


def attacked(game, name):
    path = POLICIES / "attacks" / f"{game.name}-{name}.json"
    report = Exploitability.model_validate_json(path.read_bytes())
    if not report.rating.bots[1].items() >= cardenvs.load_bot(name, game.name).identity.items():
        raise SystemExit(f"{path} is about another {name}; run `make attacks`")
    budget = f"{len(report.attacks)} of {report.attacks[0].steps / 1e6:.0f} M"
    shares = [report.lower_bound]
    if name.startswith("champion"):
        shares.append(attacked_by_search(game, name))
    cells = [*map(shown, shares), ""][:2]
    if name == YARDSTICK[game.name]:
        shares += [with_search(game, bot, name).surest for bot in MASTERS[game.name]]
    if name != "champion-v1":
        shares.append(champions_share(game, name, 2))
    bound = max(shares, key=lambda share: share.interval[0])
    return [game.title, f"`{name}`", budget, *cells, shown(bound)]


def exploitability():
    bots = ["champion-v1", "champion-v0", "expert", "greedy", "random"]
    header = ["Game", "Bot", "Runs, and decisions", "By training", "By search", "Lower bound"]
    return table(header, [attacked(game, name) for game in GAMES for name in bots])


PARTS = {
    part.__name__: part
    for part in (costs, champions, options, master, ratings, exploitability, scripted)
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"there is no part {min(unknown)!r}; give any of {', '.join(PARTS)}")
    for name in sys.argv[1:] or PARTS:
        publish(LEADERBOARD, name, PARTS[name]())
