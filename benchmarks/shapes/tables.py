"""The suite's two-class tables, with the rarer class as class 1."""

from pathlib import Path

from sklearn.model_selection import train_test_split

from ..data import Split
from ..suite import tables


def names(data: Path) -> list[str]:
    return [name for name in tables.names(data) if tables.about(data, name)["task"] == "binary"]


def split_of(data: Path, name: str, fold: int, most_rows: int | None = None) -> Split:
    """With a stratified sample of the training rows if there are too many, and all test rows."""
    x, y, x_test, y_test = tables.split_of(data, name, fold, published=True)
    if y.mean() > 0.5:
        y, y_test = 1 - y, 1 - y_test
    if most_rows and len(y) > most_rows + 1:
        x, _, y, _ = train_test_split(x, y, train_size=most_rows, stratify=y, random_state=0)
    return Split(x, y, x_test, y_test)
