"""Finds the sparse network in a model, whose file is written from its weights alone."""

from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.core.game import Game
from cardenvs.learn.export.graph import BotGraph
from cardenvs.learn.networks.sparse import SparseNetwork


def twin_in(graph: BotGraph, game: Game) -> SparseNetwork | None:
    """None for a model that has none. Whatever another module adds to one would be lost."""
    model = graph.network.policy if graph.is_sb3 else graph.network
    found = {name: part for name, part in model.named_modules() if isinstance(part, SparseNetwork)}
    if not found:
        return None
    name, twin = next(iter(found.items()))
    is_alone = name == ("network" if graph.is_sb3 else "")  # where a CardPolicy keeps it
    if not is_alone or type(twin) is not SparseNetwork:
        whole = f"export its part {printable(name):.100} alone, or " * bool(name and not is_alone)
        raise CardEnvsError(
            f"{type(model).__name__} adds to a sparse network, whose file can hold nothing else, "
            f'since the engine plays it; {whole}build on a network of kind="groups" or "plain"'
        )
    if twin.game is not game:
        raise CardEnvsError(f"that network plays {twin.game.id}, not {game.id}")
    if graph.initial_memory is not None or graph.history:
        raise CardEnvsError("a sparse network has no memory and reads no history; give neither")
    return twin
