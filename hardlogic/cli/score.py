"""hardlogic score"""

import json
from argparse import Namespace

from ..model.files import load
from ..model.metrics import measure, read_labelled
from ..model.quality import quality
from .inputs import table_for
from .output import emit


def run(arguments: Namespace) -> None:
    model = load(arguments.model)
    rows = read_labelled(model, table_for(model, arguments), arguments.target)
    figures = measure(model, *rows) | quality(model, *rows)
    if arguments.json:
        emit(json.dumps(figures) + "\n")
    else:
        emit("".join(f"{name:<17}{_shown(value)}\n" for name, value in figures.items()))


def _shown(value: float | None) -> str:
    return (
        "undefined" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)
    )
