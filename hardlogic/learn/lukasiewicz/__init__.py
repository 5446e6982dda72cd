"""The Łukasiewicz family."""
