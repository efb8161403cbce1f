"""Runs any game's rules: one match, a batch of games, and saves."""
