"""The containers of a run's checkpoint and logs."""

import io
from contextlib import closing

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from cardenvs.learn.runs import archives
from cardenvs.learn.runs.checkpoints import load_checkpoint
from cardenvs.learn.runs.reporting import Logs
from tests.refusals import refused


def test_an_archive_keeps_keys_types_and_shapes():
    plain = {"array": "a word", "items": [1, 0.1, None, True, 2**100], 7: {}}
    state = plain | {"step": torch.tensor(3.0), "past": (np.eye(2, dtype=np.int8), np.int64(4))}
    back = archives.unpacked(io.BytesIO(archives.packed(state)))
    np.testing.assert_array_equal(back.pop("step"), np.float32(3), strict=True)
    matrix, number = back.pop("past")
    np.testing.assert_array_equal(matrix, state["past"][0], strict=True)
    assert (back, number) == (plain, 4)


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_a_pickle_in_a_checkpoint_is_not_run(tmp_path):
    np.savez(tmp_path / "forged.npz", contents=np.array([Touches(tmp_path / "ran")]))
    with refused("is not a checkpoint"):
        load_checkpoint(tmp_path / "forged.npz")
    assert not (tmp_path / "ran").exists()


def test_tensorboard_reads_the_logs_and_hides_what_a_crash_lost(tmp_path):
    long_name, far = "é" * 200, 2**40
    with closing(Logs(tmp_path, 0)) as log:
        log.add({"loss": 0.25, long_name: 1e300}, 100)
        log.add({"loss": 9}, 200)
    with closing(Logs(tmp_path, 100)) as log:
        log.add({"loss": -0.1}, far)
    read = EventAccumulator(str(tmp_path)).Reload()
    assert {each.step: each.value for each in read.Scalars("loss")} == pytest.approx(
        {100: 0.25, far: -0.1}
    )
    assert read.Scalars(long_name)[0].value == np.inf
