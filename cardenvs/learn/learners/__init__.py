"""The learning algorithms, and the attacks that use them."""
