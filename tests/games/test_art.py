"""The cards' SVG, which needs no extra."""

from xml.etree import ElementTree

import pytest

from cardenvs.games import animal_rummy, zoomout
from cardenvs.games.animal_rummy.cards import ANIMAL_NAMES, CARDS, COLOR_NAMES, DECKS
from cardenvs.games.zoomout.cards import FACE_NAMES, FACES, SUIT_NAMES, SUITS
from cardenvs.views.drawing.colors import COLORS
from cardenvs.views.drawing.letters import word

SVG = "{http://www.w3.org/2000/svg}"
PLAIN_SHAPES = {SVG + tag for tag in ("svg", "g", "path", "rect", "circle", "ellipse")}
EVERY_DECK = [
    pytest.param(zoomout.GAME, {}, FACES, SUITS, id="zoomout"),
    *(pytest.param(animal_rummy.GAME, {"deck": d}, CARDS, sum(d), id=str(d)) for d in DECKS),
]


def assert_plain_and_distinct(documents, view_box):
    assert len(set(documents)) == len(documents)
    for root in map(ElementTree.fromstring, documents):
        assert root.get("viewBox") == view_box
        for element in root.iter():
            assert element.tag in PLAIN_SHAPES
            assert not {"id", "class", "style"} & set(element.attrib)


@pytest.mark.parametrize(("game", "given", "faces", "symbols"), EVERY_DECK)
def test_every_face_is_its_own_drawing_without_fonts_styles_or_ids(game, given, faces, symbols):
    art, options = game.art, game.checked_options(given)
    cards = [art.card(options, face) for face in range(faces)]
    assert_plain_and_distinct([*cards, art.back()], "0 0 200 280")
    assert_plain_and_distinct([art.symbol(options, i) for i in range(symbols)], "0 0 100 100")


def test_every_color_has_a_shape_of_its_own():
    assert len({COLORS[name].outline for name in COLOR_NAMES}) == len(COLOR_NAMES)


def test_a_zoomout_card_has_the_shape_of_its_suit_and_of_no_other():
    game = zoomout.GAME
    for face, name in enumerate(FACE_NAMES[:-2]):
        card = game.art.card(game.options(), face)
        assert [suit for suit in SUIT_NAMES if COLORS[suit].outline in card] == [name.split()[0]]


@pytest.mark.parametrize("deck", [(16, 3), (3, 16)])
def test_a_rummy_card_shows_the_animal_and_the_color_of_its_name(deck):
    game = animal_rummy.GAME
    options = game.options(deck=deck)
    for face in range(CARDS):
        color, animal = animal_rummy.cards.card_name(deck, face).split()
        card, icon = (
            game.art.card(options, face),
            game.art.symbol(options, ANIMAL_NAMES.index(animal)),
        )
        assert icon.partition(">")[2].removesuffix("</svg>") in card
        assert [name for name in COLOR_NAMES if COLORS[name].outline in card] == [color]


def test_only_six_and_nine_are_underlined():
    assert [n for n in "23456789" if word(n, 0, 0, 10, "red").count("<path") == 2] == ["6", "9"]
