"""Crystallized neurons over conditions: their values, their shortest spelling, their circuit."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...model.circuit import Builder, Circuit
from ...model.simplify import simplify
from ...table.conditions import (
    OPPOSITE,
    Compare,
    Condition,
    Missing,
    OneOf,
    Ramp,
    count_literals,
    holds,
)
from ..dataset import Dataset
from .inputs import truth_of


class Neuron(NamedTuple):
    """ψ(Σ literals − needed + 1). Literal `i` is condition `i − 1`, and `−i` is its negation."""

    needed: int
    literals: tuple[int, ...]

    @classmethod
    def of(cls, needed: int, literals: Iterable[int]) -> "Neuron":
        return cls(needed, tuple(sorted(literals, key=abs)))

    @classmethod
    def of_weights(cls, weights: np.ndarray, bias: float) -> "Neuron":
        used = np.flatnonzero(weights)
        literals = (used + 1) * weights[used].astype(int)
        return cls(int(1 - bias + np.sum(weights < 0)), tuple(literals.tolist()))


class Neurons:
    """Neurons over these conditions, on these rows.

    Attributes:
        inputs: The conditions' truth, `(conditions, rows)`.
    """

    def __init__(self, data: Dataset, conditions: list[Condition]) -> None:
        self._data, self._conditions = data, conditions
        self._columns = {column.name: column for column in data.columns}
        self.inputs = truth_of(data, conditions)
        plain = defaultdict(list)
        for index, condition in enumerate(conditions):
            if self._columns[condition.column].kind != "number":
                plain[condition.column].append(index)
        self._partitions = [i for i in plain.values() if np.all(self.inputs[i].sum(axis=0) == 1)]

    def values(self, literals: Sequence[int]) -> np.ndarray:
        """`(literals, rows)`."""
        signed = np.array(literals, np.intp)
        return abs(self.inputs[abs(signed) - 1] - (signed < 0)[:, None])

    def truth(self, neurons: Sequence[Neuron]) -> np.ndarray:
        """`(neurons, rows)`."""
        truth = np.empty((len(neurons), self._data.n_rows), np.float32)
        for row, (needed, literals) in zip(truth, neurons, strict=True):
            np.clip(self.values(literals).sum(axis=0) - (needed - 1), 0, 1, out=row)
        return truth

    def printed(self, neuron: Neuron) -> int:
        """The literals that it takes in the text form, at most."""
        return sum(count_literals(self._conditions[abs(i) - 1]) for i in neuron.literals)

    def shortest(self, neuron: Neuron) -> Neuron:
        """The same values on these rows, naming the fewer categories of each column."""
        signed = np.array(neuron.literals, np.intp)
        weights = np.zeros(len(self.inputs), int)
        weights[abs(signed) - 1] = np.sign(signed)
        bias = 1 - neuron.needed + int(np.sum(signed < 0))
        for part in self._partitions:
            # Exactly one of these holds, so a weight that all share is a bias.
            for shift in (-1, 1):
                shifted = weights[part] - shift
                if abs(shifted).max() <= 1 and abs(shifted).sum() < abs(weights[part]).sum():
                    weights[part], bias = shifted, bias + shift
        return Neuron.of_weights(weights, bias)

    def circuit(self, neurons: Sequence[Neuron]) -> Circuit:
        """One output for each neuron, with its values on these rows."""
        builder = Builder(self._data.columns)
        return simplify(builder.finish([self._gate(builder, neuron) for neuron in neurons]))

    def _gate(self, builder: Builder, neuron: Neuron) -> int:
        needed = neuron.needed
        groups = defaultdict(list)
        for literal in neuron.literals:
            condition = self._conditions[abs(literal) - 1]
            is_value = isinstance(condition, OneOf)
            groups[condition.column if is_value else literal, literal > 0].append(condition)
        inputs = []
        for (_, positive), (condition, *others) in groups.items():
            if isinstance(condition, OneOf):
                # A column has one value at a time, so the sum of these tests is their set's.
                values = [
                    value for test in others if isinstance(test, OneOf) for value in test.values
                ]
                condition = OneOf(condition.column, (*condition.values, *values))
                needed -= 0 if positive else len(others)
            inputs.append(
                builder.condition(condition) if positive else self._not(builder, condition)
            )
        return builder.at_least(needed, inputs, [1] * len(inputs))

    def _not(self, builder: Builder, condition: Condition) -> int:
        """The negation, without a "not" where a column with no gaps in it can spare one."""
        column = self._columns[condition.column]
        if not holds(Missing(column.name), column, self._data.values[column.name]).any():
            if isinstance(condition, Compare):
                return builder.condition(
                    Compare(column.name, OPPOSITE[condition.op], condition.value)
                )
            if isinstance(condition, Ramp):
                return builder.condition(Ramp(column.name, condition.high, condition.low))
            if isinstance(condition, OneOf):
                others = tuple(value for value in column.choices if value not in condition.values)
                if len(others) == 1:
                    return builder.condition(OneOf(column.name, others))
        return -builder.condition(condition)
