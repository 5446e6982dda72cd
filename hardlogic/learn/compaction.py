"""A few rules from a network's many: how many to keep, and every size from one upward."""

from collections.abc import Sequence

import numpy as np

from ..model.circuit import Circuit
from ..model.model import Model
from .dataset import Dataset
from .head import RIDGE, Likelihood, design_of, scores_of
from .options import Budget
from .points import rounded_model
from .search import Fit, Search

Rules = tuple[Circuit, np.ndarray]

_FOLDS = 5
# Multiples of the usual price that cross-validation tries.
_PRICES = (0.5, 0.8, 1.25, 2.0, 3.2, 5.0)
# A smaller model is preferred while its validation loss is within this share of the best.
_SLACK = 0.002


def compact(data: Dataset, network: Circuit, budget: Budget, keep: Circuit | None = None) -> Rules:
    """The best rules within the budget, and their weights. The rules `keep` lead, unchanged."""
    search = Search(data, budget, network, keep)
    return search.circuit(search.best(exchange=True))


def sized_on(validation: Dataset, data: Dataset, network: Circuit, budget: Budget) -> Rules:
    """Like `compact`, but with only as many rules as help on rows that the search has not seen."""
    search = Search(data, budget, network)
    fits = [search.circuit(fit) for fit in search.shrinking(search.best(), edit=False)]
    return fits[_last_good([_loss(validation, *rules) for rules in fits])]


def cross_validated(data: Dataset, network: Circuit, budget: Budget, seed: int) -> Rules:
    """Like `compact`, at the price per literal that does best on validation folds. The folds grow
    their own rules, since the network has seen every row."""
    search = Search(data, budget, network)
    order, losses = np.concatenate(data.strata(seed)), np.zeros(len(_PRICES))
    for fold in range(_FOLDS if data.n_rows >= 4 * _FOLDS and not budget.late else 0):
        held = order[fold::_FOLDS]
        validation, rest = data.take(held), data.take(np.setdiff1d(order, held))
        trial = Search(rest, budget, price=search.price * _PRICES[0])
        fit: Fit = trial.grown()
        for index, multiple in enumerate(_PRICES):
            fit = trial.dearer(fit, search.price * multiple)
            losses[index] += _loss(validation, *trial.circuit(fit))
    if losses.any():
        search.price *= _PRICES[_last_good(losses.tolist())]
    return search.circuit(search.best())


def edited(data: Dataset, circuit: Circuit, budget: Budget) -> Rules:
    """Rules found on some of these rows, edited to suit them all."""
    search = Search(data, budget)
    return search.circuit(search.adopted(circuit))


def fitted_model(data: Dataset, circuit: Circuit, weights: np.ndarray, kept: int = 0) -> Model:
    """The model of these rules, with points fitted to all the rows."""
    design = design_of(circuit.truth(data.values, data.n_rows))
    likelihood = Likelihood(data).sharpened(scores_of(design, weights))
    return rounded_model(data, circuit, likelihood.fit(design, weights, RIDGE, 100)[0], kept)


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


def _loss(data: Dataset, circuit: Circuit, weights: np.ndarray) -> float:
    design = design_of(circuit.truth(data.values, data.n_rows))
    return Likelihood(data).loss(scores_of(design, weights))


def _last_good(losses: Sequence[float]) -> int:
    return max(at for at, loss in enumerate(losses) if loss <= (1 + _SLACK) * min(losses))
