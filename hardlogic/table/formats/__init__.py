"""From bytes to records or, where a format has its own columns, to tables."""
