"""Played games as data for offline RL."""
