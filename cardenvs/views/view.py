"""What one viewer sees of a game. Its text, its picture and the browser table are made of these."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.text import Text

from cardenvs.views.tabletop.scene import Beat, Bubble, Flight, Scene, Splash
from cardenvs.views.wording import People, colored, flowed, row, text, with_commas


class TableView(NamedTuple):
    """A position, less all that the viewer may not see: the browser's scene, and a few words."""

    scene: Scene
    people: People
    headline: Text
    notes: list[str]  # how each seat stands, such as "3 cards in hand"
    to_act: int | None  # None too if that is a secret
    discard_count: int
    in_play: bool  # neither between rounds nor over


class EventView(NamedTuple):
    """Events that belong together, as the viewer witnessed them: a `Beat` with a styled line."""

    line: Text
    seconds: float = 0.6
    flights: Sequence[Flight] = ()
    bubble: Bubble | None = None
    splash: Splash | None = None
    clears: bool = False

    @property
    def beat(self) -> Beat:
        return Beat(self.line.plain, *self[1:])


def table_text(view: TableView, card: Callable[[int], Text], rows: list[Text]) -> Text:
    """The headline and the seats, a game's own rows, and then the viewer's hand."""

    def named(cards: Sequence[int] | None) -> list[Text]:
        return with_commas([card(face) for face in cards or ()])

    viewer, lines = view.people.viewer, [view.headline]
    for seat, place in enumerate(view.scene.places):
        label = view.people.seat_label(seat, seat == view.to_act)
        indent = " " * label.cell_len
        lines.append(text(label, view.notes[seat]))
        if viewer is None and place.cards:
            lines.append(flowed(indent, named(place.cards)))
        for laid in place.spreads:
            lines.append(flowed(text(indent, colored(laid.name.text), ": "), named(laid.cards)))
    lines += rows
    if viewer is not None:
        lines.append(row("Your hand", *named(view.scene.places[viewer].cards) or [Text("empty")]))
    return Text("\n").join(lines)
