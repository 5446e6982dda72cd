"""Proofs about a circuit on its own, over all its runs."""
