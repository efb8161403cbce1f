"""What every game must provide, and the machinery that all games share."""
