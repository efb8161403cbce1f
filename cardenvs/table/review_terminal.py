"""A review in the terminal. Each line is printed as soon as its decision is judged."""

from collections.abc import Iterable, Iterator

from cardenvs.replays.files import SavedGame
from cardenvs.replays.review import Decision
from cardenvs.table.replay import Replay
from cardenvs.views.tabletop.protocol import has_tabletop
from cardenvs.views.wording import People, counted

_KEY = (
    "A cost is the win share lost against the best other move, with its 95% margin.",
    "A negative cost means that the move played was the better one.",
)


def review_lines(saved: SavedGame, decisions: Iterable[Decision]) -> Iterator[str]:
    match, names = saved.match, [player.name for player in saved.players]
    replay = Replay(saved) if has_tabletop(match.game) else None
    unit, width = "step" if replay else "move", max(map(len, [*names, "player"]))

    def number(decision: Decision) -> int:
        return replay.frame_before(decision.move) + 1 if replay else decision.move

    def moves(decision: Decision) -> str:
        played, other = map(match.action_name, (decision.action, decision.alternative))
        return f"{played} ({'better' if decision.blunder else 'or'}: {other})"

    yield f"{match.game.title} with {', '.join(map(str, saved.players))}."
    yield People(names, None).ending(match).plain if match.over else "The game is not over."
    yield from (*_KEY, "", f"{unit}  {'player':{width}}  {'cost':17}move")
    judged, idle = [], 0
    for each in decisions:
        judged.append(each)
        # At the table a person is asked after every card whether they have anything to call.
        if each.action == match.game.pass_action and each.cost == 0:
            idle += 1
            continue
        cost = f"{each.cost:+z.3f} ± {each.margin:.3f}{' !' * each.blunder}"
        yield f"{number(each):4}  {names[each.seat]:{width}}  {cost:17}{moves(each)}"
    if idle:
        yield f"Left out: {counted(idle, 'decision')} to pass, at no cost."
    blunders = sorted((each for each in judged if each.blunder), key=lambda each: -each.cost)
    found = counted(len(blunders), "blunder") if blunders else "No blunder"
    yield from ("", f"{found} in {counted(len(judged), 'decision')}{':' if blunders else '.'}")
    for each in blunders:
        yield f"  {names[each.seat]} lost {each.cost:.3f} at {unit} {number(each)}: {moves(each)}"
