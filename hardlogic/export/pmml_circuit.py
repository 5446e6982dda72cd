"""Any circuit as PMML's derived fields. Each node is a number from 0 to 1, and never missing.
They are multiples of 1 / GRID, so doubles add them exactly."""

from xml.etree.ElementTree import Element

from ..model.circuit import Circuit
from ..model.gates import Gate, Lookup, Parity
from ..model.plain import PlainModel
from ..model.truth_tables import true_entries
from ..table.columns import Column
from ..table.conditions import GRID, Compare, Condition, Missing, OneOf, Ramp
from .pmml_fields import Fields, Term, among, apply, bit
from .spellings import texts_by_word

_COMPARISONS = {">": "greaterThan", ">=": "greaterOrEqual", "<": "lessThan", "<=": "lessOrEqual"}


def truths(circuit: Circuit, fields: Fields) -> list[Term]:
    """Each rule's value."""
    names = list[str]()

    def truth(literal: int) -> Term:
        return names[literal - 1] if literal > 0 else apply("-", 1, names[-literal - 1])

    for number, node in enumerate(circuit.nodes, 1):
        if isinstance(node, Condition):
            term = _condition(node, circuit.tested[node.column], fields)
        else:
            term = _gate(node, list(map(truth, node.inputs)))
        names.append(fields.derive(f"node {number}", term))
    return list(map(truth, circuit.outputs))


def scores(model: PlainModel, fields: Fields) -> list[str]:
    """The fields of the points."""
    totals, values = [], truths(model.circuit, fields)
    for index, base in enumerate(model.base):
        rules = zip(values, model.rule_points, strict=True)
        terms = [apply("*", points[index], rule) for rule, points in rules if points[index]]
        totals.append(fields.derive(f"score {index}", apply("sum", base, *terms)))
    return totals


def _gate(gate: Gate, inputs: list[Term]) -> Element:
    if isinstance(gate, Parity):
        count = apply("sum", *inputs)
        return apply("-", count, apply("*", 2, apply("floor", apply("/", count, 2))))
    if isinstance(gate, Lookup):
        index = apply("sum", *(apply("*", 2**place, term) for place, term in enumerate(inputs)))
        return bit("isIn", index, *true_entries(gate.table))
    pairs = zip(gate.weights, inputs, strict=True)
    terms = (term if weight == 1 else apply("*", weight, term) for weight, term in pairs)
    return apply("max", 0, apply("min", 1, apply("sum", *terms, 1 - gate.count)))


def _condition(node: Condition, column: Column, fields: Fields) -> Element:
    x = fields.value(column)
    if isinstance(node, Missing):
        return bit("isMissing", x)
    if isinstance(node, OneOf) and column.kind == "category":
        forms = texts_by_word(column)
        return among(x, [text for word in node.values for text in forms[word]])
    if isinstance(node, OneOf):
        known = apply("sum", *(bit("equal", x, float(value)) for value in node.values))
    else:
        known = (
            bit(_COMPARISONS[node.op], x, node.value)
            if isinstance(node, Compare)
            else _ramp(node, x)
        )
        if column.codes:
            is_code = apply("sum", *(bit("equal", x, code) for code in column.codes))
            known = apply("*", known, apply("-", 1, is_code))
    return apply("if", apply("isMissing", x), 0, known)


def _ramp(ramp: Ramp, x: str) -> Element:
    inside = apply("min", apply("max", x, min(ramp.low, ramp.high)), max(ramp.low, ramp.high))
    share = apply("/", apply("-", inside, ramp.low), ramp.high - ramp.low)
    return apply("/", apply("floor", apply("+", apply("*", GRID, share), 0.5)), GRID)
