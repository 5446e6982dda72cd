"""The forms that a model can take. Each is still a circuit with points, of a certain pattern."""

from collections.abc import Sequence
from itertools import groupby
from typing import Literal, get_args

import numpy as np

from .._errors import InputError, excerpt, listing
from ..table.conditions import Condition
from ..table.labels import Label
from .circuit import Builder, Circuit
from .gates import AtLeast
from .value_sets import probes

Shape = Literal["rules", "scorecard", "score", "any", "list"]
SHAPES: tuple[str, ...] = get_args(Shape)


def first_to_hold(conditions: Circuit) -> Circuit:
    """The rules of a list: each holds if its condition does, and no earlier one."""
    builder = Builder(conditions.columns)
    own = builder.adopt(conditions)
    rules = [builder.all_of([x, *(-y for y in own[:at])]) for at, x in enumerate(own)]
    return builder.finish(rules)


def branches(circuit: Circuit) -> list[int]:
    """The literals of the conditions from which `first_to_hold` made a circuit."""
    found = list(circuit.outputs[:1])
    for output in circuit.outputs[1:]:
        node = circuit.nodes[abs(output) - 1]
        is_and = output > 0 and isinstance(node, AtLeast) and node.is_and
        if not (is_and and isinstance(node, AtLeast) and node.inputs[1:] == _negated(found)):
            raise InputError("each rule of a list must exclude the earlier ones, in their order")
        found.append(node.inputs[0])
    return found


def bins_by_column(circuit: Circuit) -> dict[str, list[int]]:
    """The positions of a scorecard's rules, for each column."""
    names = [_only_column(circuit, output) for output in circuit.outputs]
    runs = [(name, list(run)) for name, run in groupby(range(len(names)), names.__getitem__)]
    if len(dict(runs)) < len(runs):
        raise InputError("in a scorecard, the bins of each column must stand together")
    return dict(runs)


def check_shape(shape: str, circuit: Circuit, n_classes: int, is_survival: bool) -> None:
    if shape not in SHAPES:
        raise InputError(f"the shape must be one of {listing(SHAPES)}")
    if shape == "rules":
        return
    check_classes_suit(shape, n_classes, is_survival)
    if circuit.graded:
        raise InputError(f"the shape {shape} needs rules that are true or false, not graded")
    if shape == "list":
        branches(circuit)
    elif shape == "scorecard":
        _check_bins(circuit)


def check_classes_suit(shape: str, n_classes: int, is_survival: bool = False) -> None:
    if not n_classes and (shape == "scorecard" or (shape == "score" and is_survival)):
        return
    if shape != "rules" and not (n_classes == 2 or (n_classes and shape == "list")):
        task = f"there are {n_classes}" if n_classes else "this is a regression"
        raise InputError(
            f"the shape {shape} needs {'' if shape == 'list' else 'two '}classes; {task}"
        )


def in_usual_order(classes: Sequence[Label]) -> list[Label]:
    """The order of two classes where a text does not give it."""
    return sorted(classes, key=lambda label: (isinstance(label, str), label))


def _negated(literals: Sequence[int]) -> tuple[int, ...]:
    return tuple(-literal for literal in literals)


def _only_column(circuit: Circuit, output: int) -> str:
    if len(names := list(circuit.only([output]).tested)) != 1:
        raise InputError(f"a scorecard's bin tests one column, and not {listing(names) or 'none'}")
    return names[0]


def _check_bins(circuit: Circuit) -> None:
    for name, rules in bins_by_column(circuit).items():
        bins = circuit.only([circuit.outputs[at] for at in rules])
        values = probes(bins.tested[name], [x for x in bins.nodes if isinstance(x, Condition)])
        if np.any(bins.truth({name: values}, len(values)).sum(axis=0) > 1):
            raise InputError(f"the bins of column {excerpt(name)} overlap")
