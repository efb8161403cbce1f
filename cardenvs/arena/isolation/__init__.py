"""Runs entrants in processes of their own.

    the arena           has the seed and the games, and runs no entrant's code
      supervisor        a fresh Python, which ends all below it when the arena is gone
        template        one an entrant: it loads the bot, and never sees a game
          player        one for each rotation and seat of each batch of games

`children`, `bots` and `seats` run in the arena, and `supervisor`, `template` and `player` below it.
"""
