"""Play against people."""
