"""`python -m cardenvs`, which is how `torchrun` starts the command."""

from cardenvs.cli import main

if __name__ == "__main__":
    main(prog_name="cardenvs")
