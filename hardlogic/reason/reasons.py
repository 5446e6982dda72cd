"""Each row's top reasons, for a whole table at once."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError
from ..model.plain import PlainModel, outcome
from ..model.printing import Printer

_CELLS_PER_CHUNK = 2**22


class Reason(NamedTuple):
    """A rule that moved a row towards its prediction.

    Attributes:
        rule: The rule's text.
        holds: False for a rule that favours the runner-up and failed to hold.
        points: How much smaller the prediction's lead would be with this rule the other way. In
            a regression, the points that the rule adds.
    """

    rule: str
    holds: bool
    points: float


def check_top(top: int) -> None:
    if isinstance(top, bool) or not isinstance(top, Integral) or top < 1:
        raise InputError(f"top must be a whole number of at least 1, not {top!r}")


def covered(model: PlainModel, table: Any, rule: int) -> np.ndarray:
    if isinstance(rule, bool) or not isinstance(rule, Integral) or not 0 <= rule < model.n_rules:
        raise InputError(f"there is no rule {rule!r}: the {model.n_rules} rules count from 0")
    own = model.circuit.only([model.circuit.outputs[rule]])
    return np.flatnonzero(own.truth(*own.read(table))[0] >= 0.5)


def reasons(model: PlainModel, table: Any, top: int) -> list[list[Reason]]:
    check_top(top)
    values, n_rows = model.circuit.read(table)
    texts = list(map(Printer(model.circuit).expression, model.circuit.outputs))
    result: list[list[Reason]] = []
    step = max(1, _CELLS_PER_CHUNK // max(1, model.n_rules))
    for start in range(0, n_rows, step):
        part = {name: column[start : start + step] for name, column in values.items()}
        count = min(step, n_rows - start)
        leads, truth = _leads(model, part, count), model.circuit.truth(part, count).T
        effects = np.where(leads > 0, leads * truth, -leads * (1 - truth))
        effects = leads * truth if model.is_regression else effects
        strongest = np.argsort(-abs(effects), axis=1, kind="stable")[:, :top]
        picked = (np.take_along_axis(array, strongest, 1).tolist() for array in (leads, effects))
        result += [
            [
                Reason(texts[rule], lead > 0 or model.is_regression, size)
                for rule, lead, size in zip(*row, strict=True)
                if size
            ]
            for row in zip(strongest.tolist(), *picked, strict=True)
        ]
    return result


def _leads(model: PlainModel, values: dict[str, np.ndarray], n_rows: int) -> np.ndarray:
    """What each rule, when it holds, adds to the prediction's lead over the runner-up."""
    predicted, points, _ = outcome(model, values, n_rows)
    amounts = np.array(model.rule_points, np.int64).reshape(model.n_rules, len(model.base)).T
    if model.is_regression:
        return np.broadcast_to(amounts, (n_rows, model.n_rules))
    if len(model.classes) == 2:
        return np.where(predicted == model.classes.index(model.positive), 1, -1)[:, None] * amounts
    runner_up = np.argsort(-(points + np.array(model.offsets)), axis=1, kind="stable")[:, 1]
    return amounts[predicted] - amounts[runner_up]
