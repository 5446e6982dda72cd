"""Fitting each learner on the suite's folds. A case is `LEARNER/TABLE/FOLD`."""

import pkgutil
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

from ..data import Split
from ..peers import PEERS, Budget, Peer, task_of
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
        yield from _cases(data, name, partial(fit_peer, peer), peer.tasks)


def family_cases(data: Path, path: str) -> Iterator[Case]:
    """Those of a family that is named as `module:Class`."""
    family = pkgutil.resolve_name(path)
    return _cases(data, path, partial(_ours, options=lambda: {"family": family()}))


def _cases(
    data: Path, learner: str, fit: Callable[[Split], Record], tasks: tuple[str, ...] = ()
) -> Iterator[Case]:
    def measure(name: str, number: int) -> Record:
        split = split_of(data, name, number)
        found = fit(split)
        found.pop("jax", None)
        labels = {"learner": learner, "set": name, "fold": number, "task": task_of(split.y)}
        return labels | {"quality": round(quality(split.y_test, found.pop("predicted")), 3)} | found

    # Fold by fold, so that a run cut short covers every table.
    for number in REPORTED_FOLDS:
        for name in names(data):
            if not tasks or _task(data, name) in tasks:
                yield f"{learner}/{name}/{number}", partial(measure, name, number)


@cache
def _task(data: Path, name: str) -> str:
    return task_of(split_of(data, name, REPORTED_FOLDS[0]).y)


def _ours(split: Split, options: Callable[[], dict[str, object]]) -> Record:
    return worker.fit("Rule", SIZE | options(), *split[:3])


def fit_peer(peer: Peer, split: Split) -> Record:
    library, start = peer.load(), time.process_time()
    fitted = peer.fit(split, Budget(RULES, LITERALS))
    cpu = round(time.process_time() - start, 3)
    sizes = {"rules": fitted.rules, "literals": fitted.literals}
    return {"cpu_s": cpu, **sizes, "predicted": fitted.predict(split.x_test), **library}
