"""Which signs a rule's points may not have, if columns are to stay increasing or decreasing.

Each rule is held to the trend on its own, so their sum follows it on every possible row.
"""

from collections.abc import Mapping

from ..model.circuit import Circuit
from ..model.gates import Parity
from ..table.columns import Column
from ..table.conditions import Compare, Condition, OneOf

# A *ban* is a set of these.
NO_GAIN, NO_LOSS = 1, 2


def ban_on(weight: float) -> int:
    """The ban that this weight would break."""
    return NO_GAIN if weight > 0 else NO_LOSS if weight < 0 else 0


def mirrored(ban: int) -> int:
    """The ban of a rule's negation."""
    return NO_LOSS * bool(ban & NO_GAIN) | NO_GAIN * bool(ban & NO_LOSS)


def condition_ban(condition: Condition, column: Column, trends: Mapping[str, int]) -> int:
    if (trend := trends.get(column.name)) is None:
        return 0
    if isinstance(condition, Compare):
        return ban_on(-trend if condition.op[0] == ">" else trend)
    if not isinstance(condition, OneOf):
        return 0
    if column.kind == "boolean":
        return ban_on(trend * ((False in condition.values) - (True in condition.values)))
    return 0 if set(condition.values) <= set(column.codes) else NO_GAIN | NO_LOSS


def output_ban(circuit: Circuit, trends: Mapping[str, int]) -> int:
    """The ban of a circuit's only output."""
    bans = [0]

    def read(literal: int) -> int:
        return bans[literal] if literal > 0 else mirrored(bans[-literal])

    for node in circuit.nodes:
        ban = 0
        if isinstance(node, Condition):
            ban = condition_ban(node, circuit.tested[node.column], trends)
        else:
            for literal in node.inputs:
                ban |= read(literal)
        bans.append(ban | mirrored(ban) if isinstance(node, Parity) else ban)
    return read(circuit.outputs[0])
