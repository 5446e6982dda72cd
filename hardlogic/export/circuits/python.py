"""A Python module that needs only the standard library."""

from string import Template

from ...model.ports import PlainCircuit, input_tests, is_bit
from ...table.conditions import Condition
from ..python import MODULES, Python
from ..python_cells import Readers
from .ports import TITLE, as_rules

_FILE = Template('''\
"""Call evaluate(rows) or step(row, state). A row is a dict from the inputs' names to values.

A bit is True or False, or 1 or 0. A value that cannot be read raises ValueError."""

# $title
$imports

INPUTS = $inputs
OUTPUTS = $outputs
STATE = $state
INITIAL = $initial


def step(row, state=INITIAL):
    """The outputs by name, and the next state."""
    if len(state) != len(STATE) or any(bit not in (0, 1) for bit in state):
        raise ValueError(f"the state must be {len(STATE)} bits, not {state!r}")
$body
    bits = tuple(map(bool, bits))
    return dict(zip(OUTPUTS, bits)), bits[len(OUTPUTS) :]


def evaluate(rows):
    """The outputs for each row. With state, the rows are the steps of a run from INITIAL."""
    results, state = [], INITIAL
    for row in rows:
        outputs, state = step(row, state)
        results.append(outputs)
    return results
$helpers''')


class _CircuitPython(Python):
    def condition(self, node: Condition) -> str:
        if is_bit(self.circuit.tested[node.column]):
            return self.variable(node.column)
        return super().condition(node)


def write(circuit: PlainCircuit) -> str:
    python, tested = _CircuitPython(as_rules(circuit)), input_tests(circuit).tested
    readers = Readers(python, tested)
    body = list(readers.statements)
    for name in (name for name, column in tested.items() if is_bit(column)):
        problem = f"input {name!r} is a bit, so it cannot be missing"
        body += [f"if math.isnan({python.variable(name)}):", f"    raise ValueError({problem!r})"]
    for at, name in enumerate(circuit.state_names):
        if name in circuit.tested:
            body.append(f"{python.variable(name)} = state[{at}]")
    body += [f"{python.reference(number)} = {text}" for number, text in python.definitions()]
    body += ["bits = [", *(f"    {python.value(signal)}," for signal in circuit.outputs), "]"]
    helpers = "".join(f"\n\n{helper}" for helper in readers.definitions())
    return _FILE.substitute(
        title=TITLE,
        imports="\n".join(f"import {x}" for x in MODULES if x == "math" or f"{x}." in helpers),
        inputs=repr(tuple(circuit.input_names)),
        outputs=repr(circuit.output_names),
        state=repr(tuple(circuit.state_names)),
        initial=repr(circuit.initial),
        body="\n".join(f"    {line}" for line in body),
        helpers=helpers,
    )
