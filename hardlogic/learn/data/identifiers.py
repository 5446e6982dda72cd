"""Grouping training rows by an identifier that repeats."""

from collections.abc import Collection, Mapping

from ...model.roles import note_grouping
from ...table.columns.identifiers import repeated_identifier
from .dependence import read_groups
from .examples import Examples
from .typed_columns import ColumnTypes


def grouped_by_identifier(
    given: Examples, types: ColumnTypes, ordered: Collection[str]
) -> tuple[Examples, ColumnTypes]:
    """Unless the user has spoken of groups, or has said how rules may test the column.

    It stays among the columns, as an ignored one, so that an array's positions do not move.
    """
    if "group" in given.roles or not isinstance(types, Mapping):
        return given, types
    used = {str(name) for name, kind in types.items() if str(kind) != "ignored"}.union(ordered)
    name = repeated_identifier(given.table, (x for x in given.table.names if x not in used))
    if name is None:
        return given, types
    note_grouping(name)
    groups, roles = read_groups(given.table, name), {**given.roles, "group": name}
    return given._replace(groups=groups, roles=roles), {**types, name: "ignored"}
