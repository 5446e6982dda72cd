"""What a model must obey, whatever it costs in accuracy."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ..model.circuit import Circuit
from ..table.columns import Column
from ..table.conditions import Compare, Condition, OneOf, Ramp
from .solver import NOT_NEGATIVE, NOT_POSITIVE, sign_flag

NEITHER = NOT_POSITIVE | NOT_NEGATIVE
# A plain rule tests at most this many columns.
PLAIN_COLUMNS = 4


class Form(IntEnum):
    """What a rule may look like. Each allows all that the earlier ones do."""

    # One condition, which may list several categories.
    SINGLE = 0
    # An AND on a few columns, each with a threshold, a range or a set of categories.
    PLAIN = 1
    # Likewise, on any number of columns.
    AND = 2
    # Also OR, at-least-k and parity, across columns.
    ANY = 3


class Turn(NamedTuple):
    """A trend that goes in one `direction` up to a `value`, and in the other from there on."""

    direction: int
    value: float


Trends = Mapping[str, int | Turn]


@dataclass(frozen=True, kw_only=True)
class Constraints:
    """Limits on a model, and on the time to find it.

    Attributes:
        coverage: The least share of cases for which a rule holds, and for which it fails.
        form: That of a rule.
        logic_form: A freer one, which rules may have if the label proves to be such logic.
        monotonic: +1 or −1 for each column that must be increasing or decreasing.
        turns: A scorecard's columns that must have one peak or one valley.
        keep: Rules that lead the model, unchanged.
        deadline: On the clock of `time.monotonic`. After it, a search finishes what it has.
    """

    rules: float = math.inf
    literals: float = math.inf
    length: float = math.inf
    coverage: float = 0.0
    form: Form = Form.PLAIN
    logic_form: Form = Form.ANY
    monotonic: Mapping[str, int] = field(default_factory=dict)
    turns: Mapping[str, Turn] = field(default_factory=dict)
    keep: Circuit | None = None
    deadline: float = math.inf

    @property
    def late(self) -> bool:
        return time.monotonic() > self.deadline

    @property
    def trends(self) -> Trends:
        return {**self.monotonic, **self.turns}

    @property
    def n_kept(self) -> int:
        return 0 if self.keep is None else len(self.keep.outputs)

    def covers(self, cases: np.ndarray, total: int) -> np.ndarray:
        """Whether rules that hold for so many cases are common enough."""
        return np.minimum(cases, total - cases) / total >= self.coverage


def direction_at(trend: int | Turn, threshold: float) -> int:
    """That of a step at this threshold."""
    if isinstance(trend, Turn):
        return trend.direction if threshold <= trend.value else -trend.direction
    return trend


def mirror(flags: int) -> int:
    """The flags of a rule's negation."""
    return {NOT_POSITIVE: NOT_NEGATIVE, NOT_NEGATIVE: NOT_POSITIVE}.get(flags, flags)


def forbidden_signs(condition: Condition, column: Column, trends: Trends) -> int:
    """Each rule is held to the constraints on its own, so their sum obeys them on every row."""
    if column.part and column.source in trends:
        return NEITHER  # it goes round as its date goes on
    if (trend := trends.get(column.name)) is None:
        return 0
    trend = direction_at(trend, condition.value if isinstance(condition, Compare) else -math.inf)
    if isinstance(condition, Compare):
        return sign_flag(-trend if condition.op[0] == ">" else trend)
    if isinstance(condition, Ramp):
        return sign_flag(trend * (condition.low - condition.high))
    if not isinstance(condition, OneOf):
        return 0
    if column.kind == "boolean":
        return sign_flag(trend * ((False in condition.values) - (True in condition.values)))
    return 0 if set(condition.values) <= set(column.codes) else NEITHER
