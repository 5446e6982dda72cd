"""`DBNetClassifier` with default options against decision trees, on ordinary tables."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import pandas as pd
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

from hardlogic import DBNetClassifier

from ..data import FOLDS, fold
from ..runner import Case, Record, table, verdict
from .reporting import timed

NEEDS_DATA = True
_SETS = (
    *("heart", "breast-cancer", "wine", "wdbc", "banknote", "tic-tac-toe"),
    *("mushroom", "magic", "adult", "bank"),
)
_OFFICIAL_SPLITS = ("noisy-xor", "monk-1", "monk-2", "monk-3")
_LEAVES = [4, 8, 16, 32, 64, 256, None]


def cases(data: Path) -> Iterator[Case]:
    for name in _OFFICIAL_SPLITS:
        yield name, partial(_measure, data, name, None)
    for number in range(FOLDS):
        for name in _SETS:
            yield f"{name}/{number}", partial(_measure, data, name, number)


def _measure(data: Path, name: str, number: int | None) -> Record:
    if number is None:
        kind = str if name.startswith("monk") else None
        parts = [pd.read_csv(data / f"{name}-{p}.csv.gz", dtype=kind) for p in ("train", "test")]
    else:
        parts = [part.copy() for part in fold(pd.read_csv(data / f"{name}.csv.gz"), number)]
    (training, test), (labels, truth) = parts, (part.pop("class") for part in parts)

    def ours(**options: Any) -> Record:
        fitted = DBNetClassifier(**options).fit(training, labels)
        sizes = {"rules": fitted.model_.n_rules, "literals": fitted.model_.n_literals}
        return {"accuracy": 100 * fitted.score(test, truth), **sizes}

    known = pd.get_dummies(training, dtype=float)
    new = pd.get_dummies(test, dtype=float).reindex(columns=known.columns, fill_value=0)
    tree = DecisionTreeClassifier(random_state=0)
    tuned = GridSearchCV(tree, {"max_leaf_nodes": _LEAVES}, cv=3)
    return {
        "set": name,
        "default": timed(ours),
        "net": ours(compact=False),
        "tree": 100 * tree.fit(known, labels).score(new, truth),
        "tuned_tree": 100 * tuned.fit(known, labels).score(new, truth),
    }


def section(records: list[Record]) -> str:
    def row(name: str) -> tuple[Any, ...]:
        folds = [record for record in records if record["set"] == name]
        ours, net = (mean(r[form]["accuracy"] for r in folds) for form in ("default", "net"))
        tree, tuned = (mean(r[peer] for r in folds) for peer in ("tree", "tuned_tree"))
        sizes = (mean(r["default"][key] for r in folds) for key in ("rules", "literals", "wall_s"))
        return (
            name,
            len(folds),
            *(f"{accuracy:.2f}" for accuracy in (ours, net, tree, tuned)),
            *(f"{size:.0f}" for size in sizes),
            verdict(ours >= tree),
            verdict(ours >= tuned),
        )

    header: tuple[str, ...] = ("set", "folds", "default", "net alone", "tree", "tuned tree")
    header += ("rules", "literals", "seconds", "≥ tree", "≥ tuned tree")
    return "\n\n".join(
        [
            "## ∂𝔹 nets: ordinary tables",
            "Test accuracy of `DBNetClassifier()`, over the five folds or the official split. "
            '"Net alone" is `compact=False`: the trained net, before any rule is dropped or '
            "edited. The tree is scikit-learn's with its defaults, and the tuned tree has its "
            "number of leaves chosen by cross-validation on the training rows. Sizes and seconds "
            "are for the default. Its settings were developed within the first fold's training "
            "rows.",
            table(header, map(row, dict.fromkeys(record["set"] for record in records))),
        ]
    )
