"""`column_reasons` as the reason codes of a PMML Scorecard."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._errors import InputError, listing
from ..model.losses import (
    Wording,
    class_position,
    code_and_text,
    least_harm,
    read_wording,
    rules_on_one_column,
    tested_inputs,
)
from ..model.plain import PlainModel
from ..table.labels import Label


class Reason(NamedTuple):
    """What a characteristic says: its code, that of a missing value, and its baseline."""

    code: str
    missing_code: str
    baseline: float


class ReasonCodes:
    """An evaluator adds up the points lost under each code, and ranks the codes."""

    def __init__(self, model: PlainModel, to: Label | None, wording: Wording | None) -> None:
        if to is None:
            raise InputError(
                "PMML counts lost points in one direction, so name one of "
                f"{listing(model.classes)} with --reasons-to (in Python, reasons_to)"
            )
        self._model, self._words = model, read_wording(model, {} if wording is None else wording)
        self._sign = -1 if model.classes[class_position(model, to)] == model.positive else 1
        self.algorithm = "pointsBelow" if self._sign < 0 else "pointsAbove"
        self._rules = rules_on_one_column(model.circuit)

    def of(self, rules: Sequence[int]) -> Reason:
        """For a characteristic of these rules. A column's first has the whole of its baseline."""
        circuit = self._model.circuit
        (column,) = circuit.only([circuit.outputs[rules[0]]]).tested.values()
        name, own, baseline = column.input_name, self._rules[column.name], 0.0
        if rules[0] == own[0]:
            harms = self._sign * np.array(self._model.rule_points)[:, 0]
            # Evaluators differ on ties, and on whether losing nothing is a reason. A small
            # fraction, which grows from column to column, leaves them neither.
            digits = 2 + len(str(len(self._rules)))
            fraction = (1 + 10 * tested_inputs(circuit).index(name)) / 10**digits
            baseline = round(self._sign * (least_harm(circuit, own, harms) + fraction), digits)
        plain, missing = (code_and_text(self._words, name, gap)[0] for gap in (False, True))
        return Reason(plain or name, missing or name, baseline)
