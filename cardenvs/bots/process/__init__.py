"""Runs a bot in another process: in one of its own, or isolated, in a new one for each seat.

    the caller          has the seed and the games, and runs none of the bot's code
      supervisor        a fresh Python, which ends all below it when the caller is gone
        template        one a bot: it loads the bot, and never sees a game
          player        a fork of it for each seat

Without isolation, or where there is no `fork`, one fresh Python loads the bot and plays all seats.
`bot`, `runner` and `children` run in the caller, and `worker`, `forking` and `player` below it.
"""
