"""The labels, or the model's own decision, as one OR of ANDs, by sequential covering.

Where the labels are a formula, added-up rules can reach it by correcting each other, and no small
step leads from there to the formula itself.
"""

from collections.abc import Iterator

import numpy as np

from ..constraints import Form
from .objective import Objective, State
from .rules import Rule, all_of, any_of, leaves

_MOST_CATEGORIES = 200


def covers(objective: Objective, state: State) -> Iterator[list[Rule]]:
    """For each of two classes, rules that hold for just its rows. They are made of the model's
    literals or of a small table's categories, and are short enough to pay."""
    table, own = objective.table, state.rules[objective.constraints.n_kept :]
    if len(table.data.classes) != 2 or len(own) < 2:
        return
    used = [leaf for rule in own for leaf in leaves(rule)]
    own_literals = list(dict.fromkeys([*used, *map(table.opposite, used)]))
    decision, labels = state.solution.at.scores[0] > 0, table.data.targets[0] > 0.5
    # A cover of the labels saves the whole loss too.
    affordable = min(objective(state) / objective.per_literal, 3 * len(used))
    categories = np.flatnonzero(table.conditions.is_category).tolist()
    more = map(table.candidate, categories if len(categories) <= _MOST_CATEGORIES else ())
    for wanted, most_literals, literals in (
        (decision, len(used), own_literals),
        (labels, int(affordable), own_literals),
        (labels, int(affordable), list(dict.fromkeys([*more, *used]))),
    ):
        truth = np.array([table.truth(literal) >= 0.5 for literal in literals])
        for side in (wanted, ~wanted):
            terms = _cover(truth, side, most_literals)
            if terms and all(terms):
                ands = [all_of(*(literals[at] for at in term)) for term in terms]
                yield ands
                if objective.constraints.form == Form.ANY:
                    yield [any_of(*ands)]


def _cover(truth: np.ndarray, wanted: np.ndarray, most_literals: int) -> list[list[int]]:
    """Terms whose OR holds for just the wanted rows, or none if they would be too long."""
    terms, left = list[list[int]](), wanted.copy()
    while left.any():
        term = _grow_term(truth[:, left], truth[:, ~wanted])
        if term is None or (most_literals := most_literals - len(term)) <= 0:
            return []
        terms.append(term)
        left &= ~truth[term].all(axis=0)
    return terms


def _grow_term(inside: np.ndarray, outside: np.ndarray) -> list[int] | None:
    """An AND that holds for many rows `inside` and for none `outside`, by FOIL's gain."""
    term, wrong = list[int](), outside
    while wrong.size:
        hits, misses = inside.sum(axis=1), wrong.sum(axis=1)
        before = inside.shape[1] / (inside.shape[1] + wrong.shape[1])
        gains = hits * np.log((hits + 1e-9) / (hits + misses + 1e-9) / before)
        gains[(hits == 0) | (misses == wrong.shape[1])] = -np.inf
        if gains[best := int(gains.argmax())] == -np.inf:
            return None
        term.append(best)
        inside, wrong = inside[:, inside[best]], wrong[:, wrong[best]]
    for literal in term[:-1]:
        if not outside[[other for other in term if other != literal]].all(axis=0).any():
            term.remove(literal)
    return term
