"""Training speed against its limit and against PyTorch, and seeds under `vmap`."""
