"""ZOOMout in words: a `TextView`. A folder of its own, so that rewording recompiles nothing."""

from cardenvs.games.zoomout.text.position import just_dealt, table
from cardenvs.games.zoomout.text.questions import how_to_play, question
from cardenvs.games.zoomout.text.story import narrate

__all__ = ["how_to_play", "just_dealt", "narrate", "question", "table"]
