"""What the referees of both games share. It holds no rule of play."""


class Referee:
    """A subclass sets `players`, and starts its game's generator, which sets the winners."""

    def _start(self, script):
        self.over = False
        self.winners = set()
        self._script = script
        self.seat, self._legal = next(script)

    def legal_moves(self):
        return set(self._legal)

    def play(self, move):
        assert move in self._legal, f"seat {self.seat}: {move!r} not in {sorted(self._legal)}"
        self.seat, self._legal = self._script.send(move)

    def rewards(self):
        n = self.players
        if not self.over:
            return [0.0] * n
        shares = [(seat in self.winners) / len(self.winners) for seat in range(n)]
        return [(n * share - 1) / (n - 1) for share in shares]
