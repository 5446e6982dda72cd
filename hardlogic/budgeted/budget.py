"""A limit on a model's size as hardware, and the counts that it is held to."""

import math
from dataclasses import dataclass
from numbers import Integral

from .._errors import InputError
from ..export.hardware.design import Design
from ..export.netlist import synthesise
from ..model.gates import inputs_of
from ..model.plain import PlainModel

# Counting a circuit with more inputs to its gates than this would take minutes and gigabytes.
_MOST_COUNTED = 200_000
_ANDS_PER_LUT = 4


def count_ands(model: PlainModel) -> int:
    """Those of the export to AIGER. ABC and yosys can only merge some as they read it."""
    net, prediction, points = synthesise(model, xor=False)
    return len(net.needed([*prediction, *(signal for score in points for signal in score)]))


def count_luts(model: PlainModel) -> int:
    """Those of the export to Verilog."""
    design = Design(model, "conditions", None, 0)
    return len(design.net.needed(signal for port in design.outputs for signal in port.signals))


def sizes_of(model: PlainModel) -> dict[str, int | None]:
    """Both counts, or None for each if the circuit is too large to count."""
    if sum(len(inputs_of(node)) for node in model.circuit.nodes) > _MOST_COUNTED:
        return {"luts": None, "ands": None}
    return {"luts": count_luts(model), "ands": count_ands(model)}


def _mapped_luts(model: PlainModel) -> int:
    """A synthesis tool maps the Verilog anew, for the least depth first, and needs a few more."""
    own = count_luts(model)
    return own + int(0.07 * own + 0.6 * math.sqrt(own))


@dataclass(frozen=True)
class Budget:
    """From the bits of the conditions to the class and the points. None is no limit."""

    max_luts: int | None = None
    max_ands: int | None = None

    def __post_init__(self) -> None:
        for name in ("max_luts", "max_ands"):
            if (most := getattr(self, name)) is None:
                continue
            if isinstance(most, bool) or not isinstance(most, Integral) or most < 1:
                raise InputError(f"{name} must be a whole number of at least 1, not {most!r}")
            object.__setattr__(self, name, int(most))

    @property
    def is_limited(self) -> bool:
        return bool(self.max_luts or self.max_ands)

    @property
    def rough_luts(self) -> float:
        """About the LUTs that it has room for, to rule out what is far too large to count."""
        return min(self.max_luts or math.inf, (self.max_ands or math.inf) / _ANDS_PER_LUT)

    def share(self, model: PlainModel) -> float:
        """How much of the tighter limit a model takes."""
        limits = (_mapped_luts, self.max_luts), (count_ands, self.max_ands)
        return max((count(model) / most for count, most in limits if most), default=0.0)

    def allows(self, model: PlainModel) -> bool:
        return self.share(model) <= 1

    def require(self, least: PlainModel) -> None:
        """Refuse a budget below the size of a model that does nothing but choose a class."""
        for most, count, unit in (
            (self.max_luts, _mapped_luts, "LUTs"),
            (self.max_ands, count_ands, "AND nodes"),
        ):
            if most and (needed := count(least)) > most:
                raise InputError(
                    f"a budget of {most:,} {unit} cannot be met: choosing among "
                    f"{len(least.classes):,} classes takes {needed:,}, before any other logic"
                )
