"""Players that see only an observation and a mask, and games that they play by themselves."""
