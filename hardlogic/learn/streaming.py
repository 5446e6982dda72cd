"""Learning from a file of any size: rules from a sample of its rows, and points from all."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np
from threadpoolctl import threadpool_limits

from ..model.plain import PlainModel
from ..model.profile import score_profile
from ..table.amounts import exposed_rows, read_counts, read_exposure, read_weights
from ..table.cells import Table, as_words
from ..table.labels import match_labels, target_numbers
from .data.dataset import Dataset
from .data.outliers import plausible_range, without_strays
from .data.reservoir import Reservoir
from .loss_choice import check_targets, with_loss_of
from .losses import Loss
from .points.rounding import replace_points, weights_of
from .points.trends import keep_trends
from .solver import default_ridge, design_for, scores_of, solve

Chunks = Callable[[], Iterator[Table]]

# The sample has this many rows of each class at least, so that a rare one is not lost.
_SURE_ROWS, _MOST_SURE = 5, 1000


def sample_chunks(chunks: Chunks, target: str, seed: int) -> tuple[Table, int]:
    """All the rows, or a uniform random sample if they are too many, and their full number."""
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


@threadpool_limits.wrap(1, "blas")
def fit_points_to_all(model: PlainModel, sample: Dataset, chunks: Chunks) -> PlainModel:
    """One more pass gives the gradient on all rows. The sample's loss, tilted to have that
    gradient, then stands in for the loss on all of them (Jordan, Lee and Yang, 2019)."""
    sample = without_strays(with_loss_of(sample, model).normalise())
    start, ends = weights_of(model, sample), plausible_range(sample)

    def gradient(loss: Loss, design: np.ndarray) -> np.ndarray:
        at = loss.evaluate(scores_of(design, start))
        return at.dispersion * (design @ at.gradient.T.astype(float))

    total, seen, n_cases, mass = np.zeros_like(start), 0, 0, 0.0
    for table in chunks():
        if model.classes:
            labels = match_labels(table.cells(model.target), model.classes)
        else:
            labels = target_numbers(table, model.target).clip(*ends)
        rows = np.flatnonzero(labels >= 0 if model.classes else ~np.isnan(labels))
        table = table if len(rows) == table.n_rows else table.take(rows)
        if (exposure := read_exposure(table, model.exposure or None)) is not None:
            kept = np.flatnonzero(exposed_rows(model.target, labels[rows], exposure, seen + rows))
            table, rows, exposure = table.take(kept), rows[kept], exposure[kept]
        part = replace(
            sample,
            labels=labels[rows],
            values={name: column.read(table) for name, column in model.circuit.tested.items()},
            counts=read_counts(table, sample.roles.get("counts")),
            case_weights=read_weights(table, sample.roles.get("weights")),
            exposure=exposure,
            origins=seen + rows,
        )
        check_targets(part)
        seen += len(labels)
        if part.weights.any():
            total += gradient(part.loss, design_for(part, model.circuit))
            n_cases, mass = n_cases + part.n_cases, mass + part.weights.sum()
    loss, design = sample.loss, design_for(sample, model.circuit)
    gap = total * loss.mass / mass - gradient(loss, design)
    tilt = gap / loss.evaluate(scores_of(design, start)).dispersion
    ridge = min(model.metadata.get("ridge", np.inf), default_ridge(loss, n_cases))

    def fit(signs: list[int]) -> PlainModel:
        solution = solve(loss, design, start, ridge, signs=signs, tilt=tilt)
        return replace_points(model, sample, solution.weights)

    fitted = keep_trends(model, fit)
    scores = score_profile(fitted, sample.values, sample.represented)
    facts = {"rows_for_points": n_cases, "score_profile": scores}
    return replace(fitted, metadata=model.metadata | facts)
