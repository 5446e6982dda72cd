"""The short tables of the README and of docs/results.md."""

from collections.abc import Iterable
from statistics import mean

from .. import records
from ..budgets import iwls
from ..peers import PEERS, boosting, describe
from ..records import Record, matching, mean_of
from ..runner import Case, table
from ..shapes.comparison import compare, pairs_of, with_recall
from ..suite import comparison, speed
from ..suite.comparison import BASE, TITLES, by_measure, differences, mean_size, with_error, worst
from ..suite.learners import is_fitted
from ..suite.tables import FOLDS_NOTE, by_size, folds_of
from .regions import Unfinished

_OURS = ("quick", "normal", "graded", "wide")
_MAIN_PEERS = ("LightGBM", "CatBoost", "EBM")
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


def _folds(found: list[Record], learner: str) -> set[tuple[str, int]]:
    return {(record["set"], record["fold"]) for record in matching(found, learner=learner)}


def _published(found: Iterable[Record]) -> set[tuple[str, int]]:
    return {(record["set"], fold) for record in found for fold in folds_of(record)}


def _suite(*learners: str) -> list[Record]:
    """The suite's records, if the base and these learners have all their cases."""
    found = current("suite")
    for learner in (BASE, *learners):
        wanted = _published(record for record in found if is_fitted(learner, record))
        if not found or wanted != _folds(found, learner):
            raise Unfinished
    return found


def headline() -> str:
    found = _suite(*_OURS, *_MAIN_PEERS)
    classes, values = by_measure(found).values()
    groups = {f"ΔAUC vs. {BASE}, {title}": own for title, own in by_size(classes).items()}
    groups[f"ΔR² vs. {BASE}, {len({r['set'] for r in values})} tables"] = values
    rows = [
        (
            TITLES.get(name, name),
            *(with_error(differences(own, name, BASE)) for own in groups.values()),
            worst(differences(found, name, BASE)),
            mean_size(matching(found, learner=name), "literals"),
        )
        for name in (*_OURS, *_MAIN_PEERS)
    ]
    settings = (
        f"LightGBM is tuned on validation rows, over {boosting.TRIES} settings with early "
        "stopping. CatBoost and the explainable boosting machine (EBM) have their defaults."
    )
    note = " ".join([settings, *comparison.lighter_ebms(found)])
    return "\n\n".join([table(("learner", *groups, "worst table", "literals"), rows), note])


def suite() -> str:
    learners = *_OURS, *PEERS
    return "\n\n".join(comparison.summaries(_suite(*learners), learners))


def peers() -> str:
    return "\n\n".join([FOLDS_NOTE, describe(PEERS), *comparison.lighter_ebms(_suite("EBM"))])


def times() -> str:
    found = current("fit-speed")
    if {record["set"] for record in found} != {record["set"] for record in _suite()}:
        raise Unfinished
    return speed.section(found).partition("\n\n")[2]


def ablation() -> str:
    return comparison.ablation(_suite("quick", "network", "normal", "graded"))


def worst_tables() -> str:
    learners = "normal", "graded", "wide", "EBM"
    found = _suite(*learners)
    gaps = {name: differences(found, name, BASE) for name in learners}
    rows = [
        (
            name,
            "ΔR²" if matching(found, set=name, task="regression") else "ΔAUC",
            *(f"{each[name]:+.1f}" for each in gaps.values()),
        )
        for name in sorted(gaps["normal"], key=gaps["normal"].__getitem__)[:_WORST]
    ]
    return table(("table", f"vs. {BASE}", *(TITLES.get(name, name) for name in gaps)), rows)


def shapes() -> str:
    found, rows = current("shapes"), []
    wanted = _published(found)
    for title, ours, peer, measure in _SHAPES:
        if not found or _folds(found, ours) != wanted or _folds(found, peer) != wanted:
            raise Unfinished
        pairs = pairs_of(found, ours, peer)
        if measure == "recall":
            pairs = [(with_recall(a), with_recall(b)) for a, b in pairs]
        groups = by_size([record for pair in pairs for record in pair]).values()
        parts = (with_error(differences(own, ours, peer)) for own in groups)
        sizes = (f"{mean(r['rules'] for r in side):.0f}" for side in zip(*pairs, strict=True))
        difference, worst_table = compare(pairs)[3:]
        labels = title, peer.partition("-")[0], f"Δ{measure}"
        rows.append((*labels, difference, *parts, worst_table, " / ".join(sizes)))
    header = "shape", "vs.", "measure", "all tables", *by_size(found), "worst table", "rules"
    return table(header, rows)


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
    "peers": peers,
    "times": times,
    "ablation": ablation,
    "worst-tables": worst_tables,
    "shapes": shapes,
    "logic-nets": logic_nets,
}
