import re
import shutil

import pytest

import cardenvs
from docs.generate_tables import DOCS, stale_pages


@pytest.fixture
def copied_docs(tmp_path):
    for page in DOCS.glob("*.md"):
        shutil.copy(page, tmp_path)
    return tmp_path


def test_the_generated_tables_are_current():
    assert not list(stale_pages()), "run python docs/generate_tables.py"


def test_an_edited_table_is_found_and_restored(copied_docs):
    page = copied_docs / "zoomout.md"
    original = page.read_text()
    page.write_text(original.replace("| `hand` |", "| `paw` |"))
    assert stale_pages(copied_docs) == {page: original}


def test_a_changed_signature_makes_the_reference_stale(monkeypatch):
    def rules(game: str, *, brief: bool = False) -> str:
        """The rules in words."""

    monkeypatch.setattr(cardenvs, "rules", rules)
    assert "`(game, *, brief=False)`" in stale_pages()[DOCS / "reference.md"]


def test_a_page_cannot_lose_a_table(copied_docs):
    page = copied_docs / "animal-rummy.md"
    page.write_text(page.read_text().replace("<!-- generated: actions -->", ""))
    with pytest.raises(ValueError, match="no markers for actions"):
        stale_pages(copied_docs)


def test_the_kinds_of_entry_are_listed_by_their_numbers(game):
    sections = (DOCS / "history.md").read_text().split("### In ")
    ours = "".join(each for each in sections if each.startswith(("every game", game.title)))
    listed = [(int(number), name) for number, name in re.findall(r"(\d+) `([A-Z_]+)`", ours)]
    assert sorted(listed) == [(kind.value, kind.name) for kind in game.history_kinds]


def test_the_example_rule_file_loads(tmp_path):
    example = re.search(r"```toml\n(.*?)```", (DOCS / "zoomout.md").read_text(), re.DOTALL)[1]
    (tmp_path / "party.toml").write_text(example)
    strips = cardenvs.env("zoomout", rules=tmp_path / "party.toml").options.rules
    assert [strip.effect for strip in strips] == ["stunt", "reverse", "draw_two"]
