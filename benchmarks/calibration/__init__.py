"""Checks the learner and `cardenvs exploit` against exact figures: docs/exploitability.md."""
