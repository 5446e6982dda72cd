"""What a model's metadata says of its training rows. Nothing else checks it, so all is doubted."""

from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError
from .._model import Model
from ..model.cards import training_counts
from ..model.profile import NEW, points_checksum
from ..table.columns import Column


class Bands(NamedTuple):
    """Each of `cuts` is the least score of a band, after the first."""

    cuts: np.ndarray
    rows: np.ndarray


def column_rows(model: Model, name: str, cases: list[str]) -> np.ndarray | None:
    """The rows in each case of a column, if it had the same cases in training."""
    stored = _entry(model.metadata.get("profile"), name)
    # Older files have no case for new categories.
    if not isinstance(stored, dict) or stored.keys() - {NEW} != set(cases) - {NEW}:
        return None
    rows = _counts([stored.get(case, 0) for case in cases], len(cases))
    return rows if rows is not None and rows.any() else None


def finer_cuts(model: Model, column: Column) -> list[float]:
    """Those with which the column's rows were counted, beside the rules' own."""
    stored = _entry(model.metadata.get("profile_cuts"), column.name)
    try:
        cuts = sorted(set(map(column.bound, stored))) if isinstance(stored, list) else []
    except InputError:
        return []
    is_sound = column.kind == "number" or set(cuts) <= set(range(len(column.categories)))
    return cuts if is_sound else []


def share_seen_once(model: Model, name: str) -> float:
    stored = _entry(model.metadata.get("seen_once"), name)
    return stored if is_number(stored) and 0 <= stored <= 1 else 0.0


def rule_coverage(model: Model) -> np.ndarray | None:
    """By the weights, but not by any exposure."""
    rows: Any = training_counts(model, "rule_rows")
    if rows is not None and model.exposure:
        rows = _counts(model.metadata.get("rule_rows_unexposed"), model.n_rules)
    return None if rows is None else np.array(rows, np.float64) / model.metadata["rows"]


def score_bands(model: Model) -> list[Bands] | None:
    """For each of `scores_of`, if the points are still those of training."""
    stored = model.metadata.get("score_profile")
    scores, found = _entry(stored, "bands"), []
    if _entry(stored, "points") != points_checksum(model) or not isinstance(scores, list):
        return None
    for bands in scores:
        cuts = _entry(bands, "cuts")
        if not isinstance(cuts, list) or not all(is_number(cut) for cut in cuts):
            return None
        rows = _counts(_entry(bands, "rows"), len(cuts) + 1)
        if rows is None or not rows.any() or cuts != sorted(set(cuts)):
            return None
        found.append(Bands(np.array(cuts, np.float64), rows))
    return found if len(found) == len(model.base) else None


def _entry(mapping: Any, key: str) -> Any:
    return mapping.get(key) if isinstance(mapping, dict) else None


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 2**53


def _counts(values: Any, length: int) -> np.ndarray | None:
    if not isinstance(values, list) or len(values) != length:
        return None
    valid = all(is_number(value) and value >= 0 for value in values)
    return np.array(values, np.float64) if valid else None
