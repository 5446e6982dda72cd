"""The RNS family."""
