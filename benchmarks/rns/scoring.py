"""Fitting and scoring any learner on a fold, with the same decision tuning for all."""

import time
from typing import Any

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

import hardlogic
from hardlogic.learn.points.decision import f1_shifts

from ..data import Split
from ..peers import Peer
from ..peers.common import Predictor
from ..runner import Record


def ours(split: Split, estimator: str = "RNSClassifier", **options: Any) -> Record:
    learner = getattr(hardlogic, estimator)(tune="f1", **options)
    start = time.perf_counter()
    model = learner.fit(split.x, split.y).model_
    seconds = time.perf_counter() - start
    return {
        **scores(split, learner.predict(split.x_test), learner.predict_proba(split.x_test)),
        "seconds": round(seconds, 1),
        "rules": model.n_rules,
        "literals": model.n_literals,
    }


def theirs(split: Split, peer: Peer) -> Record:
    library, start = peer.load(), time.perf_counter()
    predict = peer.fit(split).predict
    seconds = round(time.perf_counter() - start, 1)
    return {"seconds": seconds, **tuned_scores(split, predict), **library}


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
