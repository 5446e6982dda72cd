"""Learning from a file of any size: rules from a sample of its rows, and points from all."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice

import numpy as np
from threadpoolctl import threadpool_limits

from .._errors import InputError, excerpt
from ..model.model import Model
from ..table.cells import Table, as_words
from ..table.labels import (
    Label,
    labelled_rows,
    match_labels,
    read_target,
    target_numbers,
)
from .dataset import Dataset
from .head import Likelihood, design_for, scores_of
from .points import repointed, weights_of
from .reservoir import Reservoir

Chunks = Callable[[], Iterator[Table]]

# The sample has this many rows of each class at least, so that a rare one is not lost.
_SURE_ROWS, _MOST_SURE = 5, 1000


def sampled(chunks: Chunks, target: str, seed: int) -> tuple[Table, int]:
    """All the rows, or an even sample if they are too many, and the number of rows in all."""
    tables = chunks()
    first = list(islice(tables, 2))
    if len(first) == 1:
        return first[0], first[0].n_rows
    reservoir, known = Reservoir(np.random.default_rng(seed)), set[str]()
    for table in chain((first.pop(0) for _ in range(2)), tables):
        labels, sure = as_words(table.cells(target)), np.zeros(table.n_rows, bool)
        for code, word in enumerate(labels.words if len(labels.words) < _MOST_SURE else ()):
            if word not in known and len(known) < _MOST_SURE:
                known.add(word)
                sure[np.flatnonzero(labels.codes == code)[:_SURE_ROWS]] = True
        reservoir.add(table, sure=sure)
    return reservoir.sample()[0], reservoir.seen


def dataset_of(
    table: Table,
    target: str,
    *,
    regress: bool,
    positive: Label | None,
    types: Mapping[str, str],
    weights: str | None,
) -> Dataset:
    """A table that holds its own target."""
    for name in types:
        table.position(name)
    classes, labels = read_target(table, target, regress)
    table, labels = labelled_rows(table, target, labels)
    if (amounts := _weights(table, weights)) is not None:
        if not (rows := np.flatnonzero(amounts)).size:
            raise InputError("every weight is zero, which leaves no rows")
        table, labels, amounts = table.take(rows), labels[rows], amounts[rows]
    table = table.only([name for name in table.names if name not in (target, weights)])
    return Dataset.of(
        table, target, classes, labels, positive=positive, types=types, weights=amounts
    )


def _weights(table: Table, name: str | None) -> np.ndarray | None:
    if name is None:
        return None
    if not np.all((amounts := target_numbers(table, name)) >= 0):
        raise InputError(
            f"each weight in column {excerpt(name)} must be a number, and not negative"
        )
    return amounts


@threadpool_limits.wrap(1, "blas")
def with_points_of_all(
    model: Model, sample: Dataset, chunks: Chunks, weighted_by: str | None
) -> Model:
    """One more pass gives the gradient on all rows. The sample's loss, tilted to have that
    gradient, then stands in for the loss on all of them (Jordan, Lee and Yang, 2019)."""
    weights = weights_of(model, sample)

    def gradient(data: Dataset) -> np.ndarray:
        design = design_for(data, model.circuit)
        return design @ Likelihood(data).derivatives(scores_of(design, weights))[0].T.astype(float)

    total, n_rows, mass = np.zeros_like(weights), 0, 0.0
    for table in chunks():
        if model.classes:
            labels = match_labels(table.cells(model.target), model.classes)
        else:
            labels = target_numbers(table, model.target)
        rows = np.flatnonzero(labels >= 0 if model.classes else ~np.isnan(labels))
        values = {name: c.read(table)[rows] for name, c in model.circuit.tested.items()}
        amounts = _weights(table.take(rows), weighted_by)
        total += gradient(replace(sample, labels=labels[rows], values=values, weights=amounts))
        n_rows, mass = n_rows + len(rows), mass + (len(rows) if amounts is None else amounts.sum())
    tilt = total * sample.n_rows / mass - gradient(sample)
    design = design_for(sample, model.circuit)
    likelihood = Likelihood(sample)
    fitted = repointed(
        model, sample, likelihood.fit(design, weights, likelihood.ridge, 100, tilt)[0]
    )
    return replace(fitted, metadata=model.metadata | {"rows_for_points": n_rows})
