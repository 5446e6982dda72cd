"""A claim about a circuit, as a circuit."""

from ...model.circuit import Builder
from ...model.expressions import parse_expression
from ...model.ports import PlainCircuit, bit_test, bits_of, numbered
from ...model.printing import Printer
from ...model.tokens import only_statement
from ...table.columns import Column


def parse_claim(text: str, circuit: PlainCircuit) -> PlainCircuit:
    """It has the circuit's inputs, and two outputs: that the claim fails, and that its premise
    holds. Each `previous` is one more bit of state."""
    cursor, builder = only_statement(text, "the claim"), Builder(circuit.columns)
    gates, width = Printer(circuit).names(), len(circuit.output_names)
    literals = builder.adopt(circuit.only([*gates.values(), *circuit.outputs]))
    named = [*gates, *circuit.output_names]
    names = dict(zip(named, literals, strict=False)) | bits_of(builder)
    following = dict(zip(circuit.state_names, literals[len(gates) + width :], strict=True))

    def previous(literal: int) -> int:
        (name,) = numbered(f"previous {len(following)} ", 1, [*builder.columns, *names])
        builder.columns[name], following[name] = Column(name, "boolean"), literal
        return builder.condition(bit_test(name))

    def condition() -> int:
        start = cursor.peek()
        literal = parse_expression(cursor, builder, names, add_parts=True, previous=previous)
        if any(map(builder.is_graded, [literal, *following.values()])):
            raise cursor.error("a claim must be true or false, and a ramp is graded", start)
        return literal

    premise, conclusion = builder.true, condition()
    if cursor.accept("implies"):
        premise, conclusion = conclusion, condition()
    cursor.end()
    # Parts of dates may have joined the columns, and the state comes last.
    for name in following:
        builder.columns[name] = builder.columns.pop(name)
    logic = builder.finish([builder.all_of([premise, -conclusion]), premise, *following.values()])
    initial = [*circuit.initial, *[False] * (len(following) - len(circuit.initial))]
    return PlainCircuit._of(logic, numbered("claim", 2, builder.columns), initial)
