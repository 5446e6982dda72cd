"""The suite's quality: every learner beside default LightGBM."""

from statistics import mean, median, stdev

from ..peers import PEERS, describe
from ..records import matching, mean_of
from ..runner import Record, table
from .learners import OURS, cases
from .tables import LITERALS, REPORTED_FOLDS, RULES

__all__ = ["NEEDS_DATA", "cases", "section"]

NEEDS_DATA = True
BASE = "LightGBM"
GROUPS = {"Classifications": ("binary", "multiclass"), "Regressions": ("regression",)}
_MAIN = ("quick", "normal", "graded", "wide", "EBM", "linear", "RuleFit")
# What each use of gradient descent adds: a learner with it, and one without.
USES = {
    "a network's proposals": ("untaught", "quick"),
    "the teacher": ("normal", "untaught"),
    "ramps": ("graded", "normal"),
}


def differences(
    records: list[Record], learner: str, other: str, measure: str = "quality"
) -> dict[str, float]:
    """Each table's mean difference, over the folds that both learners have."""
    theirs = {(r["set"], r["fold"]): r[measure] for r in matching(records, learner=other)}
    gaps: dict[str, list[float]] = {}
    for r in matching(records, learner=learner):
        if (key := (r["set"], r["fold"])) in theirs:
            gaps.setdefault(r["set"], []).append(r[measure] - theirs[key])
    return {name: mean(values) for name, values in gaps.items()}


def with_error(gaps: dict[str, float]) -> str:
    values = list(gaps.values())
    if len(values) < 2:
        return "".join(f"{value:+.2f}" for value in values)
    return f"{mean(values):+.2f} ± {stdev(values) / len(values) ** 0.5:.2f}"


def section(records: list[Record]) -> str:
    present = dict.fromkeys(record["learner"] for record in records)
    families = [name for name in present if name not in (*OURS, *PEERS)]
    learners = [name for name in (*OURS, *families, *PEERS) if name in present]
    ours = next((name for name in ("normal", "quick") if name in present), "normal")
    parts = [
        "## The suite: quality",
        f"Folds {', '.join(map(str, REPORTED_FOLDS))} of five, shuffled with seed 0 and stratified "
        "for classes; defaults are developed on folds 0 and 1. Quality is AUC (each class against "
        "the rest, averaged) or R², times 100, and ± is a standard error over tables. "
        "`quick` and `normal` are efforts of `RuleClassifier` and `RuleRegressor`. `untaught` is "
        "`normal` without its teacher, `graded` adds `graded=True`, and `wide` is `max_rules=None`"
        ". All but `wide`, LightGBM"
        f", EBM and the linear model keep to {RULES} rules and {LITERALS} literals. A peer that "
        "lacks a task has fewer tables, so compare it with ours by the column that pairs them on "
        "the same fits. A slow peer may have fewer than three fits a table. "
        "CPU seconds are medians, with a peer's choice of size, and only a guide: the next "
        "section compares speeds.",
    ]
    for title, tasks in GROUPS.items():
        group = [record for record in records if record["task"] in tasks]
        if rows := [row for name in learners if (row := _row(group, name, ours))]:
            header = (title, "tables", "fits", "quality", f"less {BASE}'s", "worst table",
                      f"`{ours}` less this", "rules", "literals", "CPU s")  # fmt: skip
            parts.append(table(header, rows))
    return "\n\n".join(
        [
            *parts,
            *_ablation(records),
            describe(name for name in learners if name in PEERS),
            f"By table: {BASE}'s quality, and the others' differences from it.",
            _by_table(records, [name for name in learners if name in (*_MAIN, *families)]),
            "To add a family of your own, give `--family module:Class`. It is fitted as "
            "`RuleClassifier(family=Class())`.",
        ]
    )


def _ablation(records: list[Record]) -> list[str]:
    groups = [[r for r in records if r["task"] in tasks] for tasks in GROUPS.values()]
    rows = [
        (use, *(with_error(differences(g, *pair)) for g in groups)) for use, pair in USES.items()
    ]
    rows = [row for row in rows if any(row[1:])]
    return [table(("what gradient descent adds by", *GROUPS), rows)] if rows else []


def _row(records: list[Record], learner: str, ours: str) -> tuple[object, ...]:
    own, gaps = matching(records, learner=learner), differences(records, learner, BASE)
    if not gaps:
        return ()
    worst = min(gaps, key=gaps.__getitem__)
    against = (with_error(gaps), f"{worst} {gaps[worst]:+.1f}") if learner != BASE else ("", "")
    return (
        learner,
        len(gaps),
        len(own),
        f"{mean(mean_of(matching(own, set=name), 'quality') for name in gaps):.2f}",
        *against,
        with_error(differences(records, ours, learner)) if learner != ours else "",
        *(
            "" if own[0][key] is None else f"{mean_of(own, key):.0f}"
            for key in ("rules", "literals")
        ),
        f"{median(record['cpu_s'] for record in own):.1f}",
    )


def _by_table(records: list[Record], learners: list[str]) -> str:
    base = matching(records, learner=BASE)
    columns = [differences(records, learner, BASE) for learner in learners]
    rows = [
        (
            name,
            task,
            f"{mean_of(matching(base, set=name), 'quality'):.1f}",
            *(f"{gaps[name]:+.1f}" if name in gaps else "" for gaps in columns),
        )
        for task, name in sorted({(record["task"], record["set"]) for record in base})
    ]
    return table(("table", "task", BASE, *learners), rows)
