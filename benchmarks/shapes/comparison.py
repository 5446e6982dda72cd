"""Each shape beside the learners made for it, and operating points on new rows."""

from collections import Counter
from collections.abc import Iterator

from ..peers import risk_scores, rule_sets, scorecards
from ..peers.ripper import LENGTH
from ..records import matching, mean_of, mean_over_tables
from ..runner import Record, table
from ..suite.comparison import differences, with_error, worst
from ..suite.tables import FOLDS_NOTE
from . import operating_points as points
from .curves import STEPS, final_precision, mean_recall, recall_at
from .learners import ANY_ROWS, ANY_RULES, ITEMS, LIST_LITERALS, MAX_POINTS, SCORE_ROWS, cases

__all__ = ["NEEDS_DATA", "cases", "section"]

NEEDS_DATA = True
# Our record and a peer's, of the same table and fold.
Pairs = list[tuple[Record, Record]]
Row = tuple[object, ...]
_COMPARED = ("fits", "ours", "peer", "difference", "worst table")


def section(records: list[Record]) -> str:
    parts = [
        "## Shapes",
        f"The suite's two-class tables. {FOLDS_NOTE} The cases are "
        "the rarer class. AUC and recall are times 100, and ± is a standard error over tables. "
        "Sizes and CPU seconds are means, as ours / the peer's. Only fits that both have are "
        "counted. Peers get ISO dates as numbers, and those that take only numbers get one-hot "
        "categories, and medians with flags for missing values.",
    ]
    for part in (_scorecards, _scores, _rule_sets, _lists, _operating_points):
        parts += part(records)
    return "\n\n".join(parts)


def _scorecards(records: list[Record]) -> Iterator[str]:
    yield "### Scorecards: AUC"
    yield (
        "Ours has its defaults. optbinning's `Scorecard` has its default binning, with points for "
        f"missing values and with categories under {scorecards.RARE:.0%} pooled. `optbinning-IV` "
        f"also drops columns with an information value under {scorecards.LEAST_IV}. Its empty "
        "bins, and its columns of one bin, are not counted."
    )
    rows = [
        (peer, *compare(pairs), *_means(pairs, "rules", "cpu_s"))
        for peer in ("optbinning", "optbinning-IV")
        if (pairs := pairs_of(records, "scorecard", peer))
    ]
    yield table(("against", *_COMPARED, "bins", "CPU s"), rows)


def _scores(records: list[Record]) -> Iterator[str]:
    yield "### Scores: AUC, against FasterRisk"
    pool = ", ".join(f"{key}={value}" for key, value in risk_scores.POOL.items())
    yield (
        f"Points lie within ±{MAX_POINTS}, and both get the same {SCORE_ROWS:,} training rows at "
        "most. FasterRisk is given thresholds at 32 quantiles, missing values, categories, and "
        "sets of categories in the order of their rates. It has its default beam and a smaller, "
        f"faster pool (`{pool}`). Its time leaves out the binarizing, and ours is the whole fit."
    )
    rows = [
        (n, *compare(pairs), *_means(pairs, "cpu_s"))
        for n in ITEMS
        if (pairs := pairs_of(records, f"score-{n}", f"FasterRisk-{n}"))
    ]
    yield table(("items", *_COMPARED, "CPU s"), rows)


def _rule_sets(records: list[Record]) -> Iterator[str]:
    yield "### `any`: recall at equal precision"
    yield (
        f"Each learner fits one set of at most {ANY_RULES} rules and {ANY_RULES * LENGTH} "
        f"literals, on the same {ANY_ROWS:,} training rows at most. The first rule, the first two "
        "and so on, and then all rows, give a curve on the test rows. Between two points, a "
        "random part of the next rule's rows is flagged. Recall is read off the curve at *fixed* "
        f"precisions, {', '.join(f'{step:.0%}' for step in STEPS)} of the way from the rate of "
        "cases to 1, and averaged. It is also read at the *peer's own* precision, that of its "
        "whole set, where the peer has any rule that holds."
    )
    yield (
        f"A peer's rules have at most {LENGTH} literals, and are put most precise first on the "
        "training rows. RIPPER (wittgenstein) has one pass of optimizing, and thresholds at "
        f"{rule_sets.QUANTILES} quantiles. SkopeRules (imodels) has 10 trees of each depth, "
        "passes over a rule that adds under 1% of the cases, and takes the `precision_min` and "
        "`max_depth_duplication` with the best recall at the fixed precisions on the training rows."
    )
    rows = []
    for peer in ("RIPPER", "SkopeRules"):
        pairs = pairs_of(records, "any", peer)
        fixed = [(with_recall(a), with_recall(b)) for a, b in pairs]
        own = [
            (with_recall(a, precision), with_recall(b, precision))
            for a, b in pairs
            if (precision := final_precision(b["curve"])) is not None
        ]
        rows += [
            (peer, where, *compare(read), *_means(read, "rules", "literals", "cpu_s"))
            for where, read in (("fixed", fixed), ("peer's own", own))
            if read
        ]
    yield table(("against", "precision", *_COMPARED, "rules", "literals", "CPU s"), rows)


def _lists(records: list[Record]) -> Iterator[str]:
    yield "### `list`: AUC, against CART"
    yield (
        "The tree is the suite's: it chooses its size within the budget on validation rows, and "
        "is charged one literal for each split, though its paths repeat them."
    )
    rows = [
        (n, *compare(pairs), *_means(pairs, "literals", "cpu_s"))
        for n in LIST_LITERALS
        if (pairs := pairs_of(records, f"list-{n}", f"CART-{n}"))
    ]
    yield table(("most literals", *_COMPARED, "literals", "CPU s"), rows)


def _operating_points(records: list[Record]) -> Iterator[str]:
    yield "### Operating points"
    yield (
        f"Quick fits on at most {points.ROWS:,} training rows ask for a sensitivity of "
        f"{points.SENSITIVITY}, a share of {points.SHARE}, or a precision "
        f"{points.PRECISION_STEP:.0%} of the way from the rate of cases to 1. On each fold, each "
        "shape gets another measure. The figure on the test rows is *within* if it lies in the "
        f"{points.CONFIDENCE:.0%} interval around what was asked, from the sampling errors of the "
        "held-out rows and the test rows together. It is on the *safe side* if it is more "
        "sensitive, more precise or flags fewer, and agrees with the held-out figure: scores are "
        "discrete, so no cut-off may lie nearer. Any other is *outside*. Percentages are of the "
        "fits that were not refused."
    )
    fits = [record for record in records if "measure" in record]
    groups = {f"`{shape}`": matching(fits, shape=shape) for shape in points.SHAPES}
    groups |= {name: matching(fits, measure=name) for name in points.MEASURES} | {"all": fits}
    rows = [(name, *_outcomes(group)) for name, group in groups.items() if group]
    yield table(("", "fits", *points.OUTCOMES), rows)


def _outcomes(fits: list[Record]) -> Row:
    counts = Counter(map(points.outcome, fits))
    given = len(fits) - counts["refused"]
    shares = [f"{counts[name] / given:.0%}" if given else "" for name in points.OUTCOMES[:-1]]
    return len(fits), *shares, counts["refused"]


def pairs_of(records: list[Record], ours: str, peer: str) -> Pairs:
    theirs = {(r["set"], r["fold"]): r for r in matching(records, learner=peer)}
    own = matching(records, learner=ours)
    return [(r, theirs[key]) for r in own if (key := (r["set"], r["fold"])) in theirs]


def with_recall(record: Record, precision: float | None = None) -> Record:
    curve = record["curve"]
    recall = mean_recall(curve) if precision is None else recall_at(curve, precision)
    return record | {"quality": recall}


def _gaps(pairs: Pairs) -> dict[str, float]:
    """Each table's mean difference, ours minus the peer's."""
    ours, peer = (record["learner"] for record in pairs[0])
    return differences([record for pair in pairs for record in pair], ours, peer)


def compare(pairs: Pairs) -> Row:
    """The cells under `_COMPARED`. Each table counts once."""
    gaps = _gaps(pairs)
    means = (f"{mean_over_tables(side, 'quality'):.2f}" for side in zip(*pairs, strict=True))
    return len(pairs), *means, with_error(gaps), worst(gaps)


def _means(pairs: Pairs, *keys: str) -> list[str]:
    sides = list(zip(*pairs, strict=True))
    return [" / ".join(f"{mean_of(side, key):.1f}" for side in sides) for key in keys]
