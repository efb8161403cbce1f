"""The games as `pyspiel` games, and OpenSpiel's bots and policies as ours."""
