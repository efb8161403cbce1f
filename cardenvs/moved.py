"""The names that earlier releases had, and where they are now. Programs and pickles use both."""

import functools
import inspect
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

# For each old module, the modules that now hold its names. All are under `cardenvs`.
MODULES = {
    "arena.report": "arena.results",
    "arena.tournament": "arena.tournament",
    "bots": "",
    "bots.autoplay": "bots.seating",
    "bots.fallible": "bots.epsilon_random",
    "core": "",
    "core.batch": "engine.batch",
    "core.coding": "core.fields",
    "core.game": "views.protocols",
    "core.jit": "core.kernels",
    "core.match": "engine.match",
    "core.saves": "engine.saves",
    "core.tabletop": "views.tabletop",
    **{
        f"core.tabletop.{name}": f"views.tabletop.{name}"
        for name in ("host", "prompt", "protocol", "scene")
    },
    "envs": "",
    "envs.learner_games": "envs.versus",
    "games": "",
    "games.animal_rummy.guess": "games.animal_rummy.belief",
    "games.animal_rummy.imagine": "games.animal_rummy.determinization",
    "games.drawing": "views.drawing",
    **{
        f"games.drawing.{name}": f"views.drawing.{name}"
        for name in ("backs", "canvas", "colors", "fans", "letters", "painter", "svg")
    },
    "games.drawing.scene": "views.drawing.picture",
    "games.wording": "views.wording",
    "games.zoomout.imagine": "games.zoomout.determinization",
    "learn.actor_critic": "learn.networks.actor_critic learn.networks.groups learn.networks.config",
    "learn.blueprint": "learn.networks.config",
    "learn.budget": "learn.runs.budget",
    "learn.checkpoints": "learn.runs.checkpoints bots.models",
    "learn.contestants": "learn.export.entrants",
    "learn.display": "learn.runs.display",
    "learn.exploit": "learn.learners.exploit",
    "learn.export": "learn.export.bot_file learn.export.checking",
    "learn.groupings": "core.groups",
    "learn.hand_network": "learn.networks.hand",
    "learn.learner": "learn.runs.learner",
    "learn.learners": "learn.learners.registry",
    "learn.local_ray": "learn.libraries.local_ray",
    "learn.maskable_ppo": "learn.learners.maskable_ppo",
    "learn.networks": "learn.networks.modules",
    "learn.rllib": "learn.libraries.rllib",
    "learn.run": "learn.runs.run learn.networks.modules",
    "learn.sb3_models": "learn.export.sb3_models learn.export.sb3_files learn.conversion",
    "learn.sb3_policy": "learn.libraries.sb3_policy",
    "learn.selfplay": "learn.learners.selfplay",
    "learn.stopping": "learn.runs.stopping",
    "learn.tianshou": "learn.libraries.tianshou",
    "learn.torchrl": "learn.libraries.torchrl",
    "learn.vec_env": "learn.libraries.sb3_env",
    "table.typed": "views.user_text",
    "table.web.shelf": "table.web.bot_registry",
}

# Classes and functions of those modules. A name that a module still has comes first.
NAMES = {
    "Blueprint": "NetworkConfig",
    "Box": "Rect",
    "Campaign": "ExploitConfig",
    "Cast": "People",
    "FallibleBot": "EpsilonRandomBot",
    "Format": "ArenaConfig",
    "Grouping": "CardGroups",
    "LearnerGames": "VersusBots",
    "Lens": "Viewpoint",
    "Lesson": "Tip",
    "Plan": "RunConfig TableConfig",
    "RIVALS": "EVAL_OPPONENTS",
    "Scene": "Picture",
    "Shelf": "BotRegistry",
    "Step": "Transition",
    "between": "linear_schedule",
    "exploit": "find_best_responses",
    "guess": "determinize",
    "imagine": "determinize",
    "log_chance_and_entropy": "log_prob_and_entropy",
    "reopened": "load_network",
}

# The layers of the networks, as checkpoints and bot files may still name them.
LAYERS = {
    "compare_card": "first_card_layer",
    "compare_table": "first_table_layer",
    "first_news": "first_broadcast",
    "inform_groups": "broadcast",
    "read_card": "card_encoder",
    "read_group": "group_encoder",
    "read_table": "table_encoder",
    "read_tags": "tag_encoder",
    "second_news": "broadcast",
    "weigh_card": "card_layer",
    "weigh_group": "group_layer",
    "weigh_table": "table_layer",
}

_PPO_SETTINGS = {
    "entropy_bonus": "entropy_coef",
    "games": "num_envs",
    "minibatch": "minibatch_size",
    "steps_per_game": "rollout_steps",
}

# The attributes, methods and keywords of classes, by the module that now has the class.
MEMBERS = {
    "core.game": {
        "Kernels": {
            "best_guess": "best_determinize",
            "guess": "determinize_by_belief",
            "imagine": "determinize",
        }
    },
    "learn.learners.maskable_ppo": {
        "Settings": _PPO_SETTINGS | {"scripted": "opponents", "visitor_share": "past_share"}
    },
    "learn.learners.selfplay": {
        "Settings": {
            **_PPO_SETTINGS,
            "clip": "clip_range",
            "max_gradient_norm": "max_grad_norm",
            "opponent": "opponents",
            "teaching": "imitation_fraction",
            "value_weight": "value_coef",
        }
    },
    "learn.networks.actor_critic": {
        "ActorCritic": {"judge": "logits_and_value", "perceive": "features"}
    },
    "learn.runs.learner": {
        "Task": {
            "blueprint": "network_config",
            "chosen_blueprint": "chosen_config",
            "tables": "option_sets",
        }
    },
    "learn.runs.run": {
        "Run": {"plan": "config"},
        "RunConfig": {"blueprint": "network_config", "rivals": "eval_opponents"},
    },
}


class _Finder:
    """Makes up the modules that are gone, and gives the others their old names as they load."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        package, _, short = name.partition(".")
        if package != "cardenvs" or not (short in MODULES or short in MEMBERS):
            return None
        spec: Any = PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None:
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        load = spec.loader.exec_module

        def load_and_alias(module: ModuleType) -> None:
            load(module)
            self.exec_module(module)

        spec.loader.exec_module = load_and_alias
        return spec  # type: ignore[no-any-return]

    def create_module(self, spec: ModuleSpec) -> None:
        pass

    def exec_module(self, module: ModuleType) -> None:
        short = module.__name__.partition(".")[2]
        if short in MODULES:
            vars(module)["__getattr__"] = functools.partial(_look_up, short)
        for name, renamed in MEMBERS.get(short, {}).items():
            _alias_members(getattr(module, name), renamed)
        if short == "learn.networks.actor_critic":
            _take_old_layers(module.ActorCritic)


def _look_up(old: str, name: str) -> Any:
    if f"{old}.{name}" in MODULES:
        return import_module(f"cardenvs.{old}.{name}")
    # A folder that took a module's place must not import its own contents to find a submodule.
    paths = vars(sys.modules[f"cardenvs.{old}"]).get("__path__")
    if not name.startswith("__") and not (paths and PathFinder.find_spec(name, paths)):
        for home in MODULES[old].split():
            names = vars(import_module(f"cardenvs.{home}"))
            for known_as in (name, *NAMES.get(name, "").split()):
                if known_as in names:
                    return names[known_as]
    raise AttributeError(f"module 'cardenvs.{old}' has no attribute {name!r}")


def _alias_members(cls: Any, renamed: dict[str, str]) -> None:
    def alias_methods(owner: Any) -> None:
        """A subclass may override a method under either name."""
        for pair in renamed.items():
            for given, other in (pair, pair[::-1]):
                if inspect.isfunction(vars(owner).get(given)) and other not in vars(owner):
                    setattr(owner, other, vars(owner)[given])

    def taking_old_keywords(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def call(*args: Any, **keywords: Any) -> Any:
            old = {renamed[name]: keywords.pop(name) for name in renamed.keys() & keywords.keys()}
            return function(*args, **keywords | old)

        return call

    for owner in (cls, *cls.__subclasses__()):
        alias_methods(owner)
    cls.__init_subclass__ = classmethod(lambda subclass, **_: alias_methods(subclass))
    for old, new in renamed.items():
        if old not in vars(cls):
            setattr(cls, old, property(lambda self, new=new: getattr(self, new)))  # type: ignore[misc]
    for name in {"__new__", "__init__", "_replace"} & vars(cls).keys():
        setattr(cls, name, taking_old_keywords(getattr(cls, name)))


def _take_old_layers(cls: Any) -> None:
    """From a state dict, and from a pickle of a whole network."""
    load, unpickle = cls._load_from_state_dict, cls.__setstate__

    def load_renamed(self: Any, weights: dict[str, Any], prefix: str, *more: Any) -> None:
        for key in [key for key in weights if key.startswith(prefix)]:
            name, dot, rest = key.removeprefix(prefix).partition(".")
            if name not in self._modules:
                weights[f"{prefix}{LAYERS.get(name, name)}{dot}{rest}"] = weights.pop(key)
        load(self, weights, prefix, *more)

    def unpickle_renamed(self: Any, state: dict[str, Any]) -> None:
        if type(self).__module__.startswith("cardenvs."):
            layers = {LAYERS.get(name, name): layer for name, layer in state["_modules"].items()}
            state = state | {"_modules": layers}
        unpickle(self, state)

    cls._load_from_state_dict, cls.__setstate__ = load_renamed, unpickle_renamed


sys.meta_path.insert(0, _Finder())
