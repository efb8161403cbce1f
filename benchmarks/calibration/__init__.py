"""Checks the learner and `cardenvs exploit` against exact figures, for docs/calibration.md."""
