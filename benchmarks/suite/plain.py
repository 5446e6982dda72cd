"""What plain rules cost, and how fast a default fit is, beside the release before them."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mean, median, stdev
from tempfile import TemporaryDirectory

from hardlogic import Circuit, Model
from hardlogic.model.gates import AtLeast
from hardlogic.table.conditions import Compare

from .. import release
from ..peers import PEERS, task_of
from ..quality import quality
from ..runner import Case, Record, table
from ..versions import ROOT
from .learners import fit_peer
from .tables import names, split_of
from .worker import Worker

NEEDS_DATA = True
_RELEASE, _FOLDS, _MOST_COLUMNS = "6381c56", (0, 1), 4


def cases(data: Path) -> Iterator[Case]:
    for name in names(data):
        yield f"release/{name}", partial(_release, data, name)
    for name in names(data):
        yield f"today/{name}", partial(_fits, data, name, ROOT)


def is_plain(rule: Circuit) -> bool:
    """Whether it is an AND on at most four columns, with at most a range on each number."""

    def conjuncts(literal: int) -> list[int]:
        node = rule.nodes[abs(literal) - 1]
        if literal > 0 and isinstance(node, AtLeast) and node.is_and:
            return [part for each in node.inputs for part in conjuncts(each)]
        return [literal]

    parts = [rule.only([part]) for part in conjuncts(rule.outputs[0])]
    return len(rule.tested) <= _MOST_COLUMNS and all(
        len(part.tested) == 1 and sum(isinstance(node, Compare) for node in part.nodes) <= 1
        for part in parts
    )


def _release(data: Path, name: str) -> Record:
    return _fits(data, name, release.folder(_RELEASE)) | {"commit": _RELEASE}


def _fits(data: Path, name: str, source: Path) -> Record:
    """In one new process with an empty cache, so that only the first fold's fit is cold."""
    folds = []
    with TemporaryDirectory() as cache, Worker(source, XDG_CACHE_HOME=cache) as worker:
        for number in _FOLDS:
            split = split_of(data, name, number)
            found = worker.fit("Rule", {}, *split[:3], (), True)
            circuit = Model.from_text(found.pop("text")).circuit
            found["plain"] = sum(is_plain(circuit.only([rule])) for rule in circuit.outputs)
            found["quality"] = round(quality(split.y_test, found.pop("predicted")), 3)
            folds.append(found | {"lightgbm_s": fit_peer(PEERS["LightGBM"], split)["cpu_s"]})
    return {"set": name, "task": task_of(split.y), "folds": folds}


def section(records: list[Record]) -> str:
    old, new = (
        {r["set"]: r for r in records if r["case"].startswith(f"{version}/")}
        for version in ("release", "today")
    )
    sets = sorted(old.keys() & new.keys())
    if not sets:
        return "## Plain rules"
    rows = [
        (title, *_summary([own[name] for name in sets]))
        for title, own in ((_RELEASE, old), ("today", new))
    ]
    header = "", "plain rules", "rules", "literals", "cold, s", "warm, s", "warm / LightGBM", "MiB"
    changes = []
    for title, regresses in (("ΔAUC", False), ("ΔR²", True)):
        own = [name for name in sets if (new[name]["task"] == "regression") == regresses]
        gains = {name: _mean(new[name], "quality") - _mean(old[name], "quality") for name in own}
        if len(gains) > 1:
            worst, error = min(own, key=gains.__getitem__), stdev(gains.values()) / len(own) ** 0.5
            spread = f"{mean(gains.values()):+.2f} ± {error:.2f}"
            changes.append((title, len(own), spread, f"{worst} {gains[worst]:+.2f}"))
    method = (
        f"Default fits on folds 0 and 1 of {len(sets)} tables, on which the defaults were chosen. "
        "A rule is plain if it is an AND on at most four columns, with at most a range on each "
        "number. Sizes are means. CPU seconds and peak memory are medians: cold is the first fit "
        "of a process with its imports and an empty cache, and warm is the second. LightGBM has "
        "its defaults and one thread."
    )
    changed = table((f"today vs. {_RELEASE}, times 100", "tables", "mean", "worst"), changes)
    return "\n\n".join(["## Plain rules", method, table(header, rows), changed])


def _mean(record: Record, name: str) -> float:
    return mean(fold[name] for fold in record["folds"])


def _summary(records: list[Record]) -> list[str]:
    sizes = [mean(_mean(r, name) for r in records) for name in ("plain", "rules", "literals")]
    first, second = ([r["folds"][at] for r in records] for at in (0, 1))
    return [
        f"{sizes[0] / sizes[1]:.1%}",
        *(f"{size:.0f}" for size in sizes[1:]),
        f"{median(fold['process_s'] for fold in first):.1f}",
        f"{median(fold['cpu_s'] for fold in second):.2f}",
        f"{median(fold['cpu_s'] / fold['lightgbm_s'] for fold in second):.1f}",
        f"{median(fold['peak_mib'] for fold in second):.0f}",
    ]
