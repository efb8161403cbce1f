"""The compile cache only saves time. Whatever is wrong with it, the code is compiled and runs."""

import errno

import numba
import pytest

from cardenvs.engine.cpu import cache

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")


def double(number):
    return 2 * number


@pytest.fixture
def is_reused(tmp_path, monkeypatch):
    """Calls the function as a new process would."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def call():
        function = numba.njit(double)
        function._cache = cache.CodeCache(double)
        assert function(21) == 42
        return bool(function.stats.cache_hits)

    return call


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda stored: b"", lambda stored: stored[:-40], lambda stored: stored[:-60] + bytes(60)],
    ids=["empty", "cut short", "overwritten"],
)
def test_a_damaged_file_is_written_anew(is_reused, tmp_path, suffix, damage):
    assert not is_reused()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [is_reused(), is_reused()] == [False, True]


def test_a_full_disk_gets_one_note(is_reused, monkeypatch, capsys):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(cache._CheckedFiles, "_open_for_write", full)
    assert [is_reused(), is_reused()] == [False, False]
    assert capsys.readouterr().err.count("No space left") == 1
