"""New points for a model's rules as they stand."""

from dataclasses import replace
from typing import Any

from threadpoolctl import threadpool_limits

from .._errors import InputError, listing, note
from ..model.metrics import read_labelled
from ..model.model import Model
from .data.dataset import Dataset
from .metadata import count_rows
from .points.rounding import replace_points
from .points.solver import fit_weights


def refit(model: Model, data: Any, labels: Any) -> Model:
    values, found = read_labelled(model, data, labels, strict=True)
    if absent := [label for at, label in enumerate(model.classes) if at not in found]:
        raise InputError(f"no row has the class {listing(absent)}, so its points cannot be fitted")
    rows = Dataset(
        model.target, model.classes, model.positive, found, model.circuit.columns, values
    )
    fitted = refit_points(model, rows)
    if idle := fitted.metadata["rule_rows"].count(0):
        note(f"{idle} rule(s) hold for none of these rows")
    return fitted


@threadpool_limits.wrap(1, "blas")
def refit_points(model: Model, data: Dataset, ridge: float | None = None) -> Model:
    data = data.normalise()
    fitted = replace_points(model, data, fit_weights(data, model.circuit, ridge))
    return replace(fitted, metadata=count_rows(fitted, data))
