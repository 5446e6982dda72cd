"""A whole circuit for an FPGA: its ports, its LUTs, and the stage of the pipeline for each."""

from collections.abc import Iterator
from functools import cached_property
from numbers import Integral
from typing import NamedTuple

from ..._errors import InputError, excerpt
from ...model.plain import PlainModel
from ...model.truth_tables import parity_table
from ...table.conditions import Condition
from ..integers import IntegerInput, Ranges, integer_inputs
from ..netlist import refuse_graded
from .comparators import exceeds
from .luts import LUT_INPUTS, Luts, Number, constant
from .synthesis import synthesise

# A stage of a pipeline should be no deeper than this many LUTs.
STAGE_DEPTH = 6
MOST_STAGES = 1000


class Port(NamedTuple):
    name: str
    signals: Number
    signed: bool = False
    scalar: bool = False

    @property
    def declaration(self) -> str:
        if self.scalar:
            return self.name
        return f"{'signed ' * self.signed}[{len(self.signals) - 1}:0] {self.name}"

    def bit(self, place: int) -> str:
        return self.name if self.scalar else f"{self.name}[{place}]"


class Layout:
    """LUTs between ports. A subclass adds both.

    Attributes:
        stages: The number of clock edges from the inputs to the outputs.
    """

    def __init__(self, stages: int) -> None:
        _check_stages(stages)
        self.net, self.stages = Luts(), int(stages)
        self.inputs, self.outputs = list[Port](), list[Port]()

    @cached_property
    def depth(self) -> int:
        return max(self.net.depth(signal) for port in self.outputs for signal in port.signals)

    @property
    def stages_needed(self) -> int:
        """With a level to spare, since a mapper need not find our LUTs again."""
        return max(1, -(-self.depth // (STAGE_DEPTH - 1)))

    def stage(self, signal: int) -> int:
        """Counted from 0. The levels of LUTs are spread evenly."""
        return max(0, self.net.depth(signal) - 1) * self.stages // max(1, self.depth)

    def _test(self, condition: Condition, given: IntegerInput, bits: Number) -> int:
        # With its sign bit negated, a signed number is in the order of an unsigned one.
        shift = given.is_signed << (len(bits) - 1)
        number = [*bits[:-1], -bits[-1]] if given.is_signed else bits
        first, flips = given.flips(condition)
        if len(bits) <= LUT_INPUTS:
            changed = self.net.apply(lambda n: sum(n - shift >= x for x in flips) % 2, number)
        else:
            bounds = (constant(flip - 1 + shift, len(bits)) for flip in flips)
            changed = self.net.tree(parity_table, [exceeds(self.net, number, x) for x in bounds])
        return -changed if first else changed


class Design(Layout):
    """A model's layout. The arguments are the options of the export to Verilog.

    Attributes:
        columns: The columns that are inputs, if those are values.
    """

    def __init__(self, model: PlainModel, inputs: str, ranges: Ranges | None, stages: int) -> None:
        refuse_graded(model)
        _check_options(inputs, ranges)
        super().__init__(stages)
        self.model = model
        self.tests = [node for node in model.circuit.nodes if isinstance(node, Condition)]
        self.columns = integer_inputs(model.circuit, ranges) if inputs == "values" else None
        if self.columns is None:
            self.inputs = [Port("conditions", self.net.inputs(max(1, len(self.tests))))]
            bits: Iterator[int] = iter(self.inputs[0].signals)
        else:
            ports = {
                name: Port(own.name, self.net.inputs(own.width), own.is_signed)
                for name, own in self.columns.items()
            }
            self.inputs, columns = list(ports.values()), self.columns
            bits = (self._test(x, columns[x.column], ports[x.column].signals) for x in self.tests)
        prediction, points = synthesise(self.net, model, bits)
        self.outputs = [Port("prediction", prediction)] * bool(prediction)
        self.outputs.append(Port("points", [x for bits in points for x in bits], len(points) == 1))


def _check_stages(stages: int) -> None:
    if isinstance(stages, bool) or not (
        isinstance(stages, Integral) and 0 <= stages <= MOST_STAGES
    ):
        raise InputError(f"a pipeline has from 0 to {MOST_STAGES:,} stages, not {stages!r}")


def _check_options(inputs: str, ranges: Ranges | None) -> None:
    if inputs not in ("conditions", "values"):
        raise InputError(f'Verilog\'s inputs are "conditions" or "values", not {excerpt(inputs)}')
    if ranges is not None and inputs != "values":
        raise InputError('ranges need the inputs "values"')
