"""How well a model's predictions match the labels."""

from typing import Any

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

from .circuit import Values
from .model import Model, outcome


def measure(model: Model, values: Values, labels: np.ndarray) -> dict[str, Any]:
    """Accuracy, macro F1 and AUC as fractions, with the model's size.

    Args:
        values: The typed columns, as `Circuit.read` gives them.
        labels: Positions in `model.classes`. Any other value is a class that the model lacks.
    """
    predicted, points, probabilities = outcome(model, values, len(labels))
    if len(model.classes) == 2:
        # Points rank the rows exactly, where probabilities round to 0 or 1.
        rankings = {model.classes.index(model.positive): points}
    else:
        rankings = dict(enumerate(probabilities.T))
    areas = [
        roc_auc_score(labels == position, ranking)
        for position, ranking in rankings.items()
        if 0 < np.sum(labels == position) < len(labels)
    ]
    return {
        "rows": len(labels),
        "accuracy": float(np.mean(predicted == labels)),
        "macro_f1": float(f1_score(labels, predicted, average="macro")),
        "auc": float(np.mean(areas)) if areas else None,
        "n_rules": model.n_rules,
        "n_literals": model.n_literals,
    }
