"""What the master's search adds to its own network."""

import time

import click
from page import machine, shown, table

import cardenvs
from cardenvs.games import BUILT_IN_GAMES

SEED = 20_270_101  # for this benchmark alone


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice([game.name for game in BUILT_IN_GAMES]))
@click.option("--games", default=1000, show_default=True, help="Of each match.")
@click.option("--players", default=2, show_default=True)
@click.option("--network", default="champion-v2", show_default=True, help="Or a bot file.")
@click.option("--seed", default=SEED, show_default=True)
@click.option("--threads", type=int)
def main(names, games, players, network, seed, threads):
    rows, settings = [], {"games": games, "players": players, "seed": seed, "threads": threads}
    for game in BUILT_IN_GAMES:
        if names and game.name not in names:
            continue
        start, bots = time.process_time(), [f"master+{network}", network]
        report = cardenvs.compare(game.name, bots, correct_luck=True, ratings=False, **settings)
        result, seconds = report.results[0], time.process_time() - start
        shares = [shown(result), shown(result.luck_corrected)]
        rows.append([game.title, str(players), f"{report.games:,}", *shares, f"{seconds:.0f} s"])
    header = ["Game", "Players", "Games", "Share won", "Corrected", "CPU time"]
    print(table(header, rows), machine("numba"), sep="\n\n")


if __name__ == "__main__":
    main()
