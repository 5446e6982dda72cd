"""hardlogic score"""

import json
from argparse import Namespace

import numpy as np

from .._errors import InputError, excerpt, listing, note
from ..model.files import load
from ..model.metrics import measure
from ..table.columns import UNSEEN
from ..table.files import read_table
from ..table.labels import labelled_rows, match_labels
from .output import emit


def run(arguments: Namespace) -> None:
    model, table = load(arguments.model), read_table(arguments.table)
    target = model.target if arguments.target is None else arguments.target
    table, labels = labelled_rows(table, target, match_labels(table.cells(target), model.classes))
    if unknown := int(np.sum(labels == UNSEEN)):
        known = listing(model.classes)
        if unknown == len(labels):
            raise InputError(f"no label in column {excerpt(target)} is one of the model's: {known}")
        note(f"{unknown:,} row(s) count as wrong, since their label is none of {known}")

    figures = measure(model, model.circuit.read(table)[0], labels)
    if arguments.json:
        emit(json.dumps(figures) + "\n")
    else:
        emit("".join(f"{name:<12}{_shown(value)}\n" for name, value in figures.items()))


def _shown(value: float | None) -> str:
    return (
        "undefined" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)
    )
