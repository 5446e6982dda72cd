"""A hard net as a `hardlogic.Model`, and its size in bits and in two-input gates."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import flax.linen as nn
import numpy as np

import dbnets
import hardlogic
from hardlogic.model.circuit import AtLeast, Parity

_FULL_ADDER, _HALF_ADDER = 5, 2
# For each binary digit of a score: comparing it with the best so far, and keeping the greater.
_COMPARE, _SELECT = 4, 3


def as_model(
    net: nn.Module, variables: Any, names: Sequence[str], log_odds: float
) -> hardlogic.Model:
    """For a net of three or more classes: the model whose points are exactly its votes."""
    symbolic = dbnets.to_symbolic(net, variables, len(names))
    return hardlogic.Model(
        target="class",
        classes=tuple(range(len(symbolic.base))),
        positive=None,
        circuit=hardlogic.lower(symbolic.gates, names),
        rule_points=tuple(map(tuple, symbolic.points.tolist())),
        base=tuple(symbolic.base.tolist()),
        offsets=(0,) * len(symbolic.base),
        scale=1 / log_odds,
    ).simplify()


def stored_bits(net: Any, variables: Any) -> int:
    """The hard weights, with each whole number in as many bits as its range needs."""
    total = 0
    for name, weights in dbnets.harden_weights(variables)["params"].items():
        layer = net.layers[int(name.removeprefix("layers_"))]
        if isinstance(layer, dbnets.WeightedVotes):
            total += weights["votes_reals"].size * (2 * layer.most).bit_length()
            total += layer.classes * (8 * layer.most).bit_length()
            continue
        w = weights["w_bits"]
        if isinstance(layer, dbnets.Clauses):
            # Or as lists: a number for each literal, and one more to end each clause.
            total += min(w.size, (int(w.sum()) + layer.width) * (2 * w.shape[-1]).bit_length())
        elif isinstance(layer, dbnets.AtLeast):
            total += w.size + layer.width * (w.shape[-1] + 1).bit_length()
        else:
            total += w.size
    return total


def logic_gates(circuit: hardlogic.Circuit) -> int:
    """Two-input gates, with free negation. A count is a tree of adders and a comparison."""
    total = 0
    for node in circuit.nodes:
        if isinstance(node, Parity) or (isinstance(node, AtLeast) and node.is_and):
            total += max(0, len(node.inputs) - 1)
        elif isinstance(node, AtLeast):
            adders, digits = adder_tree(node.weights)
            total += adders + digits - 1
    return total


def head_gates(model: hardlogic.Model) -> int:
    """Adding up each class's points, and finding the winner."""
    # A negative vote is a positive one from the negated rule, less a constant.
    points = np.abs(np.vstack([model.base, *model.rule_points]))
    adders, digits = zip(*(adder_tree(column.tolist()) for column in points.T), strict=True)
    per_rival = (_COMPARE + _SELECT) * max(digits) + math.ceil(math.log2(len(model.classes)))
    return sum(adders) + (len(model.classes) - 1) * per_rival


def adder_tree(weights: Iterable[int]) -> tuple[int, int]:
    """The gates that add up weighted bits, one binary column at a time, and the sum's digits."""
    remaining, gates, digits, carries = np.array(list(weights)), 0, 0, 0
    while carries or remaining.any():
        height = carries + int((remaining & 1).sum())
        full, half = divmod(max(0, height - 1), 2)
        gates += _FULL_ADDER * full + _HALF_ADDER * half
        remaining, carries, digits = remaining >> 1, full + half, digits + 1
    return gates, digits
