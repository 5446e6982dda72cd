"""A circuit on its own: named inputs and outputs, and perhaps bits of state.

Its Boolean columns are *bits*, which are never missing, so that each has one test: that it is true.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from .._errors import InputError, excerpt, listing
from .._plain import make_plain, plain
from ..table.columns import MISSING, Column
from ..table.conditions import Condition, OneOf
from .checks import check_columns
from .circuit import Builder, Circuit, Values, signed

AnyCircuit = TypeVar("AnyCircuit", bound="PlainCircuit")


@dataclass(frozen=True, repr=False)
class PlainCircuit(Circuit):
    """What reasoning and exporting work on. Its subclass `hardlogic.NamedCircuit` has the docs."""

    output_names: tuple[str, ...]
    initial: tuple[bool, ...] = ()

    def __post_init__(self) -> None:
        make_plain(self, "output_names", "initial")
        if not self.output_names:
            raise InputError("a circuit needs at least one output")
        if len(self.outputs) != len(self.output_names) + len(self.initial):
            raise InputError("a circuit needs a signal for each output and each bit of state")
        if not all(isinstance(bit, bool) for bit in self.initial):
            raise InputError("a bit of state starts as true or false")
        state = self.columns[len(self.columns) - len(self.initial) :]
        if len(state) != len(self.initial) or not all(map(is_bit, state)):
            raise InputError("the last columns must be Booleans, one for each bit of state")
        if self.graded:
            raise InputError("a circuit's outputs are bits, and a ramp is graded; use thresholds")
        check_names([*(column.name for column in self.columns), *self.output_names])
        check_columns(self.columns, (), (), 0)

    def __repr__(self) -> str:
        ports = f"{len(self.input_names)} inputs, {len(self.output_names)} outputs"
        state = f", {len(self.initial)} bits of state" if self.initial else ""
        return f"<{type(self).__name__}: {ports}{state}, {self.n_literals} literals>"

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @classmethod
    def _of(cls, logic: Circuit, names: Sequence[str], initial: Sequence[bool] = ()) -> Self:
        """`logic` has the state as its last columns, and the next state as its last outputs."""
        logic = _on_bits(logic)
        return cls(logic.columns, logic.nodes, logic.outputs, tuple(names), tuple(initial))

    @cached_property
    def logic(self) -> Circuit:
        """One step as a plain `Circuit`, from inputs and state to outputs and the next state."""
        return Circuit(self.columns, self.nodes, self.outputs)

    @cached_property
    def input_columns(self) -> tuple[Column, ...]:
        """The columns but for those of the state."""
        return self.columns[: len(self.columns) - len(self.initial)]

    @property
    def input_names(self) -> list[str]:
        """The names of the inputs, in an array's order."""
        return [column.name for column in self.input_columns if not column.part]

    @property
    def state_names(self) -> list[str]:
        """The names of the bits of state, in the order of `initial`."""
        return [column.name for column in self.columns[len(self.input_columns) :]]

    @cached_property
    def named(self) -> dict[int, str]:
        """The names, by node number, of the gates that print with `let`. None is a port's."""
        taken, gates = [*(c.name for c in self.columns), *self.output_names], self.logic.named
        return dict(zip(gates, numbered("g", len(gates), taken), strict=True))

    def evaluate(self, table: Any) -> np.ndarray:
        """Compute the outputs. With state, the rows are the steps of a run from `initial`.

        Args:
            table: As for `Model.predict`. Or an array of several runs, `(runs, steps, inputs)`.

        Returns:
            Booleans, `(rows, outputs)` or `(runs, steps, outputs)`.

        Raises:
            InputError: If an input that is tested is absent or cannot be read, or a bit is missing.
        """
        values, shape = read_runs(self, table)
        runs, steps = (1, *shape)[-2:]
        return run(self, values, runs, steps)[0].reshape(*shape, len(self.output_names))

    def step(self, table: Any, state: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """Take one step of many runs, each of which has a row.

        Args:
            table: The inputs, as for `Model.predict`.
            state: Bits, `(rows, state)` or `(state,)`. None is `initial`.

        Returns:
            The outputs, `(rows, outputs)`, and the next state, `(rows, state)`, as Booleans.

        Raises:
            InputError: If the state has another width, or as for `evaluate`.
        """
        values, n_rows = read_inputs(self, table)
        width, bits = len(self.initial), np.asarray(self.initial if state is None else state)
        if bits.shape not in ((width,), (n_rows, width)):
            raise InputError(
                f"the circuit has {width} bits of state, so state must have the shape "
                f"{(n_rows, width)} or {(width,)}, not {bits.shape}"
            )
        if not np.isin(bits, (0, 1)).all():
            raise InputError("state must hold bits: true and false, or 0 and 1")
        outputs, following = run(self, values, n_rows, 1, bits == 1)
        return outputs[:, 0], following


def is_bit(column: Column) -> bool:
    return column.kind == "boolean"


def bit_test(name: str) -> OneOf:
    return OneOf(name, (True,))


def check_names(names: Sequence[object]) -> None:
    for name in names:
        if not (isinstance(name, str) and name):
            raise InputError(f"a name must be text that is not empty, not {name!r}")
    if repeated := [str(name) for name, times in Counter(names).items() if times > 1]:
        raise InputError(
            f"inputs, outputs and state each need a name of their own, but {listing(repeated)} "
            "is used twice"
        )


def numbered(prefix: str, count: int, taken: Iterable[str]) -> list[str]:
    """Default names, such as y1, y2, …, of which none is taken."""
    taken = set(taken)
    while not taken.isdisjoint(names := [f"{prefix}{at + 1}" for at in range(count)]):
        prefix += "_"
    return names


def listed(names: Iterable[str] | None, what: str) -> list[str] | None:
    if names is None:
        return None
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise InputError(f"{what} must be a list of names, not {names!r}")
    check_names(found := list(map(plain, names)))
    return found


def names_for(
    given: list[str] | None, count: int, what: str, prefix: str, taken: Iterable[str]
) -> list[str]:
    if given is None:
        return numbered(prefix, count, taken)
    if len(given) != count:
        raise InputError(f"there are {count:,} {what}, but {len(given):,} names for them")
    return given


def without_state(circuit: Circuit, what: str) -> Circuit:
    if getattr(circuit, "initial", ()):
        raise InputError(f"a circuit with state cannot be {what}")
    return circuit


def substituted(builder: Builder, circuit: Circuit, bits: Mapping[str, int]) -> list[int]:
    """The literals of a circuit's outputs in a builder, where some bits are these literals."""
    renamed = [0]
    for node in circuit.nodes:
        if isinstance(node, Condition) and node.column in bits:
            passes = getattr(node, "values", ())
            cases = [bits[node.column] * (1 if value else -1) for value in passes]
            renamed.append(cases[0] if len(cases) == 1 else builder.true * (1 if cases else -1))
        else:
            renamed.append(builder.add(node, renamed))
    return [signed(output, renamed) for output in circuit.outputs]


def bits_of(builder: Builder) -> dict[str, int]:
    columns = builder.columns.values()
    return {each.name: builder.condition(bit_test(each.name)) for each in columns if is_bit(each)}


def _on_bits(circuit: Circuit) -> Circuit:
    builder = Builder(Column(c.name, c.kind) if is_bit(c) else c for c in circuit.columns)
    return builder.finish(substituted(builder, circuit, bits_of(builder)))


def input_tests(circuit: PlainCircuit) -> Circuit:
    """The inputs alone, with an output for each test on them."""
    state = set(circuit.state_names)
    tests = [x for x in circuit.nodes if isinstance(x, Condition) and x.column not in state]
    return Circuit(circuit.input_columns, tuple(tests), tuple(range(1, len(tests) + 1)))


def read_inputs(circuit: PlainCircuit, data: Any) -> tuple[Values, int]:
    """The tested inputs, as `Circuit.read` gives them."""
    reader = input_tests(circuit)
    if not reader.nodes and isinstance(data, list) and all(row == {} for row in data):
        return {}, len(data)  # the steps of a machine that runs by itself
    if isinstance(data, np.ndarray) and data.ndim == 2 and data.shape[1] != len(reader.input_names):
        raise InputError(
            f"the array has {data.shape[1]} columns, but the circuit has "
            f"{len(reader.input_names)} inputs"
        )
    values, n_rows = reader.read(data)
    for name, column in reader.tested.items():
        if is_bit(column) and (values[name] == MISSING).any():
            raise InputError(f"input {excerpt(name)} is a bit, so it cannot be missing")
    return values, n_rows


def read_runs(circuit: PlainCircuit, data: Any) -> tuple[Values, tuple[int, ...]]:
    """The inputs of all runs in turn, and the shape `(steps,)` or `(runs, steps)`."""
    if isinstance(data, list) and data and isinstance(data[0], list) and np.ndim(data[0][:1]) == 2:
        data = np.array(data, object)
    shape: tuple[int, ...] = getattr(data, "shape", ())
    if len(shape) == 3:
        rows = np.asarray(data).reshape(shape[0] * shape[1], shape[2])
        return read_inputs(circuit, rows)[0], tuple(shape[:2])
    values, n_rows = read_inputs(circuit, data)
    return values, (n_rows,)


def run(
    circuit: PlainCircuit, values: Values, runs: int, steps: int, start: Any = None
) -> tuple[np.ndarray, np.ndarray]:
    """The outputs, `(runs, steps, outputs)`, and the last state, from each run's rows in turn."""
    width, names = len(circuit.output_names), circuit.state_names
    state = np.zeros((runs, len(names)), bool) | np.array(
        circuit.initial if start is None else start, bool
    )
    if not names:
        return circuit.truth(values, runs * steps).T.reshape(runs, steps, width), state
    outputs = np.empty((runs, steps, width), bool)
    for step in range(steps):
        now = {name: column[step::steps] for name, column in values.items()}
        truth = circuit.truth(now | dict(zip(names, state.T, strict=True)), runs).T
        outputs[:, step], state = truth[:, :width], truth[:, width:]
    return outputs, state
