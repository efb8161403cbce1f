"""The checks in their order. A later one may rely on what the earlier ones showed."""

import random
from collections.abc import Callable
from typing import Any

from cardenvs.checks import features, forgery, observations, resampling, states
from cardenvs.checks.sample import Chooser, GameFault, Sample
from cardenvs.core.errors import CardEnvsError, quoted, whole_number
from cardenvs.core.game import Game
from cardenvs.engine.saves import Deal
from cardenvs.views.prose import TextMatch

MAX_GAMES = 10_000

CHECKS: list[Callable[[Sample], object]] = [
    states.a_state_is_at_most_a_kilobyte,
    states.every_action_has_a_name_of_its_own,
    states.every_game_ends_and_then_only_pass_is_legal,
    states.every_real_position_is_playable,
    observations.every_entry_is_inside_its_bounds,
    observations.observing_changes_nothing,
    observations.no_observation_shows_the_luck_to_come,
    states.a_deal_does_not_depend_on_the_game_before,
    states.a_copy_is_independent_and_has_the_same_future,
    states.the_rewards_add_up_to_the_share_of_the_win,
    resampling.a_resample_looks_the_same,
    resampling.a_resample_deals_what_is_hidden_anew,
    resampling.a_resample_can_be_played_to_the_end_and_saved,
    resampling.a_forfeited_match_resamples_as_a_finished_one,
    observations.a_history_only_grows_and_has_each_own_action,
    observations.a_history_decides_the_observation,
    observations.the_text_tells_any_position,
    resampling.a_resample_is_described_in_the_same_words,
    resampling.the_bots_choose_legal_actions,
    features.the_features_describe_each_action_once_and_stay_in_range,
    forgery.a_forged_view_is_refused_or_can_be_played_to_the_end,
    forgery.a_bot_refuses_a_forged_view_or_keeps_to_its_mask,
    features.the_features_withstand_a_forged_view,
]


def run_suite(
    game: Game, given: dict[str, Any], games: int, invariant: Callable[[TextMatch], object] | None
) -> None:
    if not (invariant is None or callable(invariant)):
        raise CardEnvsError(f"invariant is a function of a match, not {quoted(invariant)}")
    tables = [game.checked_options({"players": count} | given) for count in game.player_counts]

    def deal(number: int) -> tuple[TextMatch, Chooser]:
        match = TextMatch(game, tables[number % len(tables)], Deal(seed=number))
        return match, random.Random(number).choice

    sample = Sample(game, deal, whole_number("games", games, 1, MAX_GAMES), invariant)
    for check in CHECKS:
        failure = f"{game.id} fails the check that {check.__name__.replace('_', ' ')}"
        try:
            check(sample)
        except GameFault as fault:
            raise GameFault(f"{failure}: {fault}", fault.match) from fault.__cause__
        except Exception as error:
            raise GameFault(f"{failure}: {type(error).__name__}: {error}") from error
