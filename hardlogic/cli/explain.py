"""hardlogic explain"""

import json
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from .._errors import InputError
from .._model import Model, load_model
from ..model.losses import tested_inputs
from ..table.cells import Table
from ..table.columns.quiet import quietly
from .csv_output import Row, Writer
from .inputs import table_for
from .output import check_output, emit
from .wording import load_wording


def run(arguments: Namespace) -> None:
    if arguments.row is not None:
        mode, job, taken = "--row", _one_row, {"row", "change", "to", "json"}
    elif arguments.rule is not None:
        mode, job, taken = "--rule", _covered_rows, {"rule", "keep"}
    elif arguments.by == "column":
        mode, job, taken = "--by column", _by_column, {"by", "top", "keep", "to", "wording"}
    else:
        mode, job, taken = "", _every_row, {"by", "top", "keep"}
    for name in ("change", "to", "json", "top", "keep", "by", "wording", "rule"):
        given = getattr(arguments, name)
        if name not in taken and given is not None and given is not False:
            needed = "--by column" if name == "wording" else "--row"
            raise InputError(f"--{name} goes " + (f"without {mode}" if mode else f"with {needed}"))
    check_output(
        arguments.output, arguments.model, arguments.table, *filter(None, [arguments.wording])
    )
    job(load_model(arguments.model), arguments)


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
    cells: list[list[Any]] = [
        [cell for rule, holds, n in found for cell in (rule if holds else f"not ({rule})", n)]
        for found in reasons
    ]
    _write(model, table, arguments, top, ("reason", "points"), cells)


def _by_column(model: Model, arguments: Namespace) -> None:
    table, top = table_for(model, arguments), 4 if arguments.top is None else arguments.top
    wording = load_wording(arguments.wording) if arguments.wording else {}
    reasons = model.column_reasons(table, top, to=arguments.to, wording=wording)
    coded = any(code for code, _ in wording.values())
    cells: list[list[Any]] = [
        [cell for x in found for cell in (x.column, x.text, x.points, *[x.code] * coded)]
        for found in reasons
    ]
    parts = ("column", "reason", "points", *["code"] * coded)
    _write(model, table, arguments, min(top, len(tested_inputs(model.circuit))), parts, cells)


def _write(
    model: Model,
    table: Table,
    arguments: Namespace,
    top: int,
    parts: Sequence[str],
    cells: Sequence[Row],
) -> None:
    header = ["prediction", *(f"{part}_{rank + 1}" for rank in range(top) for part in parts)]
    with quietly():
        predictions = model.predict(table).tolist()
    rows = (
        [label if model.is_regression else str(label), *own, *[""] * (len(header) - 1 - len(own))]
        for label, own in zip(predictions, cells, strict=True)
    )
    with Writer(arguments.keep or (), header).to(arguments.output) as write:
        write(table, rows)


def _covered_rows(model: Model, arguments: Namespace) -> None:
    table = table_for(model, arguments)
    rows = model.covered(table, arguments.rule)
    kept = [table.texts(name) for name in dict.fromkeys(arguments.keep or ())]
    with Writer((), [*dict.fromkeys(arguments.keep or ()), "row"]).to(arguments.output) as write:
        write(table, ([*(texts[row] for texts in kept), row] for row in rows.tolist()))
