"""The checks run in another process, so that their game stays out of this one's list."""

import pytest

from tests.test_third_game import python


@pytest.mark.slow
def test_liars_dice_and_its_exact_figures():
    summary = python("pytest", "-q", "tests/calibration/liars_dice_checks.py")
    assert " passed" in summary.splitlines()[-1]
