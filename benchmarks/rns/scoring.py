"""Fitting and scoring any learner on a fold, with the same decision tuning for all."""

import time
from collections.abc import Callable, Iterable
from statistics import mean
from typing import Any

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

from hardlogic import RNSClassifier
from hardlogic.learn.tuning import f1_shifts

from ..data import Split
from ..runner import Record

# From rows to their probabilities, `(rows, classes)`.
Predictor = Callable[[Any], np.ndarray]


def ours(split: Split, **options: Any) -> Record:
    start = time.perf_counter()
    fitted = RNSClassifier(tune="f1", **options).fit(split.x, split.y)
    seconds, model = time.perf_counter() - start, fitted.model_
    return {
        **scores(split, fitted.predict(split.x_test), fitted.predict_proba(split.x_test)),
        "seconds": round(seconds, 1),
        "rules": model.n_rules,
        "literals": model.n_literals,
    }


def peer(split: Split, fit: Callable[[Split], Predictor]) -> Record:
    start = time.perf_counter()
    predict = fit(split)
    return {"seconds": round(time.perf_counter() - start, 1), **tuned_scores(split, predict)}


def tuned_scores(split: Split, predict: Predictor) -> Record:
    probabilities = predict(split.x_test)
    shifted = np.log(probabilities + 1e-12) + f1_shifts(predict(split.x)[:20_000])
    return scores(split, shifted.argmax(axis=1), probabilities)


def scores(split: Split, predicted: np.ndarray, probabilities: np.ndarray) -> Record:
    two = probabilities.shape[1] == 2
    return {
        "f1": round(100 * f1_score(split.y_test, predicted, average="macro"), 3),
        "auc": round(100 * roc_auc_score(split.y_test, probabilities[:, 1]), 3) if two else None,
    }


def matching(records: Iterable[Record], **wanted: object) -> list[Record]:
    return [r for r in records if all(r.get(key) == value for key, value in wanted.items())]


def mean_of(records: Iterable[Record], key: str) -> float:
    return mean(record[key] for record in records)
