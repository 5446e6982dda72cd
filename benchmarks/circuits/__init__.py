"""Circuits learned from examples and proved, and two-input gates beside torchlogix."""
