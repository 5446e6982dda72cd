"""Dividing rules' points among their columns.

A gate's value is put down to the inputs that agree with it, in equal parts: all of an AND that
holds, and the failing ones of an AND that fails. All inputs of a parity or a lookup share.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._optional import optional
from ..model.circuit import AtLeast, Circuit, Values
from ..model.losses import PARTS, tested_inputs
from ..model.plain import PlainModel
from ..table.conditions import Condition

# For each column of the table, its part in a truth value on each row. The parts add up to 1.
Shares = dict[str, np.ndarray]

_CELLS_PER_CHUNK = 2**22


def chunks(circuit: Circuit, values: Values, n_rows: int) -> Iterator[tuple[Values, int]]:
    step = max(1, _CELLS_PER_CHUNK // max(1, 3 * len(circuit.nodes)))
    for start in range(0, max(1, n_rows), step):
        part = {name: column[start : start + step] for name, column in values.items()}
        yield part, min(step, n_rows - start)


def output_shares(circuit: Circuit, values: Values, n_rows: int) -> list[Shares]:
    every = Circuit(circuit.columns, circuit.nodes, tuple(range(1, len(circuit.nodes) + 1)))
    holds, shares = every.truth(values, n_rows) >= 0.5, list[Shares]()
    for node, own in zip(circuit.nodes, holds, strict=True):
        if isinstance(node, Condition):
            shares.append({circuit.tested[node.column].input_name: np.ones(n_rows)})
            continue
        inputs = [literal for literal in node.inputs if shares[abs(literal) - 1]]
        agree = np.array([(holds[abs(x) - 1] == (x > 0)) == own for x in inputs], bool)
        agree |= (not isinstance(node, AtLeast)) | ~agree.any(axis=0)
        total: Shares = {}
        for literal, weight in zip(inputs, agree / np.maximum(1, agree.sum(axis=0)), strict=True):
            for name, share in shares[abs(literal) - 1].items():
                total[name] = total.get(name, 0) + weight * share
        shares.append(total)
    return [_exact(shares[abs(output) - 1]) for output in circuit.outputs]


def contributions(model: PlainModel, table: Any) -> Any:
    pandas, circuit = optional("pandas", "a table of contributions"), model.circuit
    names, parts = {name: at for at, name in enumerate(tested_inputs(circuit))}, []
    for values, n_rows in chunks(circuit, *circuit.read(table)):
        part = np.zeros((n_rows, len(model.base), len(names)))
        rules = circuit.truth(values, n_rows), output_shares(circuit, values, n_rows)
        for truth, shares, points in zip(*rules, model.rule_points, strict=True):
            for name, share in shares.items():
                part[..., names[name]] += np.outer(truth * share, points)
        parts.append(part.reshape(n_rows, len(model.base) * len(names)))
    columns = list(names)
    if len(model.base) > 1:
        columns = pandas.MultiIndex.from_product(
            [model.classes, columns], names=["class", "column"]
        )
    index = table.index if isinstance(table, pandas.DataFrame) else None
    return pandas.DataFrame(np.vstack(parts), index, columns)


def _exact(shares: Shares) -> Shares:
    if len(shares) < 2:
        return {name: np.ones_like(share) for name, share in shares.items()}
    ends = np.rint(PARTS * np.cumsum(list(shares.values()), axis=0)) / PARTS
    return dict(zip(shares, np.diff(ends, axis=0, prepend=0), strict=True))
