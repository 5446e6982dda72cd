"""SQLite rounds twice as it reads a decimal, so one that lies nearly halfway between two floats may
become the wrong one. Few do, and a query spells out those at which a test changes."""

import math
from fractions import Fraction

import numpy as np

from ..table.columns import Column
from ..table.conditions import Condition, levels
from .float32 import bounds

# In units of a float's last place. SQLite works with 11 more bits, or more.
_MARGIN = Fraction(1, 512)


def misread(column: Column, tests: list[Condition]) -> list[float]:
    """The floats whose shortest decimal it may read as a neighbour that some test tells apart."""
    with np.errstate(over="ignore"):
        edges = np.array(bounds(column, tests))
        near = np.unique([np.nextafter(edges, -np.inf), edges, np.nextafter(edges, np.inf)])
    found = []
    for number in near[np.isfinite(near)].tolist():
        exact = Fraction(repr(number))
        other = math.nextafter(number, math.inf if exact > number else -math.inf)
        if abs(exact - Fraction(number)) > (0.5 - _MARGIN) * abs(other - number):
            pair = np.array([number, other])
            if any(np.ptp(levels(test, column, pair)) for test in tests):
                found.append(number)
    return found
