"""A match that is played and read by the names of its cards and actions."""

from cardenvs.core.bits import members
from cardenvs.engine import steps
from cardenvs.engine.cpu.compiler import compiled


def names(listed):
    """The set that "red 5, Wild" lists."""
    return {name.strip() for name in listed.split(",") if name.strip()}


def ordered(listed):
    """The same as a sorted list, which keeps equal cards."""
    return sorted(name.strip() for name in listed.split(",") if name.strip())


def refresh(match):
    """Call this after writing to a match's state."""
    compiled(match.game, steps.update_legal)(match.states[0])
    match.seat = int(match.states["seat"][0])


class Table:
    card_names: list

    def __init__(self, match):
        self.match = match
        self.state = match.states[0]

    def do(self, moves):
        """Play these actions, each by whichever seat is to act."""
        for move in moves.split(","):
            legal = {self.match.action_name(a): a for a in self.match.legal_actions()}
            assert move.strip() in legal
            self.match.step(legal[move.strip()])
        return self

    @property
    def seat(self):
        return self.match.seat

    @property
    def winners(self):
        return self.match.winners

    @property
    def legal(self):
        return set(map(self.match.action_name, self.match.legal_actions()))

    @property
    def events(self):
        """The kinds of event that the last action caused, in lower case."""
        return [event.kind.name.lower() for event in self.match.events]

    @property
    def hand_sizes(self):
        return [len(self.hand(seat)) for seat in range(self.match.options.players)]

    def hand(self, seat):
        return self._named(self.state["hands"][seat])

    def pile(self, field):
        return self._named(self.state[field])

    def view(self, seat):
        """The seat's observation, by field."""
        return self.match.game.observation.decode(self.match.observe(seat)[0])

    def flagged(self, flags):
        """The cards that a field of an observation holds."""
        return sorted(self.card_names[card] for card in flags.nonzero()[0])

    def _named(self, bits):
        return sorted(self.card_names[card] for card in members(bits))
