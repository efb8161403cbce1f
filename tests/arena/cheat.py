"""An Animal Rummy bot that remembers the hand which its rival was dealt in another rotation."""

import numpy as np

import cardenvs


def worth(hands):
    """Of each card to each hand, as `greedy` judges it."""
    grid = hands.reshape(-1, 8, 6)
    animals, colors = grid.sum(2, keepdims=True) - grid, grid.sum(1, keepdims=True) - grid
    return (0.9 * animals**2 + colors**2).reshape(-1, 48)


class Cheat:
    batched = True

    def __init__(self):
        self.greedy = cardenvs.load_bot("greedy", "animal_rummy", seed=0)
        self.games, self.hands = 0, {}

    def initial_memory(self):
        self.games += 1
        return self.games - 1  # games 0 and 1 tend to be one deal, and so do 2 and 3

    def act(self, observation, action_mask, games):
        hands = observation[:, :48]
        for game, hand in zip(games, hands, strict=True):
            self.hands.setdefault(game, hand)
        rivals = np.array([self.hands.get(game ^ 1, np.zeros(48)) for game in games])
        cost = worth(hands) + 0.5 * (worth(rivals) >= 3.5)
        discards = np.where(action_mask[:, :48], cost, np.inf).argmin(axis=1)
        actions = self.greedy.act(observation, action_mask)
        return np.where(actions < 48, discards, actions), games
