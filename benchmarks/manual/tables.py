"""The short tables of the README and of docs/results.md."""

from collections.abc import Iterable
from statistics import mean, median

from .. import records
from ..budgets import iwls
from ..records import Record, matching, mean_of
from ..runner import Case, table
from ..shapes.comparison import compare, pairs_of, with_recall
from ..suite.comparison import BASE, GROUPS, USES, differences, with_error
from .regions import Unfinished

_OURS = {
    "quick": '`effort="quick"`',
    "normal": "The default effort",
    "graded": "`graded=True`",
    "wide": "`max_rules=None`",
}
_PEERS = (BASE, "EBM", "linear", "fastsparsegams", "RuleFit", "fastogb", "FIGS", "CART")
_SHAPES = (
    ("Scorecard", "scorecard", "optbinning", "AUC"),
    *((f"Score of {n} items", f"score-{n}", f"FasterRisk-{n}", "AUC") for n in (3, 5, 8)),
    *(("Any of 10 rules", "any", peer, "recall") for peer in ("RIPPER", "SkopeRules")),
    *((f"List of {n} literals", f"list-{n}", f"CART-{n}", "AUC") for n in (10, 30)),
)
_WORST = 6


def current(suite: str) -> list[Record]:
    return records.of_source(records.read(suite))


def record_of(suite: str, case: str) -> Record:
    if not (found := matching(current(suite), case=case)):
        raise Unfinished
    return found[0]


def finished(suite: str, cases: Iterable[Case]) -> list[Record]:
    return [record_of(suite, case) for case, _ in cases]


def _suite() -> list[Record]:
    found = current("suite")
    fits = len(matching(found, learner=BASE))
    if not fits or any(len(matching(found, learner=e)) < fits for e in (*_OURS, "untaught")):
        raise Unfinished
    if not all(matching(found, learner=peer) for peer in _PEERS):
        raise Unfinished
    return found


def _leads(found: list[Record], learner: str, other: str) -> list[dict[str, float]]:
    groups = ([r for r in found if r["task"] in tasks] for tasks in GROUPS.values())
    return [differences(group, learner, other) for group in groups]


def _quality(learners: tuple[str, ...]) -> str:
    found, rows = _suite(), []
    for name in learners:
        own, leads = matching(found, learner=name), _leads(found, name, BASE)
        two_only = not matching(own, task="multiclass")
        rows.append(
            (
                _OURS.get(name, name) + ", two classes only" * two_only,
                *(with_error(gaps) if name != BASE else 0 for gaps in leads),
                "" if own[0]["literals"] is None else f"{mean_of(own, 'literals'):,.0f}",
                f"{median(record['cpu_s'] for record in own):.1f}",
            )
        )
    return table(("learner", f"AUC, less {BASE}'s", "R², likewise", "literals", "CPU s"), rows)


def headline() -> str:
    return _quality((*_OURS, BASE, "EBM"))


def suite() -> str:
    return _quality((*_OURS, *_PEERS))


def ablation() -> str:
    rows = [(use, *map(with_error, _leads(_suite(), *pair))) for use, pair in USES.items()]
    return table(("what is added by", "AUC", "R²"), rows)


def worst_tables() -> str:
    found = _suite()
    gaps = {name: differences(found, name, BASE) for name in ("normal", "graded", "wide", "EBM")}
    rows = [
        (
            name,
            "R²" if matching(found, set=name, task="regression") else "AUC",
            *(f"{each[name]:+.1f}" for each in gaps.values()),
        )
        for name in sorted(gaps["normal"], key=gaps["normal"].__getitem__)[:_WORST]
    ]
    return table(("table", f"less {BASE}'s", *(_OURS.get(name, name) for name in gaps)), rows)


def shapes() -> str:
    found, rows = current("shapes"), []
    for title, ours, peer, measure in _SHAPES:
        pairs = pairs_of(found, ours, peer)
        if not pairs or len(pairs) < len(matching(found, learner=peer)):
            raise Unfinished
        if measure == "recall":
            pairs = [(with_recall(a), with_recall(b)) for a, b in pairs]
        sizes = (f"{mean(r['rules'] for r in side):.0f}" for side in zip(*pairs, strict=True))
        rows.append(
            (title, peer.partition("-")[0], measure, *compare(pairs)[1:4], " / ".join(sizes))
        )
    return table(("shape", "peer", "measure", "ours", "peer's", "difference", "rules"), rows)


def logic_nets() -> str:
    functions, digits = current("budget-iwls"), current("budget-mnist")
    digits = [*sorted(digits, key=lambda r: r["most_luts"]), *current("budget-none")]
    if len(functions) < iwls.N_FUNCTIONS or not digits:
        raise Unfinished
    rows = [
        (
            f"IWLS 2020, the mean of {len(functions)} Boolean functions",
            f"`max_ands={iwls.MOST_ANDS}`",
            f"{mean_of(functions, 'accuracy'):.2f}",
            f"{mean_of(functions, 'ands'):,.0f} AND nodes",
            f"{mean_of(functions, 'cpu_s') / 60:.1f}",
        )
    ]
    for r in digits:
        budget = f"`max_luts={r['most_luts']}`" if r["most_luts"] else "None"
        size = f"{r['luts']:,} LUTs" if "luts" in r else "not counted"
        rows.append(("MNIST", budget, f"{r['accuracy']:.2f}", size, f"{r['cpu_s'] / 60:.1f}"))
    return table(("data", "budget", "accuracy, %", "size", "CPU minutes"), rows)


WRITERS = {
    "headline": headline,
    "suite": suite,
    "ablation": ablation,
    "worst-tables": worst_tables,
    "shapes": shapes,
    "logic-nets": logic_nets,
}
