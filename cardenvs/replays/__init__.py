"""Games that were saved: their files, and the review of their moves."""
