"""Knowledge as a table that any family can learn from, and the way back to the user's columns.

A column with cuts holds the number of cuts below each value. A special code is missing in its
column, and has a Boolean column of its own. So has each given rule.
"""

from dataclasses import replace
from math import ceil, floor

import numpy as np

from ..model.circuit import Builder, Circuit
from ..model.gates import signed
from ..table.columns import Column
from ..table.conditions import Compare, Condition, Missing, OneOf
from .dataset import Dataset


class Recoding:
    def __init__(self, data: Dataset, rules: Circuit) -> None:
        self._cuts, self._builder = data.cuts, Builder(data.columns)
        codes = [OneOf(column.name, (code,)) for column in data.usable for code in column.codes]
        literals = [*map(self._builder.condition, codes), *self._builder.adopt(rules)]
        truth = self._builder.finish(literals).truth(data.values, data.n_rows)
        # Names are stripped when a table is read, so these are free.
        self._extras = {f" {index}": literal for index, literal in enumerate(literals)}

        values = dict(zip(self._extras, truth.astype(np.int32), strict=True))
        for column in data.usable:
            values[column.name] = cells = data.in_order(column)
            if column.name in data.cuts:
                below = np.searchsorted(data.cuts[column.name], cells)
                values[column.name] = np.where(np.isnan(cells), np.nan, below)
        columns = [replace(column, codes=()) for column in data.columns]
        columns += [Column(name, "boolean") for name in self._extras]
        self.data = replace(data, columns=tuple(columns), values=values, cuts={}, trends={})

    def restore(self, circuit: Circuit) -> Circuit:
        """The same function, on the user's columns."""
        renamed = [0]
        for node in circuit.nodes:
            if isinstance(node, Condition):
                renamed.append(self._condition(node))
            else:
                renamed.append(self._builder.add(node, renamed))
        return self._builder.finish([signed(output, renamed) for output in circuit.outputs])

    def _condition(self, node: Condition) -> int:
        builder, name = self._builder, node.column
        if name in self._extras:
            values = node.values if isinstance(node, OneOf) else ()
            return builder.any_of([self._extras[name] * (1 if value else -1) for value in values])
        codes = builder.columns[name].codes
        outside: list[Condition] = [Missing(name), OneOf(name, codes)] if codes else [Missing(name)]
        if isinstance(node, Missing):
            return builder.any_of(list(map(builder.condition, outside)))
        if name in self._cuts and isinstance(node, OneOf):
            bounds = ([Compare(name, op, value) for op in (">=", "<=")] for value in node.values)
            return builder.any_of([builder.all_of(list(map(self._condition, b))) for b in bounds])
        if name not in self._cuts or not isinstance(node, Compare):
            return builder.condition(node)
        above, cuts = node.op[0] == ">", self._cuts[name]
        cut = floor(node.value) if node.op in (">", "<=") else ceil(node.value) - 1
        if 0 <= cut < len(cuts):
            return builder.condition(Compare(name, ">" if above else "<=", cuts[cut]))
        return -self._condition(Missing(name)) if above == (cut < 0) else -builder.true
