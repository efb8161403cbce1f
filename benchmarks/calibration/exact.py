"""Prints the exact exploitability of bots at Liar's Dice.

A policy here is an array of probabilities: a row for each of `decisions()`, a column an action.
"""

from functools import cache
from typing import Any, NamedTuple

import click
import numpy as np
import pyspiel
from numpy.typing import NDArray

from benchmarks.liars_dice import GAME
from benchmarks.liars_dice.observation import OBSERVATION, WINNERS
from benchmarks.liars_dice.rules import BIDS, CALL, FACES, is_true
from cardenvs import CardEnvsError
from cardenvs.bots.calling import NO_MEMORY_YET, BotInputs, answers, has_memory, history_length
from cardenvs.bots.files.bot import ExportedBot
from cardenvs.bots.loading import resolve_bot
from cardenvs.bots.scripted import ScriptedBot
from cardenvs.engine.scripts import Script

Policy = NDArray[np.float64]

SPIEL_GAME = pyspiel.load_game("liars_dice")
SAMPLES = 200


class Decisions(NamedTuple):
    """Every information state in which a seat acts."""

    names: list[str]  # OpenSpiel's
    observations: NDArray[np.int8]
    masks: NDArray[np.int8]
    depths: NDArray[np.int64]  # how many bids were made
    previous: NDArray[np.int64]  # the row of that seat's last decision, or -1


@cache
def decisions() -> Decisions:
    found: list[tuple[Any, ...]] = []

    def visit(state: Any, depth: int, previous: int, others_previous: int) -> None:
        row, legal = len(found), state.legal_actions()
        name, tensor = state.information_state_string(), state.information_state_tensor()
        found.append((name, tensor, state.legal_actions_mask(), depth, previous))
        for child in map(state.child, legal):
            if not child.is_terminal():
                visit(child, depth + 1, others_previous, row)

    # A seat cannot see the other die, so the doubles alone lead to every information state.
    for face in SPIEL_GAME.new_initial_state().legal_actions():
        visit(SPIEL_GAME.new_initial_state().child(face).child(face), 0, -1, -1)
    names, tensors, legal, depths, previous = zip(*found, strict=True)
    observations = np.zeros((len(names), OBSERVATION.size), np.int8)
    masks = np.zeros((len(names), GAME.actions.size), np.int8)
    observations[:, : WINNERS.start], masks[:, : GAME.pass_action] = tensors, legal
    return Decisions(list(names), observations, masks, np.array(depths), np.array(previous))


def exploitability(policy: Policy) -> float:
    """What a best response earns a game, at 1 for a win and -1 for a loss, over both seats."""
    return float(pyspiel.exploitability(SPIEL_GAME, _tabular(policy)))


def expected_return(policy: Policy | None, opponent: Policy) -> float:
    """What the first earns a game against the second, on the same scale. None is a best response.

    With None it equals `exploitability`, and is quick enough for every point of a curve.
    """
    rows, truths = _rows_by_bids(), _truths()

    def returns(bids: int, is_our_turn: bool, reach: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each face of our die. `reach` is the chance of each of theirs, with these bids."""
        actions = np.flatnonzero(decisions().masks[rows[bids, 0]])
        after = np.empty((FACES, len(actions)))
        for column, action in enumerate(actions.tolist()):
            then = reach if is_our_turn else reach * opponent[rows[bids], action]
            if action == CALL:
                after[:, column] = truths[bids.bit_length() - 1] @ then * (-1 if is_our_turn else 1)
            else:
                after[:, column] = returns(bids | 1 << action, not is_our_turn, then)
        if not is_our_turn:
            return after.sum(axis=1)
        if policy is None:
            return after.max(axis=1)
        return (after * policy[rows[bids]][:, actions]).sum(axis=1)

    return float(np.mean([returns(0, opens, np.full(FACES, 1 / FACES)) for opens in (True, False)]))


@cache
def _rows_by_bids() -> NDArray[np.int64]:
    """[the set of bids made, the die of the seat to act]."""
    fields = OBSERVATION.decode(decisions().observations)
    rows = np.empty((2**BIDS, FACES), np.int64)
    rows[fields["bids"] @ 2 ** np.arange(BIDS), fields["die"].argmax(axis=1)] = range(rows.size)
    return rows


@cache
def _truths() -> NDArray[np.float64]:
    """[bid, one die, the other]: 1 if the bid is true, and else -1."""
    cases = np.ndindex(BIDS, FACES, FACES)
    return np.array([1.0 if is_true(*case) else -1.0 for case in cases]).reshape(BIDS, FACES, FACES)


def win_share(mean_return: float) -> float:
    return (1 + mean_return) / 2


def _tabular(policy: Policy) -> Any:
    rows = zip(decisions().names, policy.tolist(), decisions().masks.tolist(), strict=True)
    return pyspiel.TabularPolicy(
        {
            name: [(action, chance) for action, chance in enumerate(chances) if mask[action]]
            for name, chances, mask in rows
        }
    )


def softmax(logits: Any) -> Policy:
    """Over the legal actions. There may be a column for `pass`, or none."""
    masks = decisions().masks
    legal = np.full(masks.shape, -np.inf)
    legal[:, : logits.shape[1]] = np.where(masks[:, : logits.shape[1]], logits, -np.inf)
    weights = np.exp(legal - legal.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def best_moves(policy: Policy) -> Policy:
    return np.eye(policy.shape[1])[policy.argmax(axis=1)]


def policy_of(bot: Any, samples: int = SAMPLES) -> tuple[Policy, bool]:
    """The policy, and whether it is exact.

    A bot that does not state its probabilities is asked each decision `samples` times. That is
    exact only if its answer never varies.
    """
    if history_length(bot):
        raise CardEnvsError("it asks for a history; here the observation alone tells all of it")
    every = decisions()
    if isinstance(bot, ScriptedBot) and bot.script is Script.RANDOM:
        return every.masks / every.masks.sum(axis=1, keepdims=True), True
    if isinstance(bot, ExportedBot) and not has_memory(bot):
        policy = bot.probabilities(every.observations, every.masks)
        return best_moves(policy) if bot.deterministic else policy, True
    counts = np.zeros(every.masks.shape)
    for _ in range(samples):
        counts[np.arange(len(counts)), _moves(bot)] += 1
    if counts[every.masks == 0].any():
        raise CardEnvsError("the bot makes illegal moves")
    is_exact = samples > 1 and bool((counts.max(axis=1) == samples).all())
    if has_memory(bot) and not is_exact:
        raise CardEnvsError("a bot with memory must not move by chance: it may remember its luck")
    return counts / samples, is_exact


def _moves(bot: Any) -> NDArray[np.int64]:
    """One for each decision. Earlier ones come first, so that a memory can be handed on."""
    every = decisions()
    actions = np.empty(len(every.names), np.int64)
    memories = {-1: NO_MEMORY_YET}
    for depth in np.unique(every.depths):
        rows = np.flatnonzero(every.depths == depth)
        before = [memories[row] for row in every.previous[rows]] if has_memory(bot) else []
        asked = BotInputs(every.observations[rows], every.masks[rows], before)
        actions[rows], after = answers(bot, asked)
        memories.update(zip(rows.tolist(), after, strict=False))
    return actions


def load(source: Any, deterministic: bool | None = None) -> Any:
    return resolve_bot(source, GAME, GAME.options(), 0, deterministic)


@click.command(context_settings={"show_default": True})
@click.argument("bots", nargs=-1, required=True)
@click.option("--sample/--best-move", default=None, help="For a bot file; by default as it says.")
@click.option(
    "--samples",
    default=SAMPLES,
    type=click.IntRange(2),
    help="How often each decision is put to a bot that does not state its probabilities.",
)
def main(bots: tuple[str, ...], sample: bool | None, samples: int) -> None:
    """Print the exploitability of BOTS, which are anything that `cardenvs arena` takes."""
    deterministic = None if sample is None else not sample
    for name in bots:
        try:
            policy, is_exact = policy_of(load(name, deterministic), samples)
        except CardEnvsError as error:
            raise click.ClickException(f"{name}: {error}") from None
        found = exploitability(policy)
        note = "" if is_exact else f" (estimated from {samples} moves a decision, so too high)"
        click.echo(
            f"{name}: exploitability {found:.4f}, a best response wins {win_share(found):.4f}{note}"
        )


if __name__ == "__main__":
    main()
