"""The benchmark sets and their folds."""

import gzip
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.model_selection import KFold, StratifiedKFold

FOLDS = 5
# Settings are developed on the folds of seed 0.
PUBLISHED_SEED = 1
# Where Debian's package dataset-fashion-mnist puts its files, if the data folder has none.
_FASHION = Path("/usr/share/datasets/fashion-mnist")


class Split(NamedTuple):
    """Training rows and test rows. Labels are numbered from 0."""

    x: Any
    y: np.ndarray
    x_test: Any
    y_test: np.ndarray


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


def available(folder: Path, name: str) -> bool:
    if name == "fashion":
        return _fashion_folder(folder).is_dir()
    return any((folder / f"{name}{ending}").exists() for ending in (".csv.gz", ".npz"))


@lru_cache(maxsize=1)
def split_of(folder: Path, name: str, number: int, *, published: bool = False) -> Split:
    return divided(*labelled(folder, name), number, published)


def divided(x: Any, y: np.ndarray, number: int, published: bool) -> Split:
    """A published fold, which keeps equal rows on one side, or else one for development."""
    if published:
        tested = grouped_folds(y, copies(x))
        rows, test = np.flatnonzero(tested != number), np.flatnonzero(tested == number)
    else:
        rows, test = list(_splitter(y, seed=0).split(y, y))[number]
    source = getattr(x, "iloc", x)
    return Split(source[rows], y[rows], source[test], y[test])


def labelled(folder: Path, name: str) -> tuple[Any, np.ndarray]:
    """All rows of a set, and their labels numbered from 0."""
    x, labels = _features(folder, name)
    return x, np.unique(labels, return_inverse=True)[1]


def copies(x: Any) -> np.ndarray:
    """A number for each row, which rows with equal features share."""
    if isinstance(x, pd.DataFrame):
        return pd.factorize(pd.util.hash_pandas_object(x, index=False))[0]
    rows = x.toarray() if sparse.issparse(x) else x
    return pd.factorize(np.array([row.tobytes() for row in rows], object))[0]


def grouped_folds(y: np.ndarray, groups: np.ndarray, seed: int = PUBLISHED_SEED) -> np.ndarray:
    """The fold that tests each row. A group's first row is dealt out, and the others follow it."""
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    folds = np.empty(len(first), int)
    for number, (_, test) in enumerate(_splitter(y, seed).split(first, y[first])):
        folds[test] = number
    return folds[group]


def image_split(folder: Path, name: str) -> Split:
    """The official split of "mnist" or "fashion", as `(rows, 784)` grey levels."""

    def read(axis: str, part: str) -> np.ndarray:
        if name == "mnist":
            with np.load(folder / "mnist.npz") as file:
                return file[f"{axis}_{part}"]
        kind, header = ("images-idx3", 16) if axis == "x" else ("labels-idx1", 8)
        path = _fashion_folder(folder) / f"{part.replace('test', 't10k')}-{kind}-ubyte.gz"
        return np.frombuffer(gzip.decompress(path.read_bytes()), "u1", -1, header)

    x, y, x_test, y_test = (read(axis, part) for part in ("train", "test") for axis in "xy")
    return Split(x.reshape(-1, 784), y, x_test.reshape(-1, 784), y_test)


def _splitter(y: np.ndarray, seed: int) -> Any:
    """Classes are stratified, and floats are a regression's targets."""
    kind = KFold if y.dtype.kind == "f" else StratifiedKFold
    return kind(FOLDS, shuffle=True, random_state=seed)


def _features(folder: Path, name: str) -> tuple[Any, Any]:
    if name == "facebook":
        path = folder / "facebook.npz"
        return sparse.load_npz(path), np.load(path)["y"]
    if name == "fashion":
        x, y, x_test, y_test = image_split(folder, name)
        return np.concatenate([x, x_test]), np.concatenate([y, y_test])
    frame = typed_set(folder, name)
    return frame.drop(columns="class"), frame["class"].astype(str)


def _fashion_folder(folder: Path) -> Path:
    return folder / "fashion" if (folder / "fashion").is_dir() else _FASHION
