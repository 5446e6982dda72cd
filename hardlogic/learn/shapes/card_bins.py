"""From the steps of a search to the bins of a scorecard."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ...model.circuit import Builder, Circuit
from ...model.shapes import bins_by_column
from ...table.columns import MISSING, Column
from ...table.conditions import Compare, Condition, Missing, OneOf
from ..constraints import Constraints
from ..data.dataset import Dataset
from ..data.thresholds import shorten_thresholds
from ..search.objective import Objective, State
from ..search.stepwise import drop_weakest


def within_limits(
    objective: Objective, state: State, data: Dataset, limits: Constraints
) -> tuple[Circuit, State]:
    """Drop steps until the bins keep to the limits, which count bins and not steps."""
    while True:
        card = _bins(objective, state, data)
        if thin := _thin_columns(card, data, limits.coverage):
            state = min(_each_dropped(objective, state, thin), key=objective)
        elif len(card.outputs) > limits.rules or card.n_literals > limits.literals:
            state = drop_weakest(objective, state, 1)
        else:
            return card, state


def _bins(objective: Objective, state: State, data: Dataset) -> Circuit:
    """The coarsest bins within which no rule changes."""
    steps, builder, outputs = (
        objective.table.circuit(state.rules, 0, data),
        Builder(data.columns),
        [],
    )
    for name, column in steps.tested.items():
        own = steps.only([x for x in steps.outputs if name in steps.only([x]).tested])
        cut = _number_bins if column.kind == "number" else _category_bins
        outputs.append((data.columns.index(column), list(cut(builder, column, own, data))))
    return builder.finish([output for _, own in sorted(outputs) for output in own])


def _number_bins(builder: Builder, column: Column, steps: Circuit, data: Dataset) -> Iterator[int]:
    name, values = column.name, data.values[column.name]
    edges = {node.value for node in steps.nodes if isinstance(node, Compare)}
    distinct = np.unique(data.in_order(column))
    distinct = distinct[~np.isnan(distinct)]
    for value in (node.values[0] for node in steps.nodes if isinstance(node, OneOf)):
        # A set amount within the order gets a bin between two edges.
        if value not in column.codes and (at := int(distinct.searchsorted(value))) < len(distinct):
            edges |= set(shorten_thresholds(data, column, distinct[max(0, at - 1) : at + 1]))
    bounds = [None, *sorted(edge for edge in edges if edge < distinct[-1]), None]
    outside = [OneOf(name, (code,)) for code in column.codes if np.any(values == code)]
    for low, high in pairwise(bounds):
        tests = [Compare(name, op, x) for op, x in ((">", low), ("<=", high)) if x is not None]
        others: list[Condition] = [
            Missing(name),
            *([OneOf(name, column.codes)] if column.codes else []),
        ]
        parts = list(map(builder.condition, tests)) or [-builder.condition(x) for x in others]
        yield builder.all_of(parts)
    yield from map(builder.condition, outside)
    if np.isnan(values).any():
        yield builder.condition(Missing(name))


def _category_bins(
    builder: Builder, column: Column, steps: Circuit, data: Dataset
) -> Iterator[int]:
    name, values = column.name, data.values[column.name]
    seen = np.unique(values[values >= 0])
    groups: dict[bytes, list[str | bool]] = {}
    for position, truth in zip(seen.tolist(), steps.truth({name: seen}, len(seen)).T, strict=True):
        groups.setdefault(truth.tobytes(), []).append(column.choices[position])
    ordered = groups.values() if column.kind == "boolean" else sorted(groups.values(), key=len)
    yield from (builder.condition(OneOf(name, tuple(group))) for group in ordered)
    if np.any(values == MISSING):
        yield builder.condition(Missing(name))


def _thin_columns(card: Circuit, data: Dataset, coverage: float) -> set[str]:
    """Those with a bin under the coverage. Codes and gaps keep their own, however few."""
    thin = set[str]()
    for name, rules in bins_by_column(card).items() if coverage else ():
        bins = card.only([card.outputs[at] for at in rules])
        shares = bins.truth(data.values, data.n_rows) @ data.cases / data.n_cases
        special = [is_special(bins.only([output])) for output in bins.outputs]
        thin |= {name} if np.any((shares < coverage) & ~np.array(special)) else set()
    return thin


def _each_dropped(objective: Objective, state: State, names: set[str]) -> Iterator[State]:
    for rule in state.rules:
        if objective.table.forms.columns(rule) & names:
            yield objective.fit([other for other in state.rules if other != rule])


def is_special(rule: Circuit) -> bool:
    """Whether it is the bin of a special code or of the missing values."""
    (column,), node = rule.tested.values(), rule.nodes[-1]
    is_code = isinstance(node, OneOf) and set(node.values) <= set(column.codes)
    return rule.outputs[0] > 0 and (isinstance(node, Missing) or is_code)
