"""What a model's metadata says about its training rows."""

from typing import Any

import numpy as np

from ..model.model import Model
from ..model.profile import profile
from ..model.quality import rule_counts
from .dataset import Dataset


def counts(model: Model, data: Dataset) -> dict[str, Any]:
    classes = (
        {"class_rows": np.bincount(data.labels, minlength=len(data.classes)).tolist()}
        if data.classes
        else {}
    )
    return {
        **rule_counts(model, data.values, data.labels),
        **classes,
        "profile": profile(model.circuit, data.values),
    }
