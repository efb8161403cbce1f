import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from cardenvs.core import cores
from cardenvs.core.files import locked
from tests.refusals import refused


def test_a_lock_lets_one_in_at_a_time_and_leaves_no_file(tmp_path):
    (counter := tmp_path / "counter").write_text("0")

    def count(_):
        with locked(counter):
            counter.write_text(str(int(counter.read_text()) + 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(60)))
    assert (counter.read_text(), list(tmp_path.iterdir())) == ("60", [counter])


def test_its_holder_may_take_a_lock_again_and_others_are_still_refused(tmp_path):
    def take(name):
        with locked(tmp_path / name, "it is busy"):
            return name

    with locked(tmp_path / "one"), ThreadPoolExecutor(1) as other:
        with locked(tmp_path / "one"):
            pass
        assert other.submit(take, "two").result() == "two"
        with refused("it is busy"):
            other.submit(take, "one").result()


def test_a_lock_makes_no_folder(tmp_path):
    with refused("its folder is missing"), locked(tmp_path / "absent" / "file"):
        pass


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"cpu.max": "300000 100000"}, 3),
        ({"cpu.max": "50000 100000"}, 1),
        ({"cpu.max": "max 100000"}, 64),
        ({"cpu/cpu.cfs_quota_us": "200000", "cpu/cpu.cfs_period_us": "100000"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
        ({}, 64),
    ],
)
def test_a_containers_quota_limits_the_cores(files, expected, tmp_path, monkeypatch):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(cores, "_CONTROL_GROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    assert cores.usable_cores() == expected
