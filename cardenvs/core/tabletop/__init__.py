"""What a game must provide for the browser table and for replays.

A folder of its own, so that an edit here recompiles nothing.
"""
