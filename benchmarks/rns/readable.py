"""Short models against rule learners with as many literals, for the plot of the README.

A case is `LEARNER/SET/FOLD/SIZE`.
"""

from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import product
from pathlib import Path

from ..data import FOLDS, PUBLISHED_SEED, split_of
from ..peers import PEERS, SIZED, Budget, Fitted, describe
from ..quality import quality
from ..records import matching, mean_over_tables
from ..runner import Case, Record, table
from ..suite import worker

NEEDS_DATA = True
# The folds of each table that are tested. One fold of the first three has thousands of rows.
SETS = {"adult": 1, "bank": 1, "magic": 1, "heart": FOLDS, "breast-cancer": FOLDS, "wdbc": FOLDS}
LITERALS = (10, 30, 100)
TREES = "tuned LightGBM"


def cases(data: Path) -> Iterator[Case]:
    for learner, name in product(("normal", TREES, *SIZED), SETS):
        for number, size in product(range(SETS[name]), (None,) if learner == TREES else LITERALS):
            measure = partial(_measure, data, learner, name, number, size)
            yield f"{learner}/{name}/{number}/{size or 'any'}", measure


def _measure(data: Path, learner: str, name: str, number: int, size: int | None) -> Record:
    split = split_of(data, name, number, published=True)
    if learner == "normal":
        found = worker.fit({"max_literals": size}, *split[:3])
        predicted, facts = found["predicted"], {"literals": found["literals"]}
    else:
        peer = PEERS[learner]
        fitted = _at_each_size(data, learner, name, number)[size] if size else peer.fit(split)
        predicted, facts = fitted.predict(split.x_test), {"literals": fitted.literals} | peer.load()
    labels = {"set": name, "fold": number, "learner": learner, "size": size, "seed": PUBLISHED_SEED}
    return labels | {"auc": round(quality(split.y_test, predicted), 3)} | facts


@lru_cache(maxsize=1)
def _at_each_size(data: Path, learner: str, name: str, number: int) -> dict[object, Fitted]:
    budgets = [Budget(literals=size) for size in LITERALS]
    fitted = SIZED[learner].fit_each(split_of(data, name, number, published=True), budgets)
    return dict(zip(LITERALS, fitted, strict=True))


def is_finished(records: list[Record], learner: str) -> bool:
    """Whether it has run every case, since means over different folds do not compare."""
    sizes = 1 if learner == TREES else len(LITERALS)
    return len(matching(records, learner=learner)) == sum(SETS.values()) * sizes


def section(records: list[Record]) -> str:
    learners = [name for name in ("normal", *SIZED) if is_finished(records, name)]

    def means(key: str, digits: int, **wanted: object) -> list[str]:
        groups = (matching(records, learner=learner, **wanted) for learner in learners)
        return [f"{mean_over_tables(group, key):.{digits}f}" for group in groups]

    rows: list[tuple[object, ...]] = []
    for size in LITERALS:
        rows += [(size, name, *means("auc", 1, size=size, set=name)) for name in SETS]
        rows.append((size, "**mean AUC**", *means("auc", 2, size=size)))
        rows.append((size, "literals used", *means("literals", 0, size=size)))
    return "\n\n".join(
        [
            "## Readable models",
            "AUC within a number of literals, times 100, on folds with "
            f"`random_state={PUBLISHED_SEED}` that keep equal rows together: one of five for "
            "adult, bank and magic, and all five for the others. `normal` is "
            "`RuleClassifier` with that `max_literals`. The plot's line for boosted trees is "
            f"{TREES}.",
            table(("literals", "set", *learners), rows),
            describe([*(name for name in learners if name in SIZED), TREES]),
        ]
    )
