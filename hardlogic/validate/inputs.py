"""What a caller in Python passes, as chunks of a table and the names of its columns."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from .._errors import InputError
from .._model import Model
from ..table.amounts import split_survival
from ..table.cells import Cells, Table
from ..table.cells.series import as_cells
from ..table.files import read_chunks
from ..table.formats.sources import opened, source_name
from ..table.frames import as_table
from .source import Roles, expected_by_all


@contextmanager
def chunks_and_roles(
    models: Sequence[Model], data: Any, **given: Any
) -> Iterator[tuple[Iterator[Table], Roles]]:
    """Each of the `given` roles is None, False, a column's name, or a value for each row."""
    if not all(isinstance(model, Model) for model in models):
        raise InputError("expected a Model, such as an estimator's model_ or what load() gives")
    if models[0].is_survival and not isinstance(given.get("target"), str | None):
        given["target"], given["event"] = split_survival(given["target"])
    given = {role: value for role, value in given.items() if value is not None}
    values = {role: v for role, v in given.items() if not (isinstance(v, str) or v is False)}
    arrays = {f"({role})": as_cells(v) for role, v in values.items()}
    roles = Roles(**given | {role: f"({role})" for role in values})
    if not isinstance(data, str | os.PathLike):
        yield _with_columns(iter([as_table(data, models[0].circuit.input_names)]), arrays), roles
        return
    own = replace(roles, target=None) if roles.target in arrays else roles
    with opened(data) as path:
        chunks = read_chunks(path, source_name(data), expect=expected_by_all(models, own))
        with closing(chunks):  # type: ignore[type-var]
            yield _with_columns(chunks, arrays), roles


def _with_columns(chunks: Iterator[Table], arrays: Mapping[str, Cells]) -> Iterator[Table]:
    extra, stop = {name: as_table({name: cells}) for name, cells in arrays.items()}, 0
    for table in chunks:
        start, stop = stop, stop + table.n_rows
        if all(stop <= column.n_rows for column in extra.values()):
            yield _beside(table, [c.take(np.arange(start, stop)) for c in extra.values()])
    for name, column in extra.items():
        if column.n_rows != stop:
            raise InputError(
                f"there are {stop:,} rows and {column.n_rows:,} values of {name[1:-1]}"
            )


def _beside(table: Table, columns: Sequence[Table]) -> Table:
    def fetch(at: int) -> Cells:
        return table.fetch(at) if at < len(table.names) else columns[at - len(table.names)].fetch(0)

    names = (*table.names, *(column.names[0] for column in columns))
    return replace(table, names=names, fetch=fetch, raw=None)
