"""Merging small gates into lookup tables, since the Verilog spends a LUT on each gate."""

from dataclasses import replace

import numpy as np

from ..export.hardware.luts import LUT_INPUTS
from ..model.bitwise import fire
from ..model.circuit import Builder
from ..model.gates import Gate, signed
from ..model.plain import PlainModel

# The value of each pin of a LUT at each entry of its table.
_PINS = np.arange(2**LUT_INPUTS) >> np.arange(LUT_INPUTS)[:, None] & 1 == 1


def packed(model: PlainModel) -> PlainModel:
    """The same function. Each gate takes in those that only it reads, for as long as they fit."""
    circuit = model.circuit
    builder, renamed = Builder(circuit.columns), [0]
    # The nodes that each small gate reads, once it has taken others in.
    cuts: dict[int, set[int]] = {}

    def table(literal: int, pins: dict[int, np.ndarray]) -> np.ndarray:
        node = circuit.nodes[abs(literal) - 1]
        if abs(literal) not in pins and isinstance(node, Gate):
            inputs = [table(each, pins) for each in node.inputs]
            pins[abs(literal)] = fire(node, inputs, np.ones(2**LUT_INPUTS, bool))
        return pins[literal] if literal > 0 else ~pins[-literal]

    for number, node in enumerate(circuit.nodes, 1):
        own = set(map(abs, node.inputs)) if isinstance(node, Gate) else set()
        cut = own
        private = (each for each in sorted(own) if each in cuts and circuit.uses[each] == 1)
        for each in sorted(private, key=lambda each: len(cuts[each])):
            if len(wider := cut - {each} | cuts[each]) <= LUT_INPUTS:
                cut = wider
        if 0 < len(cut) <= LUT_INPUTS:
            cuts[number] = cut
        if cut == own:
            renamed.append(builder.add(node, renamed))
        else:
            entries = table(number, dict(zip(sorted(cut), _PINS, strict=False)))
            inputs = [renamed[each] for each in sorted(cut)]
            renamed.append(builder.lookup(entries[: 2 ** len(cut)], inputs))
    return replace(model, circuit=builder.finish([signed(x, renamed) for x in circuit.outputs]))
