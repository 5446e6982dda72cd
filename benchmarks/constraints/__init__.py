"""Logic as a loss: digits learned from their sums, and a constraint beside few labels."""
