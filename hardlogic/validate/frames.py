"""`score`, `drift` and `compare` for Python. Each gives a pandas frame."""

from collections.abc import Sequence
from typing import Any

from .._errors import InputError, listing
from .._model import Model
from .._optional import optional
from .comparison import compare_chunks
from .drift import Drift, drift_chunks
from .inputs import chunks_and_roles
from .intervals import Figure
from .metrics import Evaluation, Record
from .scoring import MISSING_SEGMENT, score_chunks
from .source import Part
from .swaps import Changes

_DRIFT_COLUMNS = {
    "psi": ["name", "kind", "psi"],
    "bins": ["name", "kind", "bin", "before", "now"],
    "rules": ["rule", "before", "now", "change"],
    "categories": ["column", "category", "rows"],
}


def score(
    model: Model,
    table: Any,
    labels: Any = None,
    *,
    by: Any = None,
    groups: Any = None,
    counts: Any = None,
    weights: Any = None,
    exposure: Any = None,
    horizons: Any = None,
    show: str = "figures",
) -> Any:
    """Measure a model on labelled rows, with 95% intervals.

    Args:
        model: A `Model`, from an estimator's `model_` or from `load`.
        table: As for `Model.predict`. A file is read in parts, so it may be of any size.
        labels: `(rows,)`, or a column's name. None is the model's target column. For a survival
            model, as `RuleSurvival.fit` takes them.
        by: Each row's segment, `(rows,)`, or a column's name. Each segment is measured separately.
        groups: Each row's group, such as a customer's id, `(rows,)`, or a column's name. Intervals
            then count groups. None is the column that the fit had, and False takes the rows as
            independent.
        counts: The cases that each row stands for, `(rows,)`, or a column's name. None is the
            column that the fit had, if any, and False is 1.
        weights: How much each row matters, likewise.
        exposure: Each row's exposure, likewise, if the model predicts a rate. The figures are then
            of the rates, and each row weighs by its exposure.
        horizons: For a survival model, the times at which to check its risks. None is three round
            ones.
        show: "figures"; "gains", for two classes or a regression; "classes", for three or more
            classes; or "survival", for a survival model. Only "figures" and "classes" go with `by`.

    Returns:
        A pandas frame. With `by`, its index starts with `segment`. `attrs["training_rows"]` says
        whether the rows seem to be those of the fit, which flatter the model.

        - "figures" is indexed by `measure`, such as `accuracy`, `auc` or `rmse`, and has `value`,
          `low`, `high` and `note`. What is undefined is `<NA>`, and `note` says why.
        - "gains" has a row for each tenth of the rows, highest score first, or fewer where scores
          tie. It has `min_score`, `rows`, `cumulative_share`, `expected`, `observed`,
          `observed_low` and `observed_high`. Two classes add `positives`, `gain` and `lift`,
          and a log link adds `lift`.
        - "survival" has a row for each `risk_group`, from 1 for the riskiest quarter, and each
          `time`. It has `rows`, the `events` by then, the `expected` risk, and the Kaplan-Meier
          risk as `observed`, `observed_low` and `observed_high`.
        - "classes" is indexed by `class`, and has `rows`, `base_rate`, `selection_rate`,
          `sensitivity`, `specificity`, `precision` and `auc`. All but `rows` have an interval, as
          in `auc_low` and `auc_high`.

    Raises:
        InputError: If the fit had weights, counts or groups that are neither given nor found.

    Examples:
        >>> from hardlogic import RuleClassifier
        >>> table = {"smokes": [False] * 50 + [True] * 50}
        >>> risk = ["low"] * 45 + ["high"] * 45 + ["low"] * 10
        >>> model = RuleClassifier(effort="quick").fit(table, risk).model_
        >>> score(model, table, risk)[["value", "low", "high"]].loc["accuracy"].tolist()
        [0.85, 0.76..., 0.90...]
    """
    given = {"target": labels, "by": by, "group": groups, "counts": counts, "weights": weights}
    with chunks_and_roles([model], table, **given, exposure=exposure) as (chunks, roles):
        detail = (
            "classes" if len(model.classes) > 2 else "survival" if model.is_survival else "gains"
        )
        _check(show, ["figures"] if by is not None and detail != "classes" else ["figures", detail])
        found = score_chunks(model, chunks, roles, horizons)

    def lines(evaluation: Evaluation) -> Sequence[Record]:
        if show != "figures":
            return getattr(evaluation, show)
        return figure_lines(evaluation)

    index = {"figures": ["measure"], "classes": ["class"]}.get(show, [])
    if by is None:
        frame = frame_of(lines(found.overall), index)
    else:
        records = [
            {"segment": MISSING_SEGMENT if name is None else name, **line}
            for name, segment in found.segments.items()
            for line in lines(segment)
        ]
        frame = frame_of(records, ["segment", *index])
    frame.attrs["training_rows"] = found.in_training
    return frame


def drift(
    model: Model,
    table: Any,
    *,
    by: Any = None,
    period: str | None = None,
    counts: Any = None,
    weights: Any = None,
    show: str = "psi",
) -> Any:
    """Measure how far rows have moved from those on which a model was trained.

    Args:
        model: A `Model` from `fit` or `refit`, or from their JSON file, which holds the training
            counts.
        table: As for `score`. It needs no labels.
        by: Each row's period, `(rows,)`, or a column's name. Each period is measured separately.
        period: If `by` holds dates, the periods into which they fall: "day", "week", "month",
            "quarter" or "year". None is "month".
        counts: As for `score`.
        weights: As for `score`.
        show: "psi", "bins", "rules" or "categories".

    Returns:
        A pandas frame. What the model has no training counts for is `<NA>`. With `by`, its index
        starts with `period`.

        - "psi" is indexed by `name`, and has the population stability index `psi` of each tested
          column and of the points. Their `kind` is "column" or "score".
        - "bins" has `name`, `kind`, `bin`, and the bin's share of the rows `before` and `now`.
        - "rules" has each `rule`, its coverage `before` and `now`, and the `change`.
        - "categories" has `column`, `category` and `rows`, for the commonest categories that
          training did not see.
    """
    _check(show, list(_DRIFT_COLUMNS))
    given = {"by": by, "counts": counts, "weights": weights}
    with chunks_and_roles([model], table, **given) as (chunks, roles):
        found = drift_chunks(model, chunks, roles, period)
    index, columns = ["name"] if show == "psi" else [], _DRIFT_COLUMNS[show]
    if by is None:
        return frame_of(_drift_lines(found, show), index, columns)
    records = [
        {"period": MISSING_SEGMENT if name is None else name, **line}
        for name, own in found.periods.items()
        for line in _drift_lines(own, show)
    ]
    return frame_of(records, ["period", *index], ["period", *columns])


def _drift_lines(found: Drift, show: str) -> list[Record]:
    shifts = [
        ({"name": name, "kind": kind}, shift)
        for kind, own in (("column", found.columns), ("score", found.scores))
        for name, shift in own.items()
    ]
    if show == "psi":
        return [key | {"psi": shift.psi} for key, shift in shifts]
    if show == "bins":
        return [key | line for key, shift in shifts for line in shift.records()]
    if show == "rules":
        return found.rules
    return [
        {"column": name, "category": word, "rows": rows}
        for name, new in found.new_categories.items()
        for word, rows in new["values"].items()
    ]


def compare(
    first: Model,
    second: Model,
    table: Any,
    labels: Any = None,
    *,
    groups: Any = None,
    counts: Any = None,
    weights: Any = None,
    exposure: Any = None,
    show: str = "figures",
) -> Any:
    """Measure a second model against a first, on the same rows.

    Args:
        first: The `Model` to compare with. Its target and positive class are used for both.
        second: A model with the same classes.
        table: As for `score`.
        labels: As for `score`. Only "figures" needs any.
        groups: As for `score`.
        counts: As for `score`.
        weights: As for `score`.
        exposure: As for `score`.
        show: "figures", "swaps", "rules" or "rows".

    Returns:
        A pandas frame.

        - "figures" is indexed by `measure`, and has `first`, `second`, the `difference` of the
          second minus the first, the `low` and `high` ends of its paired 95% interval, and `note`.
        - "swaps" has each kind of `swap`, `from` one class `to` another, with its `rows` and how
          many of them are `labelled`, `now_right` and `now_wrong`. A regression has only `swap`,
          which is "higher" or "lower", and `rows`.
        - "rules" has, for each swap, each `rule` that pushes rows that way, the `model` that has
          it ("first", "second" or "both"), the `rows` that it pushes, and the `main_rows` that no
          other rule pushes further.
        - "rows" is indexed by the position from 0 of each `row` that changes. It has the `first`
          and the `second` prediction, and the `rule` that does most.
    """
    _check(show, ["figures", "swaps", "rules", "rows"])
    changed: list[Record] = []
    header = ["row", "first", "second", "rule"]

    def keep(part: Part, changes: Changes) -> None:
        rows = zip((part.start + part.rows[changes.rows]).tolist(), *changes[1:], strict=True)
        changed.extend(dict(zip(header, row, strict=True)) for row in rows)

    models = [first, second]
    given = {"target": labels, "group": groups, "counts": counts, "weights": weights}
    with chunks_and_roles(models, table, **given, exposure=exposure) as (chunks, roles):
        found = compare_chunks(models, chunks, roles, keep if show == "rows" else None)
    if show == "rows":
        return frame_of(changed, ["row"], header)
    ends = ["swap"] if first.is_regression else ["swap", "from", "to"]
    if show == "swaps":
        outcomes = [] if first.is_regression else ["labelled", "now_right", "now_wrong"]
        return frame_of(found.swaps, [], [*ends, "rows", *outcomes])
    if show == "rules":
        records = [swap | rule for swap in found.swaps for rule in swap["rules"]]
        return frame_of(records, [], [*ends, "rule", "model", "main_rows", "rows"])
    header = ["measure", "first", "second", "difference", "low", "high", "note"]
    records = [
        dict(zip(header, (name, a, b, own.value, *_ends(own).values(), own.note), strict=True))
        for name, (a, b, own) in found.figures.items()
    ]
    return frame_of(records, ["measure"], header)


def _check(show: str, choices: Sequence[str]) -> None:
    optional("pandas", "a frame of results")
    if show not in choices:
        raise InputError(f"here, show must be one of {listing(choices)}, not {show!r}")


def _ends(figure: Figure, prefix: str = "") -> Record:
    low, high = figure.interval or (None, None)
    return {f"{prefix}low": low, f"{prefix}high": high}


def figure_lines(evaluation: Evaluation) -> list[Record]:
    sizes = {"rows": evaluation.rows, "groups": evaluation.groups}
    figures = {name: Figure(size) for name, size in sizes.items() if size is not None}
    return [
        {"measure": name, "value": figure.value, **_ends(figure), "note": figure.note}
        for name, figure in (figures | evaluation.figures).items()
    ]


def frame_of(records: Sequence[Record], index: list[str], columns: list[str] | None = None) -> Any:
    """A `Figure` becomes three columns, and None becomes `<NA>`."""
    lines = []
    for record in records:
        lines.append(line := dict[str, Any]())
        for name, cell in record.items():
            is_figure = isinstance(cell, Figure)
            line |= {name: cell.value, **_ends(cell, f"{name}_")} if is_figure else {name: cell}
    frame = optional("pandas", "a frame of results").DataFrame(lines, columns=columns)
    frame = frame.astype({name: "Float64" for name in frame if frame[name].isna().any()})
    return frame.set_index(index) if index else frame
