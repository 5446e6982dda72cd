"""The model: a circuit over conditions, with integer points. Nothing here imports JAX."""
