"""A circuit's rules as `lnn` formulas."""

from functools import reduce

import lnn

from ..model.circuit import AtLeast, Circuit, Parity


def formulas_of(circuit: Circuit) -> list[lnn.Formula]:
    """One formula for each output. Its variables are named by the conditions' text."""
    nodes: list[lnn.Formula] = []

    def formula(literal: int) -> lnn.Formula:
        node = nodes[abs(literal) - 1]
        return node if literal > 0 else lnn.Formula("not", [node])

    for number, node in enumerate(circuit.nodes, 1):
        if isinstance(node, AtLeast):
            pairs = zip(node.inputs, node.weights, strict=True)
            parts = [formula(literal) for literal, weight in pairs for _ in range(weight)]
            nodes.append(lnn.Formula("at_least", parts, count=node.count))
        elif isinstance(node, Parity):
            nodes.append(reduce(_exactly_one, map(formula, node.inputs)))
        else:
            text = str(circuit.only([number]))
            nodes.append(lnn.Formula("variable", name=text))
    return [lnn.simplify(formula(output)) for output in circuit.outputs]


def _exactly_one(*pair: lnn.Formula) -> lnn.Formula:
    either, both = (lnn.Formula("at_least", pair, count=count) for count in (1, 2))
    return lnn.Formula("at_least", [either, lnn.Formula("not", [both])], count=2)
