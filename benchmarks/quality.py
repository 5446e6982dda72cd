"""The one measure of quality, for choosing a model and for reporting it."""

import numpy as np
from sklearn.metrics import r2_score, roc_auc_score


def quality(y: np.ndarray, predicted: np.ndarray) -> float:
    """R², or the AUC of each class against the rest, averaged, times 100."""
    if predicted.ndim == 1:
        return 100 * r2_score(y, predicted)
    classes = [1] if predicted.shape[1] == 2 else np.unique(y)
    return 100 * float(np.mean([roc_auc_score(y == at, predicted[:, at]) for at in classes]))
