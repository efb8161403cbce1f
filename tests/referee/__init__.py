"""Plain-Python referees for both games, written from the rules without sight of the engine.

A referee owns every rule but has no randomness of its own. It asks a `chance` object what was
dealt, drawn and so on, and asserts that each answer was possible. Keep the referees free of
imports from `cardenvs`: shared code would let one mistake pass on both sides. Only the bridges,
which hold no rule, know both.

Each game is a generator that yields `(seat, legal moves)` and is sent the chosen move, so the
code reads in the order that things happen at the table.
"""
