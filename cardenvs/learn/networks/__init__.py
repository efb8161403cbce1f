"""The networks, and their wiring from a game's card groups."""
