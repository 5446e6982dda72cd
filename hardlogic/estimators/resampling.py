"""`hardlogic validate` for Python."""

from typing import Any

from sklearn.base import clone

from .._errors import InputError
from ..learn.data.dataset import Dataset
from ..learn.options import Options
from ..model.roles import ROLES, fitted_column, fitted_roles
from ..table.frames import as_table
from ..table.layout import Expected
from ..validate import estimates
from ..validate import stability as resampling
from ..validate.frames import figure_lines, frame_of
from .base import Estimator


def cross_validate(
    estimator: Estimator,
    X: Any,
    y: Any,
    *,
    folds: int = 5,
    groups: Any = None,
    times: Any = None,
    sample_weight: Any = None,
    counts: Any = None,
    exposure: Any = None,
    n_jobs: int | None = None,
    show: str = "figures",
) -> Any:
    """Score an estimator's settings on rows that each fit has not seen, with 95% intervals.

    Args:
        estimator: One of hardlogic's, which is left as it is. If it is fitted, the weights, counts,
            groups and times default to those of its fit, and False turns one off.
        X: A table, as for `fit`.
        y: The labels or target values, `(rows,)`, or the name of a column of `X`.
        folds: The number of folds.
        groups: As for `fit`. A group stays within one fold, and intervals count groups.
        times: As for `fit`. Each fold is then later than the rows that its model learns from.
        sample_weight: As for `fit`. The weights act in the fits and in the figures.
        counts: As for `fit`.
        exposure: As for `RuleRegressor.fit`.
        n_jobs: Folds to fit at once, or -1 for one on each core. None is 1, unless
            `joblib.parallel_config` says otherwise.
        show: "figures", for all held-out rows together, or "folds".

    Returns:
        A pandas frame. For "figures", it is like that of `hardlogic.score`, and the note on `rows`
        says what the figures do not show, such as how later rows will fare. For "folds", it is
        indexed by `fold`, from 1, and has `rows`, `n_rules`, `n_literals`, and `accuracy`,
        `macro_f1` and `auc` or, in a regression, `rmse`, `mae` and `r2`.

    Examples:
        >>> from hardlogic import RuleClassifier
        >>> table = {"age": list(range(100)), "smokes": [False, True] * 50}
        >>> risk = ["low", "low"] * 25 + ["low", "high"] * 25  # high for older smokers
        >>> found = cross_validate(RuleClassifier(effort="quick"), table, risk, folds=2)
        >>> bool(found.loc["accuracy", "low"] > 0.8)
        True
    """
    if show not in ("figures", "folds"):
        raise InputError(f'show must be "figures" or "folds", not {show!r}')
    given = _read(estimator, X, y, sample_weight, counts, groups, times, exposure)
    found = estimates.cross_validate(*given, folds, n_jobs)
    if show == "figures":
        frame = frame_of(figure_lines(found.overall), ["measure"])
        frame.loc["rows", "note"] = "; ".join(found.scope)
        return frame
    return frame_of(estimates.fold_records(found), ["fold"])


def stability(
    estimator: Estimator,
    X: Any,
    y: Any,
    *,
    resamples: int = 20,
    groups: Any = None,
    sample_weight: Any = None,
    counts: Any = None,
    exposure: Any = None,
    n_jobs: int | None = None,
) -> Any:
    """Fit all rows and then bootstrap resamples of them, and see which rules stay the same.

    Args:
        estimator: One of hardlogic's, which is left as it is. If it is fitted, the weights, counts,
            groups and times default to those of its fit, and False turns one off.
        X: A table, as for `fit`.
        y: The labels or target values, `(rows,)`, or the name of a column of `X`.
        resamples: The number of resamples, each of which takes a fit.
        groups: As for `fit`. Whole groups are then drawn.
        sample_weight: As for `fit`.
        counts: As for `fit`.
        exposure: As for `RuleRegressor.fit`.
        n_jobs: Resamples to fit at once, as for `cross_validate`.

    Returns:
        A pandas frame with a row for each `rule` of the model of all rows. It has the share of
        resamples in which the rule or a near twin `returns`, its `points`, and the `low` and `high`
        ends of their 95% interval. With three or more classes, `class` says whose points they are.
        `attrs["changed"]` is the mean share of the decisions that change or, in a regression, the
        mean change over the target's standard deviation.
    """
    given = _read(estimator, X, y, sample_weight, counts, groups, False, exposure)
    found = resampling.stability(*given, resamples, n_jobs)
    for record in found.rules:
        record["low"], record["high"] = record.pop("points_interval")
    columns = None if found.rules else ["rule", "returns", "points", "low", "high"]
    frame = frame_of(found.rules, [], columns)
    frame.attrs["changed"] = sum(found.changed) / len(found.changed)
    return frame


def _read(estimator: Estimator, X: Any, y: Any, *given: Any) -> tuple[Dataset, Options]:
    if not isinstance(estimator, Estimator):
        raise InputError(f"expected one of hardlogic's estimators, not {type(estimator).__name__}")
    own = clone(estimator)
    roles, table = dict(zip(ROLES, given, strict=False)), X
    fitted = fitted_roles(estimator.model_) if hasattr(estimator, "model_") else {}
    for role in [role for role in roles if role in fitted and roles[role] is None]:
        table = as_table(table, expect=Expected(target=y) if isinstance(y, str) else None)
        argument = "sample_weight" if role == "weights" else ""
        roles[role] = fitted_column(table, role, fitted[role], argument)
    data = own._dataset(own._examples(table, y, *roles.values()))
    return data, own._options_for(X, data)
