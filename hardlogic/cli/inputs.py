"""The table that a command is given."""

import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import fields
from itertools import count
from typing import TYPE_CHECKING

from .._errors import DataWarning
from .._model import Model
from ..model.metrics import expected_by as expected_by
from ..table.cells import Table
from ..table.files import read_chunks, read_file
from ..table.formats.sources import opened, source_name
from ..table.layout import Expected
from .arguments import reading_of

if TYPE_CHECKING:
    from ..validate.source import Roles


def table_for(model: Model, arguments: Namespace) -> Table:
    expect = expected_by(model, getattr(arguments, "target", None))
    return read_file(arguments.table, reading_of(arguments), expect)


@contextmanager
def chunks_of(arguments: Namespace, expect: Expected) -> Iterator[Callable[[], Iterator[Table]]]:
    """A function that reads the table in parts. `fit` may call it again, without the notes."""
    fitting, readings = arguments.command == "fit", count()
    if fitting:
        expect = expect._replace(categories=dict.fromkeys(_numbers(arguments), ()))
    with opened(arguments.table, again=fitting) as path:

        def chunks() -> Iterator[Table]:
            tables = read_chunks(path, source_name(arguments.table), reading_of(arguments), expect)
            return _without_notes(tables) if next(readings) else tables

        yield chunks


def _numbers(arguments: Namespace) -> list[str]:
    """The columns that the user asks `fit` to read as numbers."""
    names = [name for name, kind in arguments.type if kind == "number"]
    names += [arguments.target] if arguments.task == "regress" else []
    return [*names, *filter(None, (arguments.weights, arguments.counts))]


def _without_notes(tables: Iterator[Table]) -> Iterator[Table]:
    with closing(tables):  # type: ignore[type-var]
        while True:
            with warnings.catch_warnings(action="ignore", category=DataWarning):
                table = next(tables, None)
            if table is None:
                return
            yield table


def roles_of(arguments: Namespace) -> "Roles":
    from ..validate.source import Roles  # `predict` starts without it

    return Roles(**{role.name: getattr(arguments, role.name, None) for role in fields(Roles)})
