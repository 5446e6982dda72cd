"""Recovering a formula from four fifths of its three-valued truth table."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from sklearn.metrics import f1_score

import lnn
from lnn import LNN

from ..runner import Case, Record, table
from .published import RECOVERED
from .trials import HARDENING_STEPS, TRIALS, columns, trained

NEEDS_DATA = False
_FORMULAS = {"f1": "x1 ⊗ (x3 ⇒ x6)", "f2": "(x4 ⇒ x6) ⊗ (x6 ⇒ x2)"}
_STEPS = {"LM": 800, "STE": 8000, "Proximal": 8000, "gradual": 1000}
_RESTARTS = 16


def cases(data: Path) -> Iterator[Case]:
    for strategy in _STEPS:
        for name in _FORMULAS:
            yield f"{name}/{strategy}", partial(_measure, name, strategy)


@cache
def _configured(strategy: str) -> Any:
    net, steps = LNN((4, 4, 1)), _STEPS[strategy]
    return {
        "LM": lnn.levenberg_marquardt(net),
        "STE": lnn.straight_through(net, steps=steps),
        "Proximal": lnn.proximal(
            net, steps=steps, learning_rate=0.008, sparsity=0.002, attraction=0.08, shrinkage=3e-4
        ),
        "gradual": lnn.gradual(LNN((8, 1)), steps=steps),
    }[strategy]


def _network(strategy: str, x: np.ndarray, y: np.ndarray, trial: int) -> Any:
    steps = _STEPS[strategy] + HARDENING_STEPS * (strategy == "Proximal")
    if strategy == "gradual":
        seeds = trial * _RESTARTS + np.arange(_RESTARTS)
        return lnn.best_restart(trained(_configured(strategy), x, y, steps, seeds).params, x, y)
    state = trained(_configured(strategy), x, y, steps, trial)
    if strategy == "LM" and state.converged:
        return lnn.progressive_crystallize(lnn.prune(state.params, x, y)[0])
    return state.crystallized


def _measure(name: str, strategy: str) -> Record:
    target, points = lnn.parse(_FORMULAS[name]), lnn.truth_table(6, steps=2)
    trials = []
    for trial in range(TRIALS):
        test, x = np.split(np.random.default_rng(trial).permutation(points), [len(points) // 5])
        found = lnn.simplify(lnn.to_formula(_network(strategy, x, target.evaluate(x), trial)))
        wanted, given = (formula.evaluate(test) >= 0.5 for formula in (target, found))
        trials.append(
            {
                "exact": lnn.similarity(found, target, steps=4) == 1,
                "similarity": lnn.similarity(found, target),
                "f1": float(f1_score(wanted, given, zero_division=0)),
                "found": str(found),
            }
        )
    return {"formula": name, "strategy": strategy, **columns(trials)}


def section(records: list[Record]) -> str:
    rows = [
        (
            record["formula"],
            record["strategy"],
            sum(record["exact"]),
            RECOVERED.get((record["formula"], record["strategy"]), ""),
            f"{mean(record['similarity']):.3f}",
            f"{mean(record['f1']):.2f}",
            f"`{Counter(record['found']).most_common(1)[0][0]}`",
        )
        for record in sorted(records, key=lambda record: record["formula"])
    ]
    header = ("formula", "strategy", f"exact, of {TRIALS}", "paper", "λ", "F1", "commonest result")
    return "\n\n".join(
        [
            "## Łukasiewicz networks: formula recovery",
            f"f1 is `{_FORMULAS['f1']}` and f2 is `{_FORMULAS['f2']}`. Each trial trains on a new "
            "80% of the three-valued table of six variables. Exact means equal to the target on "
            "the whole five-valued table. The paper's strategies have its settings and one start "
            f"each; `gradual` has its defaults and keeps the best of {_RESTARTS} restarts.",
            table(header, rows),
        ]
    )
