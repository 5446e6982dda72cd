"""The short tables of the README and of docs/results.md."""

from collections.abc import Iterable
from statistics import mean, median

from .. import records
from ..dbnet.lut_recipes import RECIPES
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
    found, rows = current("dbnet-luts"), []
    for name in RECIPES:
        own = matching(found, recipe=name)
        figures = {key: value for record in own for key, value in record.items()}
        if not {"accuracy", "estimate", "unlike"} <= figures.keys():
            raise Unfinished
        minutes = sum(record.get("cpu_s", 0) for record in own) / 60
        rough = f"about {round(figures['estimate'], -3):,}"
        luts = f"{figures['luts']:,}" if "luts" in figures else rough
        rows.append((name, f"{figures['accuracy']:.2f}", luts, figures["unlike"], f"{minutes:.0f}"))
    header = "net", "accuracy, %", "LUTs", "images on which the Verilog differs", "CPU minutes"
    return table(header, rows)


WRITERS = {
    "headline": headline,
    "suite": suite,
    "ablation": ablation,
    "worst-tables": worst_tables,
    "shapes": shapes,
    "logic-nets": logic_nets,
}
