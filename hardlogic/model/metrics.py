"""Labelled rows as a model reads them, and the size of errors."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError, excerpt, listing, note
from ..table.amounts import (
    exposed_rows,
    read_counts,
    read_events,
    read_exposure,
    read_weights,
    split_survival,
    weighed,
)
from ..table.cells import Table
from ..table.cells.series import as_cells
from ..table.columns import UNSEEN
from ..table.frames import as_table
from ..table.labels import has_label, labelled_rows, match_labels, target_numbers
from ..table.layout import Expected
from .circuit import Values
from .plain import PlainModel, read_for
from .roles import resolve_roles
from .survival import excess_events


def expected_by(model: PlainModel, target: str | None = None) -> Expected:
    """What helps to read a file for this model."""
    expect = Expected.of(model.circuit.columns, target or model.target)
    classes = {target or model.target: tuple(map(str, model.classes))}
    return expect._replace(categories={**classes, **expect.categories})


class Labelled(NamedTuple):
    """The rows that count, since they have a label, a weight and a case.

    Attributes:
        labels: Positions in `model.classes` or UNSEEN, or a regression's numbers.
        rows: Their positions in `table`.
        roles: What `resolve_roles` gives.
    """

    values: Values
    labels: np.ndarray
    weights: np.ndarray
    counts: np.ndarray
    table: Table
    rows: np.ndarray
    roles: dict[str, Any]
    exposure: np.ndarray | None
    events: np.ndarray | None


def read_labelled(
    model: PlainModel, data: Any, labels: Any, given: Mapping[str, Any], *, strict: bool = False
) -> Labelled:
    """Read a table for a model.

    Args:
        labels: One for each row, a column's name, or None for the model's target column. A survival
            model's may come with their events.
        given: The roles to resolve, with "weights" and "counts" among them.
        strict: Refuse a label that is none of the classes.
    """
    labels, given = outcome_roles(model, labels, given)
    target = labels if isinstance(labels, str) else model.target
    table = model.circuit.table(data, target)
    source = table if labels is None or labels is target else as_table({target: as_cells(labels)})
    if source.n_rows != table.n_rows:
        raise InputError(f"there are {table.n_rows:,} rows and {source.n_rows:,} labels")
    if model.is_regression:
        found = target_numbers(source, target)
    else:
        found = match_labels(source.cells(target), model.classes)
        if strict and UNSEEN in found:
            label = source.texts(target)[int(np.argmax(found == UNSEEN))]
            raise InputError(f"the label {excerpt(label)} is none of {listing(model.classes)}")
    rows, roles = np.flatnonzero(has_label(found)), resolve_roles([model], table, given)
    own, found = labelled_rows(table, target, found)
    if model.classes and (unknown := int(np.sum(found == UNSEEN))):
        known = listing(model.classes)
        if unknown == len(found):
            raise InputError(f"no label in column {excerpt(target)} is one of the model's: {known}")
        note(f"{unknown:,} row(s) count as wrong, since their label is none of {known}")
    weights = read_in_rows(read_weights, table, rows, roles["weights"])
    counts = read_in_rows(read_counts, table, rows, roles["counts"])
    exposure = read_in_rows(read_exposure, table, rows, roles["exposure"])
    events = read_in_rows(read_events, table, rows, roles["event"])
    exposed = exposed_rows(target, found, exposure, rows)
    if not (kept := np.flatnonzero((weights > 0) & (counts > 0) & exposed)).size:
        raise InputError("every weight, count or exposure is zero, which leaves no rows")
    exposure, events = (None if own is None else own[kept] for own in (exposure, events))
    values = read_for(model, own if len(kept) == own.n_rows else own.take(kept))[0]
    return Labelled(
        values, found[kept], weights[kept], counts[kept], table, rows[kept], roles, exposure, events
    )


def outcome_roles(
    model: PlainModel, labels: Any, given: Mapping[str, Any]
) -> tuple[Any, dict[str, Any]]:
    """The labels without a survival model's events, and the roles with "exposure" and "event"."""
    roles = {"exposure": None, "event": None, **given}
    if model.is_survival and not (labels is None or isinstance(labels, str)):
        labels, roles["event"] = split_survival(labels)
    check_outcome_roles([model], roles)
    return labels, roles


def check_outcome_roles(models: Sequence[PlainModel], given: Mapping[str, Any]) -> None:
    has_event, has_exposure = (
        given[role] is not None and given[role] is not False for role in ("event", "exposure")
    )
    if has_event and not models[0].is_survival:
        raise InputError("only a survival model has events")
    if has_exposure and not any(model.power for model in models):
        raise InputError("only a model with the loss poisson, gamma or tweedie takes an exposure")


def read_weighed(
    model: PlainModel,
    data: Any,
    labels: Any,
    weights: Any = None,
    counts: Any = None,
    exposure: Any = None,
) -> tuple[Values, np.ndarray, np.ndarray]:
    """The typed columns, the labels, and the cases that each row is worth. With an exposure, the
    labels are rates and weigh by it. Those of a survival model are `excess_events`."""
    given = {"weights": weights, "counts": counts, "exposure": exposure}
    found = read_labelled(model, data, labels, given)
    labels, weights = found.labels, found.weights
    if found.exposure is not None:
        labels, weights = labels / found.exposure, weights * found.exposure
    cases = weighed(found.counts, weights)
    if found.events is not None:
        labels = excess_events(labels, found.events, cases)
    return found.values, labels, cases


def read_in_rows(
    read: Callable[[Table, Any], Any], table: Table, rows: np.ndarray, given: Any
) -> Any:
    """A role in some rows. A column's cells need not be valid in the others."""
    if given is None or isinstance(given, str):
        return read(table if len(rows) == table.n_rows else table.take(rows), given)
    return read(table, given)[rows]


def root_mean_square(values: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Also of values whose squares a float cannot hold."""
    unit = unit_of(values)
    return unit * float(np.average((values / unit) ** 2, weights=weights) ** 0.5)


def unit_of(values: np.ndarray) -> float:
    """A power of two near the largest value, by which a division is exact."""
    return math.ldexp(0.5, math.frexp(np.max(abs(values), initial=0))[1])
