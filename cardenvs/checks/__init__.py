"""The suite that every game must pass. It knows a game only through its `Game`."""
