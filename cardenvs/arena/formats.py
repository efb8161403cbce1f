"""A report for a terminal, a spreadsheet or a browser. Bots' names stay plain text in each."""

import csv
import io
import json
import textwrap
from collections.abc import Iterator

import jinja2
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from cardenvs.arena.results import Interval, MatchResult, ReportData, Result, Share
from cardenvs.core.errors import printable

_LINES_SHOWN = 5  # of a bot's output, in a terminal
_ADDED_COLUMNS = ("forfeits", "isolation", "interrupted", "failure", "traceback", "output")
_LUCK_COLUMNS = ("luck_corrected", "luck_corrected_low", "luck_corrected_high")


def _span(interval: Interval, digits: int = 3) -> str:
    return f"{interval[0]:.{digits}f} to {interval[1]:.{digits}f}"


def _figures(share: Share | None) -> tuple[str, ...]:
    return (f"{share.win_share:.3f}", _span(share.interval)) if share else ()


def _table(header: tuple[str, ...], rows: list[tuple[str, ...]]) -> Table:
    table = Table()
    for name in header:
        table.add_column(name, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table


def _lines(text: str) -> str:
    return "\n".join(map(printable, text.expandtabs().splitlines()))


def _indented(text: str) -> Text:
    return Text(textwrap.indent(_lines(text), "    "))


def _conduct(report: ReportData) -> Iterator[RenderableType]:
    """What isolated bots printed, and how they failed."""
    for bot, output in report.output.items():
        lines = output.splitlines()
        part = "ended its output with" if len(lines) > _LINES_SHOWN else "printed"
        yield Text(printable(f"{bot} {part}:"))
        yield _indented("\n".join(line[:200] for line in lines[-_LINES_SHOWN:]))
    for failure in report.failures if report.isolation else ():
        yield Text(printable(failure.message))
        yield _indented(failure.traceback)
    if rows := [(bot, f"{count:,}") for bot, count in report.forfeits.items() if count]:
        yield _table(("bot", "games forfeited"), [*rows])
    elif report.forfeits:
        yield Text("No bot forfeited a game.")


def for_terminal(report: ReportData) -> Iterator[RenderableType]:
    players, several = report.options["players"], len(report.matches) > 1
    games = f"{report.games:,} games" + (" a match" if several else "")
    yield Text(f"{report.env}, {players} players, {games}, seed {report.seed}")
    if report.results:
        rows: list[tuple[str, ...]] = [
            (each.bot, str(each.seats), *_figures(each), *_figures(each.luck_corrected))
            for each in report.results
        ]
        corrected = ("corrected", "95% interval") if report.results[0].luck_corrected else ()
        yield _table(("bot", "seats", "win share", "95% interval", *corrected), rows)
        yield Text(f"An equal share is {1 / players:.3f}.")
    for match in report.matches:
        one = match.results[0]
        wins = "wins a corrected" if one.luck_corrected else "wins"
        figure = f" ({one.bot} {wins} {', '.join(_figures(one.surest))})" if several else ""
        yield Text(printable(f"{match.verdict}{figure}."))
    yield from _conduct(report)
    if report.ratings:
        rows = [(each.bot, f"{each.elo:.0f}", _span(each.interval, 0)) for each in report.ratings]
        yield _table(("bot", "Elo", "95% interval"), rows)


def _cell(text: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_csv(report: ReportData) -> str:
    """A row for each bot in each match. Every row says how to repeat the run."""
    ratings = {rating.bot: (rating.elo, *rating.interval) for rating in report.ratings}
    identities = {bot["bot"]: json.dumps(bot) for bot in report.bots}
    run = [report.env, json.dumps(report.options), report.seed, json.dumps(report.versions)]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(
        [
            *("match", "bot", "against", "seats", "games", "win_share", "low", "high"),
            *("elo", "elo_low", "elo_high", "identity"),
            *("env", "options", "seed", "versions", "format_version"),
            *(_ADDED_COLUMNS if report.version > 1 else ()),
            *(_LUCK_COLUMNS if any(m.results[0].luck_corrected for m in report.matches) else ()),
        ]
    )
    isolation = report.isolation.model_dump_json() if report.isolation else ""
    tracebacks = {failure.bot: failure.traceback for failure in report.failures}
    messages = {failure.bot: failure.message for failure in report.failures}
    long_texts = messages, tracebacks, dict(report.output)
    for number, match in enumerate(report.matches, 1):
        for each in match.results:
            against = ", ".join(other.bot for other in match.results if other is not each)
            who = [number, _cell(each.bot), _cell(against), each.seats, match.games]
            figures = [each.win_share, *each.interval, *ratings.get(each.bot, ("", "", ""))]
            row = [*who, *figures, identities[each.bot], *run, report.version]
            if report.version > 1:
                row += [each.forfeits, isolation, report.interrupted]
                row += [_cell(texts.pop(each.bot, "")) for texts in long_texts]  # once a bot
            if each.luck_corrected:
                row += [each.luck_corrected.win_share, *each.luck_corrected.interval]
            writer.writerow(row)
    return text.getvalue()


def as_html(report: ReportData) -> str:
    """One page, with no script and no outside request."""
    matrix: dict[tuple[str, str], tuple[Result, MatchResult]] = {}
    for match in report.matches:
        if len(match.results) == 2:
            for one, rest in (match.results, match.results[::-1]):
                if one.seats == 1:
                    matrix[one.bot, rest.bot] = one, match
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    pages.filters["span"] = _span
    pages.filters["lines"] = _lines
    return pages.get_template("report.html").render(report=report, matrix=matrix)
