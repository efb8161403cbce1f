"""Animal Rummy in words: a `TextView`. In its own folder, so that rewording recompiles nothing."""

from cardenvs.games.animal_rummy.text.position import just_dealt, table
from cardenvs.games.animal_rummy.text.questions import how_to_play, question
from cardenvs.games.animal_rummy.text.story import narrate

__all__ = ["how_to_play", "just_dealt", "narrate", "question", "table"]
