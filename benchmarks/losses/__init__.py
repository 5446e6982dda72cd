"""Counts, costs and survival, each beside the model that its field would fit."""
