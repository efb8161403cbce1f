"""The `cardenvs` command, with this game added."""

from cardenvs.cli import main

main()
