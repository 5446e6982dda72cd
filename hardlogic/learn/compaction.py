"""A few rules from a network's many: how many to keep, and every size from one upward."""

from dataclasses import replace

import numpy as np

from ..model.circuit import Circuit
from ..model.model import Model
from .dataset import Dataset
from .head import Likelihood, design_for, scores_of
from .options import Budget
from .points import rounded_model
from .search import Search

Rules = tuple[Circuit, np.ndarray]

_FEW_WRONG, _MOST_NEW_BOUNDS = 0.06, 200
# Finer thresholds always fit a little better. They must divide the wrong rows by this.
_SHARPER = 4


def compact(data: Dataset, network: Circuit, budget: Budget, keep: Circuit | None = None) -> Rules:
    """The best rules within the budget, and their weights. The rules `keep` lead, unchanged."""
    search = Search(data, budget, network, keep)
    return search.circuit(search.best(thorough=True))


def sized_on(validation: Dataset, data: Dataset, network: Circuit, budget: Budget) -> Rules:
    """Like `compact`, but with only as many rules as help on rows that the search has not seen."""
    search = Search(data, budget, network)
    fits = [search.circuit(fit) for fit in search.shrinking(search.best(), edit=False)]
    return min(fits, key=lambda rules: _loss(validation, *rules))


def edited(data: Dataset, circuit: Circuit, budget: Budget) -> Rules:
    """Rules found on some of these rows, edited to suit them all."""
    # The rows that were left out may support a few more rules.
    search = Search(data, replace(budget, rules=min(budget.rules, 1.15 * len(circuit.outputs))))
    return search.circuit(search.extended(search.adopted(circuit)))


def sharpened(data: Dataset, rules: Rules, budget: Budget) -> Rules:
    """Where the rules get nearly every row right, their thresholds may be all that is off. The
    right ones then lie beside the values of the wrong rows, and not at a quantile."""
    wrong = _wrong_rows(data, *rules)
    if not 0 < len(wrong) <= _FEW_WRONG * data.n_rows or budget.late:
        return rules
    bounds = {}
    for name in (name for name, column in rules[0].tested.items() if column.kind == "number"):
        values = data.values[name]
        own = np.unique(values[wrong][np.isfinite(values[wrong])])
        own = own[:: -(-len(own) // _MOST_NEW_BOUNDS) or 1]
        bounds[name] = np.r_[own, np.nextafter(own, -np.inf)]
    if not bounds:
        return rules
    search = Search(replace(data, bounds=bounds), budget, rules[0])
    finer = search.circuit(search.best())
    return finer if _SHARPER * len(_wrong_rows(data, *finer)) <= len(wrong) else rules


def fitted_model(data: Dataset, circuit: Circuit, weights: np.ndarray) -> Model:
    """The model of these rules, with points fitted to all the rows."""
    design = design_for(data, circuit)
    likelihood = Likelihood(data).sharpened(scores_of(design, weights))
    return rounded_model(data, circuit, likelihood.fit(design, weights, likelihood.ridge, 100)[0])


def size_path(data: Dataset, model: Model, budget: Budget, keep: Circuit | None) -> list[Model]:
    """Models of rising size that end with this one. Each is the next less a rule, edited."""
    search, kept = Search(data, budget, keep=keep), 0 if keep is None else len(keep.outputs)
    path = {model.n_rules: model}
    for fit in search.shrinking(search.adopted(model.circuit), edit=True):
        smaller = rounded_model(data, *search.circuit(fit), kept)
        if 0 < smaller.n_rules < model.n_rules:
            path.setdefault(smaller.n_rules, smaller)
    return [path[size] for size in sorted(path)]


def exceeds(model: Model, budget: Budget) -> bool:
    circuit = model.circuit
    lengths = (circuit.only([rule]).n_literals for rule in circuit.outputs)
    return model.n_literals > budget.literals or any(length > budget.length for length in lengths)


def _wrong_rows(data: Dataset, circuit: Circuit, weights: np.ndarray) -> np.ndarray:
    design = design_for(data, circuit)
    return np.flatnonzero(Likelihood(data).wrong(scores_of(design, weights)))


def _loss(data: Dataset, circuit: Circuit, weights: np.ndarray) -> float:
    design = design_for(data, circuit)
    return Likelihood(data).loss(scores_of(design, weights))
