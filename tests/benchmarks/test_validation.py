"""The simulations of stated figures, on a few seeded samples."""

import pytest

from benchmarks.validation import panel
from benchmarks.validation.coverage import Design, coverage
from benchmarks.validation.panel import Panel


@pytest.fixture(autouse=True)
def few_new_customers(monkeypatch):
    monkeypatch.setattr(panel, "_NEW_CUSTOMERS", 5000)


def test_intervals_cover_with_weights_and_groups():
    found = coverage(Design(2, 200, 6, weighted=True), 150, population=50_000)
    assert 0.9 <= sum(found.values()) / len(found) <= 0.98


def test_an_estimate_holds_with_weights_and_an_unnamed_identifier():
    found = panel.estimates(Panel(600, 3, "unnamed", 2, weighted=True))
    assert found["covered"] == found["accuracy_covered"] == 1


@pytest.mark.slow
def test_a_stated_precision_holds_on_new_customers():
    found = panel.operating_points(Panel(600, 3, "unnamed", 30), "precision=0.6")
    assert abs(found["stated"] - found["actual"]) < 0.02 + 2 * found["error"]
