"""From a model to a bot file."""
