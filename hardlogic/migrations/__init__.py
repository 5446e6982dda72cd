"""Reading what earlier releases stored.

Nothing here calls the rest of hardlogic, so that a change to today's code cannot alter it.
"""
