"""The RNS paper's evaluation, and our readable models against their peers."""
