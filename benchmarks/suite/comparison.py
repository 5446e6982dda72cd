"""The suite's quality: every learner beside tuned LightGBM."""

from collections.abc import Iterable
from statistics import mean, median, stdev

from ..peers import PEERS, describe
from ..records import matching, mean_of
from ..runner import Record, table
from .learners import OURS, cases
from .tables import FOLDS_NOTE, LITERALS, RULES, by_size

__all__ = ["NEEDS_DATA", "cases", "section"]

NEEDS_DATA = True
BASE = "tuned LightGBM"
TITLES = {
    "quick": '`effort="quick"`',
    "network": "`family=RNSFamily(light=True)`",
    "normal": "hardlogic's default",
    "graded": "`graded=True`",
    "wide": "`max_rules=None`",
    "LightGBM": "default LightGBM",
}
_MAIN = ("quick", "normal", "graded", "wide", "LightGBM", "CatBoost", "EBM", "Cubist", "APLR")
# Each optional step of learning: a learner with it, and one without.
_STEPS = {
    "a logic network's proposals, added to the search": ("network", "quick"),
    "a teacher of boosted trees, added to the search": ("normal", "quick"),
    "ramps fitted by gradient descent, added to the default": ("graded", "normal"),
}


def by_measure(records: list[Record]) -> dict[str, list[Record]]:
    return {
        "AUC": [record for record in records if record["task"] != "regression"],
        "R²": matching(records, task="regression"),
    }


def differences(records: list[Record], learner: str, other: str) -> dict[str, float]:
    """Each table's mean difference in quality, over the folds that both learners have."""
    theirs = {(r["set"], r["fold"]): r["quality"] for r in matching(records, learner=other)}
    gaps: dict[str, list[float]] = {}
    for r in matching(records, learner=learner):
        if (key := (r["set"], r["fold"])) in theirs:
            gaps.setdefault(r["set"], []).append(r["quality"] - theirs[key])
    return {name: mean(values) for name, values in gaps.items()}


def with_error(gaps: dict[str, float]) -> str:
    values = list(gaps.values())
    if len(values) < 2:
        return "".join(f"{value:+.2f}" for value in values)
    return f"{mean(values):+.2f} ± {stdev(values) / len(values) ** 0.5:.2f}"


def worst(gaps: dict[str, float]) -> str:
    name = min(gaps, key=gaps.__getitem__)
    return f"{name} {gaps[name]:+.1f}"


def mean_size(records: list[Record], key: str) -> str:
    return "" if records[0][key] is None else f"{mean_of(records, key):,.0f}"


def summaries(records: list[Record], learners: Iterable[str]) -> list[str]:
    """A table for the classifications, and one for the regressions."""
    learners, tables = list(learners), []
    for measure, group in by_measure(records).items():
        header = ("learner", "tables", f"Δ{measure} vs. {BASE}", *by_size(group), "worst table",
                  "rules", "literals", "CPU s")  # fmt: skip
        if rows := [row for name in learners if (row := _row(group, name))]:
            tables.append(table(header, rows))
    return tables


def _row(records: list[Record], learner: str) -> tuple[object, ...]:
    own, gaps = matching(records, learner=learner), differences(records, learner, BASE)
    if not gaps:
        return ()
    parts = (with_error(differences(part, learner, BASE)) for part in by_size(records).values())
    against = (with_error(gaps), *parts, worst(gaps))
    return (
        TITLES.get(learner, learner),
        len(gaps),
        *(against if learner != BASE else [""] * len(against)),
        *(mean_size(own, key) for key in ("rules", "literals")),
        f"{median(record['cpu_s'] for record in own):.1f}",
    )


def ablation(records: list[Record]) -> str:
    return _paired("step", _STEPS, records)


def _paired(title: str, pairs: dict[str, tuple[str, str]], records: list[Record]) -> str:
    groups = by_measure(records)
    rows = [
        (name, *(with_error(differences(group, *pair)) for group in groups.values()))
        for name, pair in pairs.items()
    ]
    return table((title, *(f"Δ{measure}" for measure in groups)), rows)


def lighter_ebms(records: list[Record]) -> list[str]:
    """A sentence that names the tables on which EBM ran out of time, if any."""
    names = sorted({r["set"] for r in matching(records, learner="EBM") if "settings" in r})
    return [f"EBM needed its lighter settings on {', '.join(names)}."] if names else []


def section(records: list[Record]) -> str:
    present = dict.fromkeys(record["learner"] for record in records)
    families = [name for name in present if name not in (*OURS, *PEERS)]
    learners = [name for name in (*OURS, *families, *PEERS) if name in present]
    peers = [name for name in learners if name in PEERS]
    return "\n\n".join(
        [
            "## The suite: quality",
            f"{FOLDS_NOTE} Quality is AUC (each class against the rest, averaged) or R², times "
            "100, and ± is a standard error over tables. Our learners are `RuleClassifier` and "
            f"`RuleRegressor` with the option shown, within {RULES} rules and {LITERALS} literals "
            "but for `max_rules=None`. CPU seconds are medians, with a peer's choice of settings, "
            "and only a guide: the next section compares speeds.",
            *summaries(records, learners),
            "A peer that lacks a task has fewer tables. Here each is paired with our default on "
            "the same fits.",
            _paired("our default vs.", {TITLES.get(p, p): ("normal", p) for p in peers}, records),
            ablation(records),
            describe(peers),
            *lighter_ebms(records),
            f"By table: {BASE}'s quality, and the others' differences from it.",
            _by_table(records, [name for name in learners if name in (*_MAIN, *families)]),
            "To add a family of your own, give `--family module:Class`. It is fitted as "
            "`RuleClassifier(family=Class())`.",
        ]
    )


def _by_table(records: list[Record], learners: list[str]) -> str:
    base = matching(records, learner=BASE)
    columns = [differences(records, learner, BASE) for learner in learners]
    rows = [
        (
            name,
            task,
            f"{count:,}",
            f"{mean_of(matching(base, set=name), 'quality'):.1f}",
            *(f"{gaps[name]:+.1f}" if name in gaps else "" for gaps in columns),
        )
        for task, count, name in sorted({(r["task"], r["rows"], r["set"]) for r in base})
    ]
    return table(("table", "task", "rows", BASE, *(TITLES.get(e, e) for e in learners)), rows)
