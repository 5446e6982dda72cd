"""How a table differs from the training rows, in the cases that the model tells apart."""

from typing import NamedTuple

import numpy as np

from ..model.circuit import Values
from ..model.model import Model
from ..model.profile import profile


class Drift(NamedTuple):
    """`moved` is the share of rows that would have to change case for the tables to agree. `case`
    is the one whose share changed most, from `before` to `now`."""

    column: str
    moved: float
    beyond_chance: bool
    case: str
    before: float
    now: float


def drifts(model: Model, values: Values) -> list[Drift]:
    """The most changed first. Empty if the model has no training counts that fit its rules."""
    from scipy.stats import chi2_contingency

    stored, found = model.metadata.get("profile"), []
    for name, here in profile(model.circuit, values).items():
        there = stored.get(name) if isinstance(stored, dict) else None
        if not isinstance(there, dict) or there.keys() != here.keys():
            continue
        if not all(type(count) is int and 0 <= count < 2**53 for count in there.values()):
            continue
        counts = np.array([[there[case], here[case]] for case in here]).T
        if not counts.sum(axis=1).all():
            continue
        before, now = counts / counts.sum(axis=1, keepdims=True)
        chance = chi2_contingency(counts[:, counts.any(axis=0)]).pvalue * len(model.circuit.tested)
        at, moved = int(abs(now - before).argmax()), abs(now - before).sum() / 2
        found.append(Drift(name, moved, chance < 0.01, list(here)[at], before[at], now[at]))
    return sorted(found, key=lambda drift: -drift.moved)
