"""One header of C99 and C++, with no floating point, no allocation and no library."""

import re
from string import Template

from ...model.ports import PlainCircuit, is_bit
from ...table.conditions import Condition
from ..c_integers import ENTRY, IntegerC, constants, integer_type
from ..integers import IntegerInput, Ranges
from ..text import check_prefix, indented
from .keywords import C
from .ports import TITLE, as_rules, input_ports, port_names, renaming_lines

_FILE = Template("""\
/* $title
 * Include this file from C99 or C++. A bit is 0 or 1. Give a number as a count of its steps,
 * rounded up, and kept within its range.
$notes */
#ifndef ${NAME}_INCLUDED
#define ${NAME}_INCLUDED

#include <stdint.h>
$constants
typedef struct {
$inputs
} ${name}_inputs;

typedef struct {
$outputs
} ${name}_outputs;
$entry$functions
#endif
""")
_WITHOUT_STATE = Template("""
static inline void ${name}_evaluate(const ${name}_inputs *row, ${name}_outputs *out) {
$body
}
""")
_WITH_STATE = Template("""
typedef struct {
$state
} ${name}_state;

static inline void ${name}_reset(${name}_state *state) {
$reset
}

/* Computes the outputs from the inputs and the state, and then moves the state on. */
static inline void ${name}_step(
    ${name}_state *state, const ${name}_inputs *row, ${name}_outputs *out) {
    const ${name}_state now = *state;
    (void)now;
$body
}
""")
# The names of stdint.h's types and macros, and those that compilers keep for themselves.
_RESERVED = re.compile(r"_[A-Z_].*|.*_t|[A-Z0-9_]*_(MIN|MAX|WIDTH)")


class _CircuitC(IntegerC):
    def __init__(self, circuit: PlainCircuit, name: str, ranges: Ranges | None) -> None:
        super().__init__(as_rules(circuit), name, ranges)

        def is_allowed(port: str) -> bool:
            is_ours = port.startswith(f"{name.upper()}_")
            is_reserved = is_ours or port in C or _RESERVED.fullmatch(port)
            return port.isascii() and port.isidentifier() and not is_reserved

        self.names = port_names(circuit, is_allowed)
        self.ports = input_ports(circuit, self.names, ranges)
        self.inputs = {x: port for x, port in self.ports.items() if not is_bit(port.column)}

    def condition(self, node: Condition) -> str:
        if node.column in self.inputs:
            return super().condition(node)
        owner = "row->" if node.column in self.ports else "now."
        return f"({owner}{self.names[node.column]} != 0)"


def write(circuit: PlainCircuit, *, name: str = "hardlogic", ranges: Ranges | None = None) -> str:
    check_prefix(name)
    c = _CircuitC(circuit, name, ranges)
    outputs, state = (
        [c.names[x] for x in own] for own in (circuit.output_names, circuit.state_names)
    )
    targets = [*(f"out->{x}" for x in outputs), *(f"state->{x}" for x in state)]
    body = [
        "(void)row;",
        *(f"const uint8_t {c.reference(gate)} = {text};" for gate, text in c.definitions()),
        *(f"{x} = {c.value(signal)};" for x, signal in zip(targets, circuit.outputs, strict=True)),
    ]
    starts = zip(state, circuit.initial, strict=True)
    functions = (_WITH_STATE if state else _WITHOUT_STATE).substitute(
        name=name,
        state=indented(f"uint8_t {bit};" for bit in state),
        reset=indented(f"state->{bit} = {start:d};" for bit, start in starts),
        body=indented(body),
    )
    return _FILE.substitute(
        title=TITLE,
        name=name,
        NAME=name.upper(),
        notes="".join(f" * {line}\n" for line in renaming_lines(c.names)),
        constants="".join(f"\n{lines}\n" for lines in constants(c)),
        inputs=indented(map(_field, c.ports.values())) or "    uint8_t unused;",
        outputs=indented(f"uint8_t {bit};" for bit in outputs),
        entry=ENTRY.substitute(name=name) if circuit.has_lookups else "",
        functions=functions,
    )


def _field(port: IntegerInput) -> str:
    remark = "" if is_bit(port.column) else f" /* {port.meaning} */"
    return f"{integer_type(port.width, port.is_signed)} {port.name};{remark}"
