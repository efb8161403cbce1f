"""PettingZoo and Gymnasium adapters. They know no rule of any game."""
