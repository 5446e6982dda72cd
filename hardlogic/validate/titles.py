"""What the commands and the report call each figure, and which ones their tables show."""

from collections.abc import Collection

_TITLES = {"macro_f1": "macro F1", "r2": "R²", "brier": "Brier score", "gini": "Gini"}
_TITLES |= {"n_rules": "rules", "n_literals": "literals"}
_TITLES |= {name: name.upper() for name in ("auc", "ks", "rmse", "mae")}

MAIN_FIGURES = (
    "accuracy",
    "macro_f1",
    "auc",
    "rmse",
    "mae",
    "r2",
    "deviance_explained",
    "concordance",
)
OF_CLASSES = ("sensitivity", "specificity", "precision", "auc")
OF_RISK_GROUPS = ("risk_group", "rows", "time", "events", "expected", "observed")
_OF_SEGMENTS = {
    "errors": (
        "selection_rate", "error_rate", "false_positive_rate", "false_negative_rate", "rmse", "mae"
    ),
    "ranking and calibration": ("base_rate", "precision", "auc", "r2", "calibration_gap"),
    "actual against expected": ("observed_to_expected", "deviance_explained", "concordance"),
}  # fmt: skip


def segment_tables(figures: Collection[str]) -> dict[str, list[str]]:
    """The caption and the columns of each table that has any of these figures."""
    tables = {
        caption: [key for key in keys if key in figures] for caption, keys in _OF_SEGMENTS.items()
    }
    return {caption: keys for caption, keys in tables.items() if keys}


def title(key: str) -> str:
    return _TITLES.get(key, key.replace("_", " "))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def change_text(changed: float, is_regression: bool) -> str:
    """A sentence on how far the models of resamples are from the model of all rows."""
    if is_regression:
        return f"On average, predictions move by {changed:.1%} of the target's standard deviation."
    return f"On average, {changed:.1%} of the decisions change."
