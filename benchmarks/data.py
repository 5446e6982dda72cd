"""The benchmark sets and their folds."""

from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.model_selection import StratifiedKFold

FOLDS = 5


def read_set(folder: Path, name: str) -> Any:
    """The set as text, with its label in the column "class"."""
    return pd.read_csv(folder / f"{name}.csv.gz", dtype=str, keep_default_na=False)


def typed_set(folder: Path, name: str) -> Any:
    """The set with numbers as numbers and everything else, but the label, as pandas categories."""
    frame = pd.read_csv(
        folder / f"{name}.csv.gz", dtype={"class": str}, keep_default_na=False, na_values=""
    )
    features = frame.drop(columns="class")
    coded = features.columns if name.startswith(("monk", "chess", "dota2")) else []
    return frame.astype(
        dict.fromkeys({*features.select_dtypes(exclude="number"), *coded}, "category")
    )


def fold(frame: Any, number: int) -> tuple[Any, Any]:
    """The training rows and the test rows."""
    splits = StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(frame, frame["class"])
    training, test = list(splits)[number]
    return frame.iloc[training], frame.iloc[test]
