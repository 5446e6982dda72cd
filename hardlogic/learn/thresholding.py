"""From a model's points to its decision, for every shape and every way to tune it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._errors import InputError, excerpt
from ..model.plain import PlainModel
from .data.dataset import Dataset
from .data.splits import hold_out
from .options import Options
from .points.decision import tune_decision
from .points.operating import set_cut_off
from .shapes.any_rule import cut_any

_RESERVED_SHARE, _MOST_RESERVED = 0.25, 50_000
_MEASURING_SHARE = 0.2


class Reserved(NamedTuple):
    """The rows on which a decision is set and, for a precision, others on which it is measured."""

    choosing: Dataset
    measuring: Dataset | None = None


def reserve_rows(data: Dataset, options: Options) -> tuple[Dataset, Reserved]:
    """The rows to learn from, and those for the decision.

    An operating point gets rows of its own, since rules flatter the rows that they were fitted to.
    A precision is often met, and so not refused, by the luck of a few rows. Leaving out one at a
    time does not undo that, so it is measured on others.
    """
    if not (point := options.operating_point):
        return data, Reserved(data)
    rest, measuring = data, None
    # Other seeds than the estimate's, so that the splits are unrelated.
    if point.measure == "precision":
        share = min(_MEASURING_SHARE, _MOST_RESERVED / data.n_cases)
        rest, measuring = hold_out(data, share, options.seed + 2)
    share = min(_RESERVED_SHARE, _MOST_RESERVED / rest.n_cases)
    rest, choosing = hold_out(rest, share, options.seed + 1)
    if absent := np.setdiff1d([0, 1], choosing.labels).tolist():
        raise InputError(
            "an operating point is set on rows of its own, and too few have the class "
            f"{excerpt(data.classes[absent[0]])} to spare any"
        )
    return rest, Reserved(choosing, measuring)


def with_decision(
    model: PlainModel, data: Dataset, reserved: Reserved, options: Options, n_kept: int
) -> PlainModel:
    if not (point := options.operating_point):
        # The rules of `any` are its decision, and were chosen for it.
        return model if model.shape == "any" else tune_decision(model, data, options.tune)
    choosing, measuring = reserved
    if model.shape == "any":
        model, choice = cut_any(model, point, choosing, data, n_kept)
    else:
        model, choice = set_cut_off(model, point, choosing)
    rows = sum(own.n_cases for own in reserved if own)
    found = point.report(model, choice, measuring or choosing) | {"rows": rows}
    return replace(model, metadata={"operating_point": found})
