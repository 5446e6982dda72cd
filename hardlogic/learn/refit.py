"""New points for a model's rules as they stand."""

from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from .._errors import InputError, listing, note
from ..model.metrics import read_labelled
from ..model.model import Model
from .counts import counts
from .dataset import Dataset
from .head import Likelihood, design_for, scores_of
from .points import repointed


def refit(model: Model, data: Any, labels: Any) -> Model:
    values, found = read_labelled(model, data, labels, strict=True)
    if absent := [label for at, label in enumerate(model.classes) if at not in found]:
        raise InputError(f"no row has the class {listing(absent)}, so its points cannot be fitted")
    rows = Dataset(
        model.target, model.classes, model.positive, found, model.circuit.columns, values
    )
    fitted = refitted(model, rows.centred())
    if idle := fitted.metadata["rule_rows"].count(0):
        note(f"{idle} rule(s) hold for none of these rows")
    return fitted


@threadpool_limits.wrap(1, "blas")
def refitted(model: Model, data: Dataset) -> Model:
    design, likelihood = design_for(data, model.circuit), Likelihood(data)
    weights = likelihood.fit(
        design, np.zeros((len(design), len(model.base))), likelihood.ridge, 200
    )[0]
    if likelihood.regression:
        weights = likelihood.sharpened(scores_of(design, weights)).fit(
            design, weights, likelihood.ridge, 200
        )[0]
    fitted = repointed(model, data, weights)
    return replace(fitted, metadata=counts(fitted, data))
