"""The order in which added rules are printed. It changes no prediction."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from ...model.circuit import Circuit
from ...model.plain import PlainModel
from ...table.conditions import Compare, Ramp

# More rules than this are not read one by one.
_MOST_GROUPED = 200


def in_reading_order(model: PlainModel) -> PlainModel:
    """Rules are grouped by the column that matters most among theirs, and a column's own steps come
    before its interactions. With three or more classes, they are first grouped by the class that
    they favour."""
    points = np.array(model.rule_points, float).reshape(model.n_rules, len(model.base))
    favoured, sizes = points.argmax(axis=1), abs(points).max(axis=1)
    order = sorted(range(model.n_rules), key=lambda at: (favoured[at], -points[at].max()))
    if model.n_rules > _MOST_GROUPED:
        return picked(model, order)
    rules = [model.circuit.only([output]) for output in model.circuit.outputs]
    importance = defaultdict[tuple[int, str], float](float)
    for rule, group, size in zip(rules, favoured, sizes, strict=True):
        for name in rule.tested:
            importance[group, name] += size / len(rule.tested)

    def place(at: int) -> tuple[object, ...]:
        columns = sorted((-importance[favoured[at], name], name) for name in rules[at].tested)
        return favoured[at], columns, _thresholds(rules[at])

    return picked(model, sorted(order, key=place))


def picked(model: PlainModel, rules: list[int]) -> PlainModel:
    return replace(
        model,
        circuit=model.circuit.only([model.circuit.outputs[index] for index in rules]),
        rule_points=tuple(model.rule_points[index] for index in rules),
    )


def _thresholds(rule: Circuit) -> list[tuple[str, float]]:
    tests = [node for node in rule.nodes if isinstance(node, Compare | Ramp)]
    return sorted((x.column, x.value if isinstance(x, Compare) else x.low) for x in tests)
