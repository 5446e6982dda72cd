"""New points for a model's rules as they stand."""

from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from .._errors import InputError, excerpt, listing, note
from ..model.model import Model
from ..table.cells import as_words
from ..table.columns import UNSEEN
from ..table.frames import as_cells, as_table
from ..table.labels import labelled_rows, match_labels
from .dataset import Dataset
from .head import RIDGE, Likelihood, design_of
from .learner import counts
from .points import with_points


@threadpool_limits.wrap(1, "blas")
def refit(model: Model, data: Any, labels: Any) -> Model:
    table = as_table(data, [column.name for column in model.circuit.columns])
    target = labels if isinstance(labels, str) else model.target
    cells = table.cells(target) if labels is None or labels is target else as_cells(labels)
    positions = match_labels(cells, model.classes)
    if len(positions) != table.n_rows:
        raise InputError(f"there are {table.n_rows:,} rows and {len(positions):,} labels")
    if np.any(positions == UNSEEN):
        text = as_words(cells)
        label = text.words[text.codes[np.argmax(positions == UNSEEN)]]
        raise InputError(f"the label {excerpt(label)} is none of {listing(model.classes)}")
    table, positions = labelled_rows(table, target, positions)
    if absent := [label for at, label in enumerate(model.classes) if at not in positions]:
        raise InputError(f"no row has the class {listing(absent)}, so its points cannot be fitted")

    circuit, values = model.circuit, model.circuit.read(table)[0]
    rows = Dataset(model.target, model.classes, model.positive, positions, circuit.columns, values)
    design = design_of(circuit.truth(values, rows.n_rows))
    if idle := np.count_nonzero(~design.any(axis=1)):
        note(f"{idle} rule(s) hold for none of these rows, and get 0 points")
    start = np.zeros((len(design), len(model.base)))
    fitted = with_points(rows, circuit, Likelihood(rows).fit(design, start, RIDGE, 200)[0])
    offsets = tuple(round(offset * fitted.scale / model.scale) for offset in model.offsets)
    return replace(fitted, offsets=offsets, metadata=counts(fitted, rows))
