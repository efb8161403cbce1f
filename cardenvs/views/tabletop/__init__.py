"""What a game must provide for the browser table and for replays."""
