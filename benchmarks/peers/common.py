"""What all peers share: a fitted model's shape, encodings of a table, and calibration."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

# From rows to their probabilities, `(rows, classes)`, or to their values in a regression.
Predictor = Callable[[Any], np.ndarray]
_LEVELS, _QUANTILES = 50, 32


class Fitted(NamedTuple):
    predict: Predictor
    rules: int | None = None
    literals: int | None = None
    settings: dict[str, Any] | None = None


def predictor(fitted: Any) -> Predictor:
    return getattr(fitted, "predict_proba", fitted.predict)


def one_hot(x: Any) -> Callable[[Any], Any]:
    """An encoding, learned on these rows, for learners that take only numbers.

    A missing number becomes the median and a flag. A column's commonest levels become flags.
    """
    if not isinstance(x, pd.DataFrame):
        return lambda rows: rows.astype(np.float32)
    numeric = x.select_dtypes(["number", "bool"]).astype(float)
    medians, holed = numeric.median().fillna(0), numeric.columns[numeric.isna().any()]
    levels = {}
    for name in x.columns.drop(numeric.columns):
        common = x[name].cat.codes.value_counts().index
        levels[name] = common.to_numpy()[: 1 if len(common) == 2 else _LEVELS]

    def encode(rows: Any) -> np.ndarray:
        numbers = rows[numeric.columns].astype(float).to_numpy()
        parts = [np.where(np.isnan(numbers), medians, numbers), rows[holed].isna().to_numpy()]
        parts += [rows[name].cat.codes.to_numpy()[:, None] == of for name, of in levels.items()]
        return np.hstack(parts, dtype=np.float32, casting="unsafe")

    return encode


def threshold_bits(x: np.ndarray, quantiles: int = _QUANTILES) -> Callable[[Any], np.ndarray]:
    """`column <= threshold` at quantiles of each column, for learners that take only bits."""
    shares, columns, thresholds = np.arange(1, quantiles) / quantiles, [], []
    for at, column in enumerate(x.T):
        values = np.unique(column)
        if len(values) > quantiles:
            # Quantiles of the rows off the mode, or a mostly constant column would get none.
            mode = pd.Series(column).mode()[0]
            others = np.quantile(column[column != mode], shares, method="lower")
            values = np.union1d(others, [mode] * bool(np.mean(column == mode) > shares[0]))
        values = values[values < column.max()]
        columns += [at] * len(values)
        thresholds += list(values)
    return lambda rows: rows[:, columns] <= np.array(thresholds, x.dtype)


def is_regression(y: np.ndarray) -> bool:
    return y.dtype.kind == "f"


def calibrated(score: Predictor, x: Any, y: np.ndarray) -> Predictor:
    """Scores as probabilities, by Platt's method on the training rows. Values stay as they are."""
    if is_regression(y):
        return score
    platt = LogisticRegression(C=1e4).fit(score(x).reshape(len(x), -1), y)
    return lambda rows: platt.predict_proba(score(rows).reshape(len(rows), -1))
