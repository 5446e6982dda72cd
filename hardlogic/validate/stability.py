"""How much of a model comes back when it is learned again from resampled rows."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from .._errors import InputError
from .._model import Model
from ..learn.data.dataset import Dataset
from ..learn.data.knowledge import with_codes_and_cuts
from ..learn.data.splits import bootstrap
from ..learn.loss_choice import with_loss_of
from ..learn.options import Options
from ..learn.refit import refit_points
from ..model.plain import outcome, printed_rules
from ..model.printing import Printer
from ..table.columns.quiet import quietly
from .estimates import check_count, fit_quietly, in_parallel
from .intervals import UPPER_TAIL

# Two rules are near twins if their truth is correlated this much, either way.
TWIN = 0.8
_MOST_ROWS, _MOST_DRAWS = 20_000, 100


class Stability(NamedTuple):
    """`rules` has a record for each of the model's. `changed` is each resample's share of other
    decisions or, in a regression, its mean change as a share of the target's spread."""

    model: Model
    rules: list[dict[str, Any]]
    changed: list[float]


def stability(rows: Dataset, options: Options, count: int, n_jobs: int | None) -> Stability:
    check_count("resamples", count)
    model = fit_quietly(rows, options)
    data = with_codes_and_cuts(rows, options.knowledge).merge_duplicates()
    seeds = np.random.SeedSequence(options.seed).generate_state(count).tolist()
    found = in_parallel(_again, [(model, data, options, seed) for seed in seeds], n_jobs)
    returned, points, changed = map(np.array, zip(*found, strict=True))
    # A refit shrinks points otherwise than a teacher does, so only their spread carries over.
    margins = stdtrit(count - 1, UPPER_TAIL) * points.std(axis=0, ddof=1)
    circuit = printed_rules(model)
    texts = map(Printer(circuit).expression, circuit.outputs)
    records = []
    for at, text in enumerate(texts):
        # With more classes, those of the class to which the rule gives most.
        own = int(np.argmax(np.abs(model.rule_points[at])))
        ends = [model.rule_points[at][own] + side * float(margins[at, own]) for side in (-1, 1)]
        record = {"rule": text, "returns": float(returned[:, at].mean())}
        record |= {"class": model.classes[own]} if len(model.base) > 1 else {}
        records.append(record | {"points": model.rule_points[at][own], "points_interval": ends})
    return Stability(model, records, changed.tolist())


def _again(
    model: Model, data: Dataset, options: Options, seed: int
) -> tuple[np.ndarray, np.ndarray, float]:
    """For one resample: which rules return, their refitted points, and how much changes."""
    drawn = _with_every_class(data, seed)
    other, sample = fit_quietly(drawn, options), data.sample(_MOST_ROWS, 0)
    likeness = abs(_standardised(model, sample) @ _standardised(other, sample).T)
    drawn = with_loss_of(drawn, model)
    if isinstance(options.loss, type):
        drawn = replace(drawn, loss_type=options.loss)
    with quietly():
        refitted = refit_points(model, drawn, model.metadata.get("ridge"))
    points = np.reshape(refitted.rule_points, (-1, len(model.base))) * model.scale / refitted.scale
    before, after = (outcome(each, sample.values, sample.n_rows)[0] for each in (model, other))
    moved = abs(before - after) / data.spread if model.is_regression else before != after
    return (
        likeness.max(axis=1, initial=0) >= TWIN,
        points,
        np.average(moved, weights=sample.represented),
    )


def _with_every_class(data: Dataset, seed: int) -> Dataset:
    for attempt in range(_MOST_DRAWS):
        drawn = bootstrap(data, seed + attempt)
        if not data.classes or len(np.unique(drawn.labels)) == len(np.unique(data.labels)):
            return drawn
    raise InputError("some classes are too rare for a resample to have them all")


def _standardised(model: Model, data: Dataset) -> np.ndarray:
    """Each rule's truth, so that the product of two is their correlation."""
    shares = data.represented / data.n_cases
    truth = printed_rules(model).truth(data.values, data.n_rows).astype(float)
    centred = (truth - (truth @ shares)[:, None]) * np.sqrt(shares)
    return centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-12)
