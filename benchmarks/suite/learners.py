"""Fitting each learner on the suite's folds. A case is `LEARNER/TABLE/FOLD`."""

import pkgutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ..data import Split
from ..peers import PEERS, Budget, Peer
from ..quality import quality
from ..runner import Case, Record
from . import worker
from .tables import (
    LITERALS,
    REPORTED_FOLDS,
    RULES,
    about,
    folds_of,
    names,
    split_of,
    with_dates_as_days,
)

_NETWORK = "hardlogic.learn.networks.rns:RNSFamily"
SIZE = {"max_rules": RULES, "max_literals": LITERALS}
# Our learners and their options.
OURS: dict[str, Callable[[], dict[str, object]]] = {
    "quick": lambda: {"effort": "quick"},
    "network": lambda: {"family": pkgutil.resolve_name(_NETWORK)(light=True)},
    "normal": dict,
    "graded": lambda: {"graded": True},
    "wide": lambda: {"max_rules": None, "max_literals": None},
}


def cases(data: Path) -> Iterator[Case]:
    for name, options in OURS.items():
        yield from _cases(data, name, partial(_ours, options=options))
    for name, peer in PEERS.items():
        yield from _cases(data, name, partial(fit_peer, peer))


def family_cases(data: Path, path: str) -> Iterator[Case]:
    """Those of a family that is named as `module:Class`."""
    family = pkgutil.resolve_name(path)
    return _cases(data, path, partial(_ours, options=lambda: {"family": family()}))


def is_fitted(learner: str, table: Record) -> bool:
    return learner not in PEERS or table["task"] in PEERS[learner].tasks


def _cases(data: Path, learner: str, fit: Callable[[Split], Record]) -> Iterator[Case]:
    def measure(name: str, number: int) -> Record:
        split = split_of(data, name, number, published=True)
        found = fit(with_dates_as_days(split) if learner in PEERS else split)
        found["quality"] = round(quality(split.y_test, found.pop("predicted")), 3)
        return {"learner": learner, "fold": number} | about(data, name) | found

    # Fold by fold, so that a run cut short covers every table.
    for number in REPORTED_FOLDS:
        for name in names(data):
            if is_fitted(learner, table := about(data, name)) and number in folds_of(table):
                yield f"{learner}/{name}/{number}", partial(measure, name, number)


def _ours(split: Split, options: Callable[[], dict[str, object]]) -> Record:
    return worker.fit(SIZE | options(), *split[:3])


def fit_peer(peer: Peer, split: Split) -> Record:
    library, start = peer.load(), time.process_time()
    fitted = peer.fit(split, Budget(RULES, LITERALS))
    cpu = round(time.process_time() - start, 3)
    sizes = {"rules": fitted.rules, "literals": fitted.literals}
    settings = {"settings": fitted.settings} if fitted.settings else {}
    return {"cpu_s": cpu, **sizes, **settings, "predicted": fitted.predict(split.x_test), **library}
