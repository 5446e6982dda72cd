"""The suite's tables and their folds."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, StratifiedKFold

from ..data import FOLDS, Split

# Defaults are developed on the other two.
REPORTED_FOLDS = (2, 3, 4)
RULES, LITERALS = 20, 80


def names(data: Path) -> list[str]:
    paths = sorted((data / "suite").glob("*.csv.gz"))
    if not paths:
        raise SystemExit(f"there are no NAME.csv.gz tables in {data / 'suite'}")
    return [path.name.removesuffix(".csv.gz") for path in paths]


@lru_cache(maxsize=1)
def split_of(data: Path, name: str, number: int) -> Split:
    """Read as a user would, with text as categories. A last column `target` is a regression."""
    frame = pd.read_csv(data / "suite" / f"{name}.csv.gz", low_memory=False)
    x, labels = frame.iloc[:, :-1], frame.iloc[:, -1]
    x = x.astype(dict.fromkeys(x.select_dtypes(exclude=["number", "bool"]), "category"))
    if labels.name == "target":
        y, folds = labels.to_numpy(float), KFold
    else:
        y, folds = np.unique(labels, return_inverse=True)[1], StratifiedKFold
    rows, test = list(folds(FOLDS, shuffle=True, random_state=0).split(x, y))[number]
    return Split(x.iloc[rows], y[rows], x.iloc[test], y[test])
