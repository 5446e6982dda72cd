"""New points for a model's rules as they stand."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from .._errors import InputError, excerpt, listing, note
from ..model.metrics import read_in_rows, read_labelled
from ..model.plain import PlainModel, outcome
from ..model.privacy import without_untested_values
from ..model.trends import movements
from ..table.cells import Table, as_words
from ..table.columns import UNSEEN
from ..table.columns.doubts import note_unseen
from .data.dataset import Dataset
from .data.dependence import read_groups
from .data.outliers import note_strays, without_strays
from .loss_choice import with_loss_of
from .metadata import count_rows, describe_refit
from .points.baseline import with_baseline
from .points.calibration import calibrated
from .points.rounding import replace_points, replace_points_on_scale
from .points.trends import keep_trends
from .shapes import refit_shape
from .solver import design_for, fit_weights

# A cut-off is worth a note when the rows that it flags grow or shrink by this factor.
_NOTABLE_CHANGE = 1.2


def refit(model: PlainModel, data: Any, labels: Any, given: Mapping[str, Any]) -> PlainModel:
    if loss := model.metadata.get("options", {}).get("loss"):
        raise InputError(
            f"the points were fitted with the loss {excerpt(loss)}, which a model does not hold; "
            "fit an estimator with that loss and knowledge=Knowledge(keep=[model])"
        )
    model, data = _with_categories_of(without_untested_values(model), data, labels)
    rows = _read_rows(model, data, labels, given, _class_weights(model))
    note_strays(rows)
    fitted = refit_points(model, rows, rounding=replace_points_on_scale)
    if idle := fitted.metadata["rule_rows"].count(0):
        note(f"{idle} rule(s) hold for none of these rows")
    if model.shape == "rules":
        _note_held_rules(fitted)
    _note_cut_off(model, fitted, rows)
    return replace(fitted, metadata=describe_refit(model, "points") | fitted.metadata)


def calibrate(model: PlainModel, data: Any, labels: Any, given: Mapping[str, Any]) -> PlainModel:
    if model.positive is None and not model.is_survival:
        raise InputError(
            "only a model of two classes or of survival can be calibrated with its points kept"
        )
    model = without_untested_values(model)
    rows = _read_rows(model, data, labels, given).normalise()
    fitted = with_baseline(calibrated(model, rows), rows)
    return replace(fitted, metadata=describe_refit(model, "scale") | count_rows(fitted, rows))


def _with_categories_of(model: PlainModel, data: Any, labels: Any) -> tuple[PlainModel, Table]:
    """These are training rows now, so their categories are known. No rule names the new ones."""
    table = model.circuit.table(data, labels if isinstance(labels, str) else model.target)
    columns = {column.name: column for column in model.circuit.columns}
    for name, column in model.circuit.tested.items():
        if column.kind == "category":
            text, unseen = as_words(table.cells(name)), column.read(table) == UNSEEN
            note_unseen(table, column, unseen)
            words = sorted({str(text.words[at]) for at in np.unique(text.codes[unseen]).tolist()})
            columns[name] = replace(column, categories=(*column.categories, *words))
    return replace(model, circuit=replace(model.circuit, columns=tuple(columns.values()))), table


def _read_rows(
    model: PlainModel,
    data: Any,
    labels: Any,
    given: Mapping[str, Any],
    class_weights: tuple[float, ...] = (),
) -> Dataset:
    found = read_labelled(model, data, labels, given, strict=True)
    if absent := [label for at, label in enumerate(model.classes) if at not in found.labels]:
        raise InputError(f"no row has the class {listing(absent)}, so its points cannot be fitted")
    rows = Dataset(
        model.target,
        model.classes,
        model.positive,
        found.labels,
        model.circuit.columns,
        found.values,
        found.counts,
        groups=read_in_rows(read_groups, found.table, found.rows, found.roles["group"]),
        exposure=found.exposure,
        events=found.events,
        origins=found.rows,
    )
    roles = {k: v if isinstance(v, str) else v is not None for k, v in found.roles.items()}
    # The printed model goes on naming the columns that it did.
    roles |= {role: name for role in ("exposure", "event") if (name := getattr(model, role))}
    rows = with_loss_of(rows.with_roles(roles, found.weights, class_weights), model)
    return rows if rows.groups is None or not rows.values else rows.merge_duplicates()


def _class_weights(model: PlainModel) -> tuple[float, ...]:
    """Those of the fit, without which the new points would flag other rows."""
    stored = model.metadata.get("options", {}).get("class_weight")
    sound = isinstance(stored, list) and all(type(x) is float and 0 < x < np.inf for x in stored)
    return tuple(stored) if sound and len(stored) == len(model.classes) else ()


@threadpool_limits.wrap(1, "blas")
def refit_points(
    model: PlainModel,
    data: Dataset,
    ridge: float | None = None,
    rounding: Callable[[PlainModel, Dataset, np.ndarray], PlainModel] = replace_points,
) -> PlainModel:
    data = data.normalise()
    if model.shape != "rules":
        fitted = with_baseline(refit_shape(model, data), data)
        return replace(fitted, metadata=count_rows(fitted, data))
    rows, design = without_strays(data), design_for(data, model.circuit)

    def fit(signs: list[int]) -> PlainModel:
        return rounding(model, rows, fit_weights(rows.loss, design, ridge, signs))

    fitted = with_baseline(keep_trends(model, fit), data)
    return replace(fitted, metadata=count_rows(fitted, data))


def _note_held_rules(model: PlainModel) -> None:
    flags, rows = movements(model.circuit, model.trends), model.metadata["rule_rows"]
    rules = zip(flags, rows, model.rule_points, strict=True)
    if held := sum(bool(own and count and not any(points)) for own, count, points in rules):
        note(f"{held} rule(s) get no points, which keeps the trend of {listing(model.trends)}")


def _note_cut_off(old: PlainModel, new: PlainModel, data: Dataset) -> None:
    """A cut-off that was chosen for other points may select quite other rows."""
    if old.positive is None or abs(old.offsets[0] + old.origin) < 1:
        return
    position = old.classes.index(old.positive)
    before, after = (
        np.average(
            outcome(model, data.values, data.n_rows)[0] == position, weights=data.represented
        )
        for model in (old, new)
    )
    if max(before, after) > _NOTABLE_CHANGE * min(before, after):
        note(
            f"with the new points, the cut-off of {-new.offsets[0]} gives {excerpt(old.positive)} "
            f"to {after:.1%} of these rows, and not to {before:.1%}; the predict line sets it"
        )
