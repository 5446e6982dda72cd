"""The suite's tables and their folds."""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from ..data import FOLDS, PUBLISHED_SEED, Split, divided
from ..peers import task_of
from ..records import Record

REPORTED_FOLDS = (0, 1, 2)
RULES, LITERALS = 20, 80
# From here one fold tests hundreds of rows, and the slowest peers take minutes on it.
SMALL_ROWS = 2000
FOLDS_NOTE = (
    f"Each table is cut into {FOLDS} folds with `random_state={PUBLISHED_SEED}`, stratified for "
    f"classes, with equal rows in one fold. A small table, of under {SMALL_ROWS:,} rows, is "
    f"tested on {len(REPORTED_FOLDS)} of them, and a large one on one. Every learner gets the same "
    "folds."
)


def names(data: Path) -> list[str]:
    paths = sorted((data / "suite").glob("*.csv.gz"))
    if not paths:
        raise SystemExit(f"there are no NAME.csv.gz tables in {data / 'suite'}")
    return [path.name.removesuffix(".csv.gz") for path in paths]


@lru_cache(maxsize=1)
def split_of(data: Path, name: str, number: int, *, published: bool = False) -> Split:
    """Read as a user would, with text as categories. A last column `target` is a regression."""
    frame = pd.read_csv(data / "suite" / f"{name}.csv.gz", low_memory=False)
    x, labels = frame.iloc[:, :-1], frame.iloc[:, -1]
    x = x.astype(dict.fromkeys(x.select_dtypes(exclude=["number", "bool"]), "category"))
    if labels.name == "target":
        return divided(x, labels.to_numpy(float), number, published)
    return divided(x, np.unique(labels, return_inverse=True)[1], number, published)


@cache
def about(data: Path, name: str) -> Record:
    """What every record of a published fold says of its table."""
    split = split_of(data, name, 0)
    rows = len(split.y) + len(split.y_test)
    return {"set": name, "task": task_of(split.y), "rows": rows, "seed": PUBLISHED_SEED}


def folds_of(table: Record) -> tuple[int, ...]:
    return REPORTED_FOLDS if table["rows"] < SMALL_ROWS else REPORTED_FOLDS[:1]


def by_size(records: list[Record]) -> dict[str, list[Record]]:
    """The records of the large tables and of the small ones, under headings that count them."""
    groups = {}
    for word, is_small in (("large", False), ("small", True)):
        if own := [record for record in records if (record["rows"] < SMALL_ROWS) == is_small]:
            count = len({record["set"] for record in own})
            groups[f"{count} {word} {'tables' if count > 1 else 'table'}"] = own
    return groups


def with_dates_as_days(split: Split) -> Split:
    """We read ISO dates for ourselves. To a peer they would be hundreds of categories."""
    dates = [
        name
        for name in split.x.select_dtypes("category")
        if split.x[name].cat.categories.astype(str).str.fullmatch(r"\d{4}-\d\d-\d\d").all()
    ]

    def convert(rows: pd.DataFrame) -> pd.DataFrame:
        days = {name: pd.to_datetime(rows[name].astype(object)) for name in dates}
        return rows.assign(**{name: (at - pd.Timestamp(0)).dt.days for name, at in days.items()})

    return split._replace(x=convert(split.x), x_test=convert(split.x_test))
