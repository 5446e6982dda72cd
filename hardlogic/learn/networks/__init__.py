"""Networks that propose rules. Only the modules of the families themselves import JAX."""
