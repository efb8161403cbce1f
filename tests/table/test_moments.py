"""What the review after a game says of things that a person left undone."""

from cardenvs.table.replay import Replay, write_replay
from cardenvs.table.web import finished
from tests.table.hosts import follow_cues, new_host, offered_gestures, viewpoint


def reviewed(host, monkeypatch):
    monkeypatch.setattr(finished, "DEFAULT_PLAYOUTS", 200)
    monkeypatch.setattr(finished, "_QUICK_PLAYOUTS", 100)
    return finished._moments(write_replay(host), 0, ())


def dawdled(seed, **settings):
    """A game by someone who never shouts, and is too slow for every race."""
    host = new_host("zoomout", (None, "expert"), seed, rounds="1", clock="on", **settings)
    missed_race = was_down_to_one = False
    while not host.shown.over:
        prompt = host.prompt(viewpoint(host, 0))
        gestures = offered_gestures(prompt)
        if gestures and not prompt.seconds:
            host.perform(0, gestures[0])
            was_down_to_one |= int(host.match.states["hands"][0, 0]).bit_count() == 1
        else:
            missed_race |= bool(gestures)
            follow_cues(host)
    return host, missed_race, was_down_to_one


def test_a_forgotten_shout_is_one_of_the_moments(monkeypatch):
    games = (dawdled(seed, calls="manual") for seed in range(50))
    host = next(host for host, _, was_down_to_one in games if was_down_to_one)
    moments = reviewed(host, monkeypatch)
    forgot = next(each for each in moments if each.played.label.startswith("Forgot to shout"))
    assert (forgot.other.label, forgot.verdict) == ('Shout "ZOOMout!"', "worse")
    following = next(Replay(write_replay(host).encode()).frames(forgot.step))
    assert any("Ada catches Kim" in beat.line for beat in following.beats)


def test_being_too_slow_is_not_called_keeping_a_card(monkeypatch):
    monkeypatch.setattr(finished, "_MOMENTS", 99)
    monkeypatch.setattr(finished, "_SHORTLIST", 99)
    host = next(host for host, missed_race, _ in map(dawdled, range(50)) if missed_race)
    labels = [each.played.label for each in reviewed(host, monkeypatch)]
    assert any(label.startswith("Did not race your") for label in labels)
    assert not any(label.startswith("Keep") for label in labels)
