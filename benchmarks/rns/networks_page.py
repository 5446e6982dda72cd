"""Writing up the records of the suite "rns-networks"."""

from collections import Counter
from statistics import mean

from scipy.stats import sem

from ..data import FOLDS
from ..records import matching, mean_of
from ..runner import Record, table
from .published import PUBLISHED, PUBLISHED_RRL
from .rule_quality import MOST_COMPARED
from .tuning import ALL_BOUNDS, MOST_BOUNDS, PER_NEURON, SPACES, SWEPT, TRIAL_WORK, WORK, Changes

NAMES = {"ours": "our RNS", "authors": "the authors' RNS", "RRL": "RRL"}
MEASURES = ("accuracy", "coverage", "diversity", "length")


def by_set(records: list[Record], network: str) -> dict[str, list[Record]]:
    """The sets on which this network has run all folds."""
    found = {name: matching(records, network=network, set=name) for name in PUBLISHED}
    return {name: own for name, own in found.items() if len(own) == FOLDS}


def mean_f1(records: list[Record], network: str, key: str = "f1") -> float:
    return mean(mean_of(own, key) for own in by_set(records, network).values())


def by_width(folds: list[Record]) -> list[list[Record]]:
    """For each width, from the smallest, the runs of all folds."""
    runs = [run for record in folds for run in (*record["smaller"], record)]
    return [matching(runs, width=width) for width in sorted({run["width"] for run in runs})]


def accuracy(records: list[Record]) -> str:
    """Macro F1 of each network beside the paper's."""
    found = [by_set(records, network) for network in NAMES]
    sets = [name for name in PUBLISHED if any(name in own for own in found)]

    def row(label: str, rns: float, rrl: float, cells: list[str]) -> tuple[str, ...]:
        return label, f"{rns:.2f}", *cells[:2], f"{rrl:.2f}", cells[2]

    def cell(folds: list[Record] | None) -> str:
        return f"{mean_of(folds, 'f1'):.2f} ± {sem([r['f1'] for r in folds]):.2f}" if folds else ""

    rows = [
        row(name, PUBLISHED[name], PUBLISHED_RRL[name], [cell(own.get(name)) for own in found])
        for name in sets
    ]
    for label, key in (("**mean**", "f1"), ("mean, with no offsets", "plain_f1"))[: 2 * bool(sets)]:
        cells = [
            f"{mean_f1(records, network, key):.2f}" if len(own) == len(sets) else ""
            for network, own in zip(NAMES, found, strict=True)
        ]
        rns, rrl = (mean(paper[name] for name in sets) for paper in (PUBLISHED, PUBLISHED_RRL))
        rows.append(row(label, rns, rrl, cells))
    header = ("set", "RNS, paper", NAMES["ours"], NAMES["authors"], "RRL, paper", "RRL, rerun")
    return table(header, rows)


def _listed(changes: Changes) -> str:
    return f"`{', '.join(f'{k}={v}' for k, v in changes.items())}`" if changes else "none"


def _details(name: str, network: str, folds: list[Record]) -> tuple[object, ...]:
    changes, count = Counter(_listed(record["changes"]) for record in folds).most_common(1)[0]
    return (
        name,
        NAMES[network],
        f"{folds[0]['width']:,} × {folds[0]['epochs']}",
        f"{mean_of(folds, 'cpu_s'):.0f}",
        f"{mean_of(folds, 'plain_f1'):.2f}",
        f"{mean_of(folds, 'live'):,.0f}",
        *(f"{mean_of(folds, key):.2f}" for key in MEASURES),
        f"{changes} ({count})",
    )


def section(records: list[Record]) -> str:
    found = {network: by_set(records, network) for network in NAMES}
    details = [
        _details(name, network, sets[name])
        for name in PUBLISHED
        for network, sets in found.items()
        if name in sets
    ]
    sizes = [
        (name, NAMES[network], f"{runs[0]['width']:,}", f"{mean_of(runs, 'connections'):,.0f}",
         f"{mean_of(runs, 'f1'):.2f}")
        for name in SWEPT
        for network, sets in found.items()
        for runs in by_width(sets.get(name, []))
    ]  # fmt: skip
    spaces = [
        (NAMES[network], "; ".join(map(_listed, space.trials))) for network, space in SPACES.items()
    ]
    return "\n\n".join(
        [
            "## RNS: the networks alone",
            "One network on each fold, from one seed, with no search over rules, boosting or "
            "blend. The folds are those of seed 1, with copies of a row on one side. All networks "
            f"read the same conditions: each category, and up to {MOST_BOUNDS} quantiles of each "
            f"number, or {ALL_BOUNDS:,} in all. Class offsets for macro F1 are fitted to the "
            "training rows' probabilities, as by `tune=\"f1\"`. ± is the standard error over the "
            "folds. Each network is lowered, and the run stops if its rules then differ on a "
            "sample of test rows.",
            accuracy(records),
            "The networks start from `WIDE`, `AUTHORS` with cosine decay, and `rrl.Config()`. Each "
            "fold tries these changes in turn, on four fifths of its training rows, and keeps "
            "those that lower the Brier score on the other fifth. It then trains on all of them, "
            "and keeps the last epoch. Width and epochs follow from the table's shape and a limit "
            f"on work: rows × epochs × neurons × (conditions + {PER_NEURON}). It is "
            f"{TRIAL_WORK:.0e} for a trial and {WORK:.0e} for the last run, for every network, and "
            "binds on the larger sets.",
            table(("network", "changes tried"), spaces),
            "Rules are measured on the test rows. A live rule holds on some and not on all. "
            f"Diversity is over a sample of {MOST_COMPARED} rules, and length counts connections, "
            "before any simplifying. Seconds are for the final run, with compiling.",
            table(
                ("set", "network", "width × epochs", "CPU seconds", "F1 with no offsets",
                 "live rules", *MEASURES, "commonest changes (folds)"),
                details,
            ),
            "F1 against size. Every width trains for as many epochs.",
            table(("set", "network", "width", "connections of live rules", "macro F1"), sizes),
        ]
    )  # fmt: skip
