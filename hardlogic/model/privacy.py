"""Keeping the values of columns that no rule tests out of a model."""

from dataclasses import replace

from ..table.columns import Column
from .plain import AnyModel


def without_untested_values(model: AnyModel) -> AnyModel:
    """Each column keeps its place, and how it is read, so that a rule on it can still be added."""
    tested = {column.input_name for column in model.circuit.tested.values()}
    columns = tuple(
        column if column.input_name in tested else _unlisted(column)
        for column in model.circuit.columns
    )
    if columns == model.circuit.columns:
        return model
    return replace(model, circuit=replace(model.circuit, columns=columns))


def _unlisted(column: Column) -> Column:
    if column.kind == "category" or (column.levels and not column.part):
        return Column(column.name, "category")
    return replace(column, missing=())
