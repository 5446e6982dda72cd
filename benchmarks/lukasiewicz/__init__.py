"""Łukasiewicz networks: the paper's experiments, and the default recipe."""
