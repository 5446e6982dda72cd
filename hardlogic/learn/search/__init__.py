"""The search for rules. It needs no JAX."""
