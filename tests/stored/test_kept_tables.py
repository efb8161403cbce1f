"""A table that an earlier release kept goes on. Never edit a sample: add another."""

import json
import shutil
from pathlib import Path

from cardenvs.table.web.folder_shelf import FolderShelf
from tests.serving import serving
from tests.table.clients import INSTANT, Client, play_to_the_end

SAMPLE = Path(__file__).parent / "samples" / "table-v1.json"


def test_one_seat_goes_on_with_its_game_and_the_other_still_has_its_result(tmp_path):
    table = json.loads(SAMPLE.read_bytes())
    playing, looking = table["tokens"]
    shutil.copy(SAMPLE, tmp_path / f"{playing[:12]}.json")
    with serving(paces=INSTANT, shelf=FolderShelf(tmp_path)) as (url, _), Client(url) as client:
        assert client.sit(looking).expect("update")["prompt"]["text"] == "Kim wins the game!"
        seat = client.sit(playing)
        assert seat.expect("update")["handed_over"] == [1]
        play_to_the_end([seat])
        saved = client.http.get(f"/api/seats/{playing}/replay").json()
    game = table["room"]["game"]
    assert (saved["seed"], saved["actions"][: len(game["actions"])]) == (
        game["seed"],
        game["actions"],
    )
