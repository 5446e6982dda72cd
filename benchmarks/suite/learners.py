"""Fitting each learner on the suite's folds. A case is `LEARNER/TABLE/FOLD`."""

import pkgutil
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

from ..data import Split
from ..peers import MANY_ROWS, PEERS, Budget, Peer, task_of
from ..quality import quality
from ..runner import Case, Record
from . import worker
from .tables import LITERALS, REPORTED_FOLDS, RULES, names, split_of

_NETWORK = "hardlogic.learn.networks.rns:RNSFamily"
SIZE = {"max_rules": RULES, "max_literals": LITERALS}
# Our learners, each with one more use of gradient descent than the last, and their options.
OURS: dict[str, Callable[[], dict[str, object]]] = {
    "quick": lambda: {"effort": "quick"},
    "untaught": lambda: {"family": pkgutil.resolve_name(_NETWORK)(light=True)},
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


def is_fitted(learner: str, task: str, rows: int, fold: int) -> bool:
    """Whether the learner has a case on this fold of such a table."""
    if not (peer := PEERS.get(learner)):
        return True
    return task in peer.tasks and not (peer.slow and rows > MANY_ROWS and fold != REPORTED_FOLDS[0])


def _cases(data: Path, learner: str, fit: Callable[[Split], Record]) -> Iterator[Case]:
    def measure(name: str, number: int) -> Record:
        split = split_of(data, name, number)
        found = fit(split)
        found.pop("jax", None)
        labels = {"learner": learner, "set": name, "fold": number, "task": task_of(split.y)}
        return labels | {"quality": round(quality(split.y_test, found.pop("predicted")), 3)} | found

    # Fold by fold, so that a run cut short covers every table.
    for number in REPORTED_FOLDS:
        for name in names(data):
            if is_fitted(learner, *_task_and_rows(data, name), number):
                yield f"{learner}/{name}/{number}", partial(measure, name, number)


@cache
def _task_and_rows(data: Path, name: str) -> tuple[str, int]:
    split = split_of(data, name, REPORTED_FOLDS[0])
    return task_of(split.y), len(split.y) + len(split.y_test)


def _ours(split: Split, options: Callable[[], dict[str, object]]) -> Record:
    return worker.fit("Rule", SIZE | options(), *split[:3])


def fit_peer(peer: Peer, split: Split) -> Record:
    library, start = peer.load(), time.process_time()
    fitted = peer.fit(split, Budget(RULES, LITERALS))
    cpu = round(time.process_time() - start, 3)
    sizes = {"rules": fitted.rules, "literals": fitted.literals}
    settings = {"settings": fitted.settings} if fitted.settings else {}
    return {"cpu_s": cpu, **sizes, **settings, "predicted": fitted.predict(split.x_test), **library}
