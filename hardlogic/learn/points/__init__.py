"""Points for fixed rules, and the decision that they make."""
