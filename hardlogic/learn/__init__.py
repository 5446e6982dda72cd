"""Learning: train a network, lower it to a circuit, compact it, and round its points."""
