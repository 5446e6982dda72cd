"""From a model's points to its decision, for every shape and every way to tune it."""

from dataclasses import replace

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


def reserve_rows(data: Dataset, options: Options) -> tuple[Dataset, Dataset]:
    """The rows to learn from, and those on which the decision is set.

    An operating point gets rows of its own, since rules flatter the rows that they were fitted to.
    """
    if not options.operating_point:
        return data, data
    share = min(_RESERVED_SHARE, _MOST_RESERVED / data.n_cases)
    # Another seed than the estimate's, so that the two splits are unrelated.
    rest, reserved = hold_out(data, share, options.seed + 1)
    if absent := np.setdiff1d([0, 1], reserved.labels).tolist():
        raise InputError(
            "an operating point is set on a quarter of the rows, and too few have the class "
            f"{excerpt(data.classes[absent[0]])} to spare any"
        )
    return rest, reserved


def with_decision(
    model: PlainModel, data: Dataset, reserved: Dataset, options: Options, n_kept: int
) -> PlainModel:
    if not (point := options.operating_point):
        # The rules of `any` are its decision, and were chosen for it.
        return model if model.shape == "any" else tune_decision(model, data, options.tune)
    if model.shape == "any":
        model = cut_any(model, point, reserved, data, n_kept)
    else:
        model = set_cut_off(model, point, reserved)
    return replace(model, metadata={"operating_point": point.report(model, reserved)})
