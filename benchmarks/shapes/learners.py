"""Fitting each learner on the folds. A case is `ours/LEARNER/TABLE/FOLD`, or `peer/…`."""

import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hardlogic import RuleClassifier

from ..data import Split
from ..peers import PEERS, Budget, Peer, risk_scores, rule_sets
from ..peers.common import one_hot
from ..peers.ripper import LENGTH
from ..peers.scorecards import optbinning
from ..quality import quality
from ..runner import Case, Record
from ..suite import worker
from ..suite.learners import fit_peer
from ..suite.tables import REPORTED_FOLDS, about, folds_of, with_dates_as_days
from . import operating_points, tables
from .curves import curve_of, mean_recall

ITEMS, MAX_POINTS = (3, 5, 8), 5
ANY_RULES, LIST_LITERALS = 10, (10, 30)
# FasterRisk and RIPPER are slow, so they and their rivals get at most this many training rows.
SCORE_ROWS, ANY_ROWS = 2000, 4000


class Learner(NamedTuple):
    name: str
    fit: Callable[[Split], Record]
    most_rows: int | None = None


def cases(data: Path) -> Iterator[Case]:
    def measure(side: str, learner: Learner, name: str, fold: int) -> Record:
        split = tables.split_of(data, name, fold, learner.most_rows)
        with warnings.catch_warnings(action="ignore"):
            found = learner.fit(with_dates_as_days(split) if side == "peer" else split)
        if "predicted" in found:
            found["quality"] = round(quality(split.y_test, found.pop("predicted")), 3)
        return {"learner": learner.name, "fold": fold} | about(data, name) | found

    peers = list(_peers())
    # Fold by fold, so that a run cut short covers every table.
    for fold in REPORTED_FOLDS:
        for side, learners in (("peer", peers), ("ours", _ours(fold))):
            for learner in learners:
                for name in tables.names(data):
                    case = f"{side}/{learner.name}/{name}/{fold}"
                    if fold in folds_of(about(data, name)):
                        yield case, partial(measure, side, learner, name, fold)


def _ours(fold: int) -> Iterator[Learner]:
    def shaped(**options: Any) -> Callable[[Split], Record]:
        return lambda split: worker.fit(options, *split[:3])

    yield Learner("scorecard", shaped(shape="scorecard"))
    for n in ITEMS:
        fit = shaped(shape="score", max_rules=n, max_points=MAX_POINTS)
        yield Learner(f"score-{n}", fit, SCORE_ROWS)
    yield Learner("any", _any, ANY_ROWS)
    for n in LIST_LITERALS:
        yield Learner(f"list-{n}", shaped(shape="list", max_rules=n, max_literals=n))
    for shape, measure in operating_points.trials(fold):
        fit = partial(operating_points.measure, shape, measure)
        yield Learner(f"{measure}-{shape}", fit, operating_points.ROWS)


def _peers() -> Iterator[Learner]:
    for name, select in (("optbinning", False), ("optbinning-IV", True)):
        peer = Peer("optbinning", "", fixed=partial(optbinning, select=select))
        yield Learner(name, partial(fit_peer, peer))
    yield Learner("RIPPER", partial(_rule_set, PEERS["RIPPER"], rule_sets.ripper), ANY_ROWS)
    skope = partial(_rule_set, Peer("imodels", ""), rule_sets.skope_rules)
    yield Learner("SkopeRules", skope, ANY_ROWS)
    for n in LIST_LITERALS:
        yield Learner(f"CART-{n}", partial(_tree, n))
    if not os.environ.get(risk_scores.INTERPRETER):
        print(f"shapes: set {risk_scores.INTERPRETER} to run FasterRisk", file=sys.stderr)
        return
    for n in ITEMS:
        fit = partial(risk_scores.fasterrisk, items=n, max_points=MAX_POINTS)
        yield Learner(f"FasterRisk-{n}", fit, SCORE_ROWS)


def _any(split: Split) -> Record:
    size: dict[str, Any] = {"max_rules": ANY_RULES, "max_literals": ANY_RULES * LENGTH}
    start = time.process_time()
    model = RuleClassifier(shape="any", positive=1, **size).fit(split.x, split.y).model_
    cpu = round(time.process_time() - start, 3)
    curve = curve_of(model.circuit.evaluate(split.x_test), split.y_test)
    return {"cpu_s": cpu, "rules": model.n_rules, "literals": model.n_literals, "curve": curve}


def _rule_set(
    peer: Peer,
    learn: Callable[[np.ndarray, np.ndarray, int], Iterator[list[rule_sets.Rule]]],
    split: Split,
) -> Record:
    """The peer's best set, by the reported measure on the training rows."""
    library, start = peer.load(), time.process_time()
    encode = one_hot(split.x)
    x, y = encode(split.x), split.y
    rules = max(
        (rule_sets.most_precise_first(found, x, y) for found in learn(x, y, ANY_RULES)),
        key=lambda found: mean_recall(curve_of(rule_sets.truth(found, x), y)),
    )
    cpu = round(time.process_time() - start, 3)
    curve = curve_of(rule_sets.truth(rules, encode(split.x_test)), split.y_test)
    sizes = {"rules": len(rules), "literals": sum(map(len, rules))}
    return {"cpu_s": cpu, **sizes, "curve": curve, **library}


def _tree(literals: int, split: Split) -> Record:
    within = partial(PEERS["CART"].fit, budget=Budget(literals=literals))
    return fit_peer(Peer("sklearn", "", fixed=within), split)
