"""What every game's art shares: SVG parts, colors and letters, and the picture of a table."""
