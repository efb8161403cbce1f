"""The `rgb_array` render mode."""

import random
import subprocess
import sys
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest

import cardenvs
from cardenvs.core.bits import first, size
from cardenvs.games.zoomout.cards import CARDS
from cardenvs.games.zoomout.state import Phase
from cardenvs.views.drawing.picture import Group, Rule
from tests.envs.episodes import gym_story, make_gym

needs_the_extra = pytest.mark.skipif(
    "rgb_array" not in cardenvs.env("zoomout").metadata["render_modes"],
    reason="the render extra is not installed",
)

FRAME = (672, 1024, 3)
NAMES = [f"player_{seat}" for seat in range(6)]
WITHOUT_THE_EXTRA = """
import sys, cardenvs, gymnasium
for env in cardenvs.env("zoomout"), gymnasium.make("cardenvs/ZoomOut-v0"):
    assert not [name for name in sys.modules if ".drawing" in name or name == "resvg_py"]
cardenvs.envs.common._has_render_extra.cache_clear()
sys.modules["resvg_py"] = None
for env in cardenvs.env("zoomout"), gymnasium.make("cardenvs/ZoomOut-v0"):
    assert env.metadata["render_modes"] == ["ansi", "human"]
assert env.unwrapped.game.art.back()
cardenvs.env("zoomout", render_mode="rgb_array")
"""


@pytest.fixture
def game(game):
    if not game.has_art:
        pytest.skip("art is optional, and this game has none")
    return game


@pytest.fixture
def unpainted(monkeypatch):
    """Gives what a picture shows, in place of its pixels."""

    def contents(match, viewer):
        with monkeypatch.context() as patch:
            painter = SimpleNamespace(paint=lambda shown: shown)
            patch.setitem(sys.modules, "cardenvs.views.drawing.painter", painter)
            return picture(match, viewer)

    return contents


def picture(match, viewer):
    return match.game.art.picture(match, viewer, NAMES[: match.options.players])


def with_other_cards(match, seat):
    twin = match.clone()
    twin.states["hands"][0, seat] = first(size(match.states["hands"][0, seat]))
    return twin


@needs_the_extra
def test_frames_keep_their_size_and_follow_the_game_to_its_end(game):
    env = make_gym(game, players=5, render_mode="rgb_array")
    env.reset(seed=0)
    opening = env.render()
    gym_story(env)
    ending = env.render()
    assert (opening.shape, ending.shape, ending.dtype) == (FRAME, FRAME, np.uint8)
    assert not np.array_equal(opening, ending)
    assert np.array_equal(ending, picture(env.match, env.seat))
    winners_gold = (0xFF, 0xE2, 0x7A)
    assert (ending == winners_gold).all(axis=2).sum() > 10_000
    assert (opening == winners_gold).all(axis=2).sum() < 100


@needs_the_extra
def test_pettingzoos_frames_show_every_hand_and_are_the_callers_own(game):
    for make in (cardenvs.env, cardenvs.parallel_env):
        env = make(game.name, render_mode="rgb_array")
        env.reset(seed=0)
        env.render()[:] = 0
        assert np.array_equal(env.render(), picture(env.unwrapped.match, None))


@needs_the_extra
def test_a_hand_shows_only_to_its_seat_and_to_a_spectator(game):
    match = cardenvs.match(game.name, seed=0)
    twin = with_other_cards(match, 1)
    alike = [np.array_equal(picture(match, seat), picture(twin, seat)) for seat in (0, 1, None)]
    assert alike == [True, False, False]


def test_who_is_asked_in_a_race_shows_only_to_that_seat_and_to_a_spectator(unpainted):
    match, rng = cardenvs.match("zoomout", players=3, seed=1), random.Random(0)
    while match.states["phase"][0] != Phase.RACE:
        match.step(rng.choice(match.legal_actions()))
    for viewer in (0, 1, 2, None):
        seats = unpainted(match, viewer).seats
        marked = [place for place, seat in enumerate(seats) if seat.to_act]
        assert marked == ([match.seat] if viewer in (match.seat, None) else [])


@needs_the_extra
def test_cards_of_any_number_stay_apart_and_inside_a_seat():
    from cardenvs.views.drawing.canvas import Rect
    from cardenvs.views.drawing.fans import card_height, lay_out

    class Recorder(list):
        def draw(self, card, x, y, width):
            assert -1 < x < room.width - width + 1
            assert -1 < y < room.height - card_height(width) + 1
            assert all(x - left > 0.32 * width or y - top > 0.5 * width for left, top in self)
            self.append((x, y))

        def write(self, *arguments):
            pass

    room = Rect(0, 0, 301, 138)  # at a table of six
    hands = [(cards, []) for cards in range(CARDS + 1)]
    for hand, sets in [*hands, (7, [1]), (5, [3]), (2, [3, 3]), (0, [8]), (0, [4, 4])]:
        drawn = Recorder()
        lay_out(drawn, [""] * hand, [Group("", [""] * cards) for cards in sets], room, "")
        assert len(drawn) == hand + sum(sets)


@needs_the_extra
def test_no_number_or_length_of_rules_spills_out_of_their_box(unpainted):
    from cardenvs.views.drawing.painter import paint

    match = cardenvs.match("zoomout", seed=0)
    plain = unpainted(match, 0)
    match.states["rules"][0] = first(17)
    crowded = unpainted(match, 0).rules
    for rules in (crowded, [Rule("On 7:", "hop " * 50)], [Rule("On 7:", "<b>& ☃")] * 20):
        rows, columns = (paint(plain) != paint(plain._replace(rules=rules))).any(2).nonzero()
        assert 262 < rows.min() < rows.max() < 456
        assert 516 < columns.min() < columns.max() < 1012


@needs_the_extra
def test_the_vector_env_gives_each_learners_frame(game):
    env_id = f"cardenvs/{game.gymnasium_name}-v{game.version}"
    vector = gymnasium.make_vec(env_id, num_envs=2, render_mode="rgb_array")
    single = make_gym(game, render_mode="rgb_array")
    with pytest.raises(cardenvs.CardEnvsError, match="reset"):
        vector.render()
    vector.reset(seed=0)
    single.reset(seed=0)
    assert [np.array_equal(frame, single.render()) for frame in vector.render()] == [True, False]
    assert vector.metadata["render_fps"] == single.metadata["render_fps"]


@needs_the_extra
def test_the_sb3_env_tiles_its_frames():
    pytest.importorskip("stable_baselines3")
    games = cardenvs.sb3_vec_env("animal_rummy", 2, seed=0, render_mode="rgb_array")
    games.reset()
    assert np.array_equal(games.render(), np.vstack(games.get_images()))
    assert games.render().shape == (2 * 672, 1024, 3)
    assert games.metadata["render_fps"] == 2


def test_a_game_without_art_has_only_the_text_modes(game, monkeypatch):
    monkeypatch.setitem(vars(game), "has_art", False)
    for env in (cardenvs.env(game.name), make_gym(game)):
        assert env.metadata["render_modes"] == ["ansi", "human"]
    with pytest.raises(cardenvs.CardEnvsError, match="render_mode"):
        cardenvs.env(game.name, render_mode="rgb_array")


def test_the_extra_is_loaded_only_to_render_and_named_when_it_is_missing():
    run = subprocess.run([sys.executable, "-c", WITHOUT_THE_EXTRA], capture_output=True, text=True)
    assert run.stderr.splitlines()[-1].endswith('run: pip install ".[render]"')
