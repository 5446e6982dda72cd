"""hardlogic explain"""

import json
from argparse import Namespace
from dataclasses import asdict

from .._errors import InputError
from ..model.files import load
from ..model.model import Model
from ..table.doubts import quietly
from .csv_output import Writer
from .inputs import table_for
from .output import check_output, emit


def run(arguments: Namespace) -> None:
    whole = arguments.row is None
    for name in ("change", "to", "json") if whole else ("top", "keep"):
        if getattr(arguments, name):
            raise InputError(f"--{name} goes {'with' if whole else 'without'} --row")
    check_output(arguments.output, arguments.model, arguments.table)
    (_every_row if whole else _one_row)(load(arguments.model), arguments)


def _one_row(model: Model, arguments: Namespace) -> None:
    table, row = table_for(model, arguments), arguments.row
    found = model.explain(
        table, row, change=arguments.change, to=arguments.to, time_limit=arguments.time_limit
    )
    if arguments.json:
        public = {key: value for key, value in asdict(found).items() if not key.startswith("_")}
        emit(json.dumps(public) + "\n", arguments.output)
    else:
        line = "" if table.lines is None else f", on line {table.lines[row]} of the file"
        emit(f"Row {row}{line}\n{found}\n", arguments.output)


def _every_row(model: Model, arguments: Namespace) -> None:
    table = table_for(model, arguments)
    top = 3 if arguments.top is None else arguments.top
    reasons, top = model.reasons(table, top), min(top, model.n_rules)
    header = ["prediction"]
    header += [f"{part}_{rank + 1}" for rank in range(top) for part in ("reason", "points")]
    rows: list[list[str | float]] = []
    with quietly():
        predictions = model.predict(table).tolist()
    for label, found in zip(predictions, reasons, strict=True):
        rows.append([str(label) if model.classes else label])
        for rule, holds, points in found:
            rows[-1] += [rule if holds else f"not ({rule})", points]
        rows[-1] += [""] * (len(header) - len(rows[-1]))
    with Writer(arguments.keep or (), header).to(arguments.output) as write:
        write(table, rows)
