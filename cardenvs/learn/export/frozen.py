"""A copy of a model that plays as its bot file would, without the seconds that ONNX takes."""

import pickle
from typing import Any

import torch

from cardenvs.bots.files.bot import ExportedBot
from cardenvs.bots.files.network import NetworkBot
from cardenvs.bots.files.sparse import sparse_file
from cardenvs.bots.fit import check_options
from cardenvs.core.game import Game, Options
from cardenvs.learn.export import checking
from cardenvs.learn.export.graph import BotGraph, Tensors, blaming_the_model
from cardenvs.learn.export.trained_options import options_in_env
from cardenvs.learn.export.twins import twin_in
from cardenvs.learn.export.unwrapping import plain_copy, plain_torch
from cardenvs.learn.networks.modules import frozen_copy


class FrozenModel:
    """It keeps nothing of an SB3 model's env, and needs no game until it is to play."""

    @plain_torch()
    def __init__(self, model: Any) -> None:
        is_algorithm = hasattr(model, "get_vec_normalize_env")
        # One with act() is a bot, which may count on its device.
        copied: Any = frozen_copy if hasattr(model, "act") else plain_copy
        with blaming_the_model("cannot be copied"):
            self.module = copied(model.policy if is_algorithm else model)
        self._env_options, self._seen = options_in_env(model), None
        # A VecNormalize without its env can be unpickled, but not copied again.
        self._normalizer = pickle.dumps(model.get_vec_normalize_env() if is_algorithm else None)
        if is_algorithm:
            from cardenvs.learn.export.sb3_wrappers import seen_by

            self._seen, self.module.optimizer = seen_by(model), None

    @plain_torch()
    def bot(self, game: Game, options: Options, name: str) -> "ExportedBot | GraphBot":
        """It passes the checks of an export. A sparse network plays inside the engine."""
        known = [each for each in self._env_options if isinstance(each, game.options)] or [options]
        graph = BotGraph(self.module, game, pickle.loads(self._normalizer), None, 0)
        graph.require_deck(game, known[0])
        if self._seen:
            from cardenvs.learn.export.sb3_wrappers import require_plain_observations

            require_plain_observations(self._seen, graph.normalizer, game, known[0])
        twin = twin_in(graph, game)
        turns, players = checking.real_games(game, known[0], graph, briefly=True), known[0].players
        expected = checking.models_outputs(graph, turns, players)
        bot: ExportedBot | GraphBot
        if twin:
            content = sparse_file(twin.engine_weights(), known, {"model": name})
            bot = ExportedBot(content, game, options, name=name)
        else:
            check_options(name, known, game, options)
            bot = GraphBot(graph, game, name)
        checking.check_copy("copy", bot.run, graph, turns, players, expected)
        graph.normalizer = None  # the graph has its statistics
        return bot


class GraphBot(NetworkBot):
    """Torch plays the graph, on the CPU."""

    deterministic = True

    def __init__(self, graph: BotGraph, game: Game, name: str) -> None:
        self._graph, self.game, self.history = graph, game, graph.history
        self.name = self._subject = name
        memory = graph.initial_memory
        self._start_with_memory(() if memory is None else memory.numpy())
        self._outputs = ["logits", "next_memory"] if self._memory_size else ["logits"]
        self.reseed(None)

    def run(self, inputs: dict[str, Any]) -> dict[str, Any]:
        tensors: Tensors = {name: torch.tensor(each, device="cpu") for name, each in inputs.items()}
        with torch.inference_mode(), torch.autocast("cpu", enabled=False):
            return {name: each.numpy() for name, each in self._graph.unmasked(tensors).items()}
