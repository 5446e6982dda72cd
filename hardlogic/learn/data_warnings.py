"""Notes on training rows and models that are allowed, but seldom what the user meant."""

import numpy as np

from .._errors import excerpt, listing, note
from ..model.plain import PlainModel, outcome
from ..table.columns import Column
from ..table.columns.quiet import QUIET
from .data.bins import MOST_CATEGORIES
from .data.dataset import Dataset

_MOST_ROWS = 4000
# Neighbours in a column's order may disagree on the label this much less than by chance.
_LEAK = 0.02
# With fewer disagreements expected by chance, one of many columns could look like a leak.
_LEAST_EVIDENCE = 15


def note_doubtful_columns(rows: Dataset) -> None:
    if QUIET.get():
        return
    chosen = np.random.default_rng(0).permutation(rows.n_rows)[:_MOST_ROWS]
    sample = rows.take(chosen)
    if leaks := [column.name for column in rows.usable if _gives_label_away(sample, column)]:
        note(
            f"column {listing(leaks)} gives {excerpt(rows.target)} away by itself; if it is not "
            'known at the time of a prediction, leave it out (--ignore, or "ignored" in '
            "column_types)"
        )
    if crowded := [c.name for c in rows.usable if len(c.categories) > MOST_CATEGORIES]:
        note(
            f"rules can name only the {MOST_CATEGORIES:,} commonest categories of column "
            f"{listing(crowded)}; group the others if they matter"
        )


def note_constant_decision(model: PlainModel, data: Dataset) -> None:
    """Rules that never change the class still rank the rows, so a model may look sound."""
    if QUIET.get() or not (model.classes and model.n_rules):
        return
    decided = outcome(model, data.values, data.n_rows)[0]
    if not np.ptp(decided):
        note(
            f"the model predicts {excerpt(model.classes[decided[0]])} for every training row, so "
            "it flags none; allow more rules, or move the decision with --tune or --cost (tune=)"
        )


def note_copies(rows: Dataset, merged: Dataset) -> None:
    if not QUIET.get() and (copies := rows.n_cases - merged.n_cases):
        note(
            f"{copies:,} of the {rows.n_rows:,} rows are duplicates, far more than chance would "
            "give, so they are left out as copies; if they are different cases, give --no-group "
            "(in Python, groups=False)"
        )
    if not QUIET.get() and merged.holds_means:
        note(
            f"{excerpt(rows.target)} looks like a mean over each row's cases, so each row counts "
            "as one measurement; for a rate, give the total as the target and the cases as "
            "--exposure (in Python, exposure=)"
        )


def note_scale_direction(data: Dataset) -> None:
    """Lenders' scales rise with the odds of the commoner class."""
    if not QUIET.get() and 2 * data.cases @ data.is_positive < data.n_cases:
        rarer = data.classes[data.classes.index(data.positive)]
        note(
            f"the scorecard's points and odds count towards {excerpt(rarer)}, the rarer class; for "
            "a scale on which more is safer, name the other with --positive (positive=)"
        )


def _gives_label_away(shuffled: Dataset, column: Column) -> bool:
    """Whether rows that are next to each other in the column nearly always share their label."""
    order = np.argsort(values := shuffled.values[column.name], kind="stable")
    values, labels = values[order], shuffled.labels[order]
    pairs = np.ones(len(order) - 1, bool) if column.kind == "number" else np.diff(values) == 0
    if shuffled.classes:
        shares = np.bincount(labels) / len(labels)
        # A step from one class to the next is no disagreement.
        apart = np.count_nonzero(np.diff(labels)[pairs]) - (len(shares) - 1)
        by_chance = pairs.sum() * (1 - shares @ shares)
    else:
        # By ranks, since one far outlier in both would pass for a perfect fit.
        ranks = np.sort(labels).searchsorted(labels)
        apart = np.sum(np.diff(ranks)[pairs] ** 2.0) / (2 * ranks.var() + 1e-9)
        by_chance = pairs.sum() * float(ranks.any())
    enough = by_chance >= _LEAST_EVIDENCE and 2 * pairs.sum() >= len(order)
    return bool(enough and apart <= _LEAK * by_chance)
