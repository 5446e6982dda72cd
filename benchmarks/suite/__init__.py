"""Quality and speed on 32 real tables, at 20 rules and 80 literals."""
