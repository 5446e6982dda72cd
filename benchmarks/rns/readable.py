"""Short models: against boosted trees, and against rule learners with as many literals."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import mean

from hardlogic import Model
from hardlogic.learn.compaction import compact, fitted_model
from hardlogic.learn.dataset import Dataset
from hardlogic.learn.options import Budget
from hardlogic.model.circuit import Builder
from hardlogic.table.frames import as_table

from ..data import FOLDS, Split, split_of
from ..runner import Case, Record, table, verdict
from . import peers
from .scoring import Predictor, matching, mean_of, ours, peer

NEEDS_DATA = True
_ALLOWED_GAP = {"adult": 0.5, "bank": 0.5, "magic": 1.5}
_SMALL = ("heart", "breast-cancer", "wdbc")
_LITERALS = (10, 30, 100)


def _without_network(split: Split, literals: int) -> Predictor:
    data = Dataset.of(as_table(split.x), "class", (0, 1), split.y)
    rules = compact(data, Builder(data.columns).finish([]), Budget(literals=literals))
    model: Model = fitted_model(data, *rules)
    return model.predict_proba


_RIVALS = {"CART": peers.cart, "FIGS": peers.figs, "RuleFit": peers.rulefit, "RIPPER": peers.ripper}
_SIZED = {"no network": _without_network, **_RIVALS}


def cases(data: Path) -> Iterator[Case]:
    def case(
        name: str, number: int, learner: str, size: object, run: Callable[..., Record]
    ) -> Case:
        labels = {"set": name, "fold": number, "learner": learner, "size": size}
        key = "/".join(map(str, labels.values()))
        return key, lambda: labels | run(split_of(data, name, number))

    for number in range(FOLDS):
        for name in (*_SMALL, *_ALLOWED_GAP):
            page: Record = {} if name in _SMALL else {"max_rules": 20, "max_literals": 80}
            yield case(name, number, "hardlogic", "page", partial(ours, **page))
            yield case(name, number, "LightGBM", "page", partial(peer, fit=peers.lightgbm))
    for number in range(FOLDS):
        for name in (*_SMALL, *_ALLOWED_GAP):
            for size in _LITERALS:
                yield case(name, number, "hardlogic", size, partial(ours, max_literals=size))
                for learner, fit in _SIZED.items():
                    yield case(
                        name, number, learner, size, partial(peer, fit=partial(fit, literals=size))
                    )


def section(records: list[Record]) -> str:
    return "\n\n".join(["## RNS: readable models", *_pages(records), *_equal_sizes(records)])


def _whole(records: list[Record], name: str, size: object, learners: int) -> list[Record]:
    """The records of the folds on which every learner has been run."""
    own = matching(records, set=name, size=size)
    return [record for record in own if len(matching(own, fold=record["fold"])) == learners]


def _pages(records: list[Record]) -> list[str]:
    rows, small = [], []
    for name in (*_ALLOWED_GAP, *_SMALL):
        if not (done := _whole(records, name, "page", 2)):
            continue
        own, theirs = (matching(done, learner=each) for each in ("hardlogic", "LightGBM"))
        gap = mean_of(own, "auc") - mean_of(theirs, "auc")
        small += [gap] * (name in _SMALL)
        allowed = _ALLOWED_GAP.get(name)
        rows.append(
            (
                name,
                len(own),
                *(f"{mean_of(own, key):.0f}" for key in ("rules", "literals")),
                *(f"{mean_of(side, key):.2f}" for key in ("f1", "auc") for side in (own, theirs)),
                ""
                if allowed is None
                else f"{gap:+.2f}, within {allowed}: {verdict(gap >= -allowed)}",
            )
        )
    header = (
        "set",
        "folds",
        "rules",
        "literals",
        "F1",
        "LightGBM's",
        "AUC",
        "LightGBM's",
        "target",
    )
    return [
        "Against default LightGBM: `max_rules=20, max_literals=80` on the three large sets, and "
        "the default options on the three small ones.",
        table(header, rows),
        f"On the small sets our AUC differs from LightGBM's by {mean(small):+.2f} on average. The "
        f"target of at least 0 is {verdict(mean(small) >= 0)}.",
    ]


def _equal_sizes(records: list[Record]) -> list[str]:
    learners, rows, behind, verdicts = ("hardlogic", *_SIZED), [], [], []
    for size in _LITERALS:
        areas: dict[str, list[float]] = {learner: [] for learner in learners}
        for name in (*_ALLOWED_GAP, *_SMALL):
            if done := _whole(records, name, size, len(learners)):
                cells = []
                for learner in learners:
                    own = matching(done, learner=learner)
                    areas[learner].append(mean_of(own, "auc"))
                    cells.append(f"{areas[learner][-1]:.1f} / {mean_of(own, 'f1'):.1f}")
                rows.append((size, name, len(done) // len(learners), *cells))
                better = [rival for rival in _RIVALS if areas[rival][-1] > areas["hardlogic"][-1]]
                behind += [f"{' and '.join(better)} on {name} at {size}"] * bool(better)
        if areas["hardlogic"]:
            means = {learner: mean(values) for learner, values in areas.items()}
            rows.append((size, "**mean AUC**", "", *(f"{value:.2f}" for value in means.values())))
            verdicts.append(all(means["hardlogic"] > means[rival] for rival in _RIVALS))
    if not rows:
        return []
    targets = [
        ("ahead of each rival on average, at each size", "", verdict(all(verdicts))),
        ("no worse on any set", f"behind {'; '.join(behind)}" * bool(behind), verdict(not behind)),
    ]
    return [
        'AUC / macro F1 within a number of literals. "No network" is our search with nothing to '
        "start from. CART and FIGS are charged one literal for each split, though their paths "
        "repeat them. RIPPER gives only yes or no, which holds its AUC down, and its "
        "implementation cuts numbers into ten bins. All have the same decision tuning.",
        table(("literals", "set", "folds", *learners), rows),
        table(("target, by AUC", "", ""), targets),
    ]
