"""Keeping the values of columns that no rule tests out of a model."""

from collections.abc import Container
from dataclasses import replace
from typing import TypeVar

from ..table.columns import Column
from .circuit import Circuit
from .plain import AnyModel

_Circuit = TypeVar("_Circuit", bound=Circuit)


def without_untested_values(model: AnyModel, coded: Container[str] | None = None) -> AnyModel:
    circuit = with_tested_values_only(model.circuit, coded)
    return model if circuit is model.circuit else replace(model, circuit=circuit)


def with_tested_values_only(circuit: _Circuit, coded: Container[str] | None = None) -> _Circuit:
    """Each column keeps its place, and how it is read, so that a rule on it can still be added.

    Args:
        coded: The columns whose special codes the user gave, if others' were found in the rows.
    """
    tested = {column.input_name for column in circuit.tested.values()}
    columns = tuple(
        column if column.input_name in tested else _unlisted(column, coded)
        for column in circuit.columns
    )
    return circuit if columns == circuit.columns else replace(circuit, columns=columns)


def _unlisted(column: Column, coded: Container[str] | None) -> Column:
    if column.kind == "category" or (column.levels and not column.part):
        return Column(column.name, "category")
    codes = column.codes if coded is None or column.name in coded else ()
    return replace(column, missing=(), codes=codes)
