"""Explanations, proofs and differences, over all possible rows."""
