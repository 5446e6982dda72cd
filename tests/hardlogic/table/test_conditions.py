import math

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from hardlogic.table.conditions import shortest_threshold


@pytest.mark.parametrize(
    ("below", "above", "expected"),
    [
        (41, 42, 41),
        (6849, 7298, 7000),
        (0.3, 0.4, 0.3),
        (0.121, 0.179, 0.15),
        (-3, 0.5, 0),
        (-1.26, -1.19, -1.2),
        (99.5, 100, 99.7),
        (-math.inf, 5, 0),
        (7, math.inf, 7),
    ],
)
def test_worked_thresholds(below, above, expected):
    assert shortest_threshold(below, above) == expected


@given(st.floats(allow_nan=False), st.floats(allow_nan=False), st.booleans())
def test_a_threshold_is_finite_and_separates_the_two_values(below, above, adjacent):
    below, above = sorted([below, math.nextafter(below, math.inf) if adjacent else above])
    assume(below < above and (below, above) != (-math.inf, math.nextafter(-math.inf, 0)))
    threshold = shortest_threshold(below, above)
    assert below <= threshold < above
    assert math.isfinite(threshold)
