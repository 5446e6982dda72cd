"""A circuit on its own in another language. Each language is a module with `write`."""
