"""The table in the browser: a server, and the page in `page/`. Neither knows a game's rules."""
