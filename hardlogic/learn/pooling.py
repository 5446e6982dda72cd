"""The most accurate model at any size: the network's rules, a compact model and an additive one."""

from dataclasses import replace
from itertools import compress

import numpy as np
from scipy.optimize import minimize

from ..model.circuit import joined
from .additive import additive
from .compaction import Rules
from .dataset import Dataset
from .head import Likelihood, design_for, scores_of, with_negations
from .options import Budget
from .search import Search
from .terms import Terms

_FEW = 60
# With more classes than this, only the network keeps up, and the other two are slow.
_MOST_CLASSES = 4
_LEAST_SHARE = 0.05


def pooled(data: Dataset, validation: Dataset | None, network: Rules, budget: Budget) -> Rules:
    """`validation` holds rows that the network has not seen. They decide each part's share."""
    terms = Terms(data, budget.length)
    parts = [_opened(data, terms, network)]
    if len(data.classes) <= _MOST_CLASSES:
        search = Search(data, replace(budget, rules=_FEW), parts[0][0])
        parts.append(search.circuit(search.best()))
        if not budget.late and (alone := additive(data, validation)) is not None:
            parts.append(alone)
    shares = np.array([[1.0], [0.6, 0.4], [0.5, 0.35, 0.25]][len(parts) - 1])
    if validation is not None:
        shares = _shares(validation, parts, shares)
        parts = list(compress(parts, shares >= min(_LEAST_SHARE, shares.max())))
        shares = _shares(validation, parts, np.full(len(parts), 1 / len(parts)))
    weights = [share * own for share, (_, own) in zip(shares, parts, strict=True)]
    base = sum(own[0] for own in weights)
    return joined(*(circuit for circuit, _ in parts)), np.vstack([base, *(w[1:] for w in weights)])


def _opened(data: Dataset, terms: Terms, network: Rules) -> Rules:
    """The network's rules in their plainest spelling, with its own head if they are unchanged."""
    circuit, weights = network
    rules, flipped = zip(*terms.opened(circuit), strict=True) if circuit.outputs else ((), ())
    if all(terms.cost(rule) <= terms.longest for rule in rules):
        return terms.circuit(rules), with_negations(weights, list(flipped))
    circuit, likelihood = terms.circuit(terms.rules_of(circuit)), Likelihood(data)
    design = design_for(data, circuit)
    # So many rules need far more shrinkage, and the more so the noisier the labels.
    zero = np.zeros((len(design), likelihood.n_scores))
    weights, loss = likelihood.fit(design, zero, likelihood.ridge, 30)
    unexplained = loss / (likelihood.fit(design[:1], zero[:1], likelihood.ridge, 30)[1] + 1e-9)
    return circuit, likelihood.fit(
        design, weights, max(likelihood.ridge, 80 * unexplained**1.5), 100
    )[0]


def _shares(data: Dataset, parts: list[Rules], start: np.ndarray) -> np.ndarray:
    """Their sum is free, so this also calibrates the probabilities."""
    likelihood = Likelihood(data)
    scores = np.array([scores_of(design_for(data, c), w) for c, w in parts])

    def objective(shares: np.ndarray) -> tuple[float, np.ndarray]:
        mixed = np.tensordot(shares, scores, 1)
        slopes = np.tensordot(scores, likelihood.derivatives(mixed)[0], 2)
        return likelihood.loss(mixed) + np.sum((shares - start) ** 2), slopes + 2 * (shares - start)

    return minimize(objective, start, jac=True, bounds=[(0, 3)] * len(start)).x
