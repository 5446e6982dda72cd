"""Learning a model from a table. `fit` is the whole of it, from top to bottom."""
