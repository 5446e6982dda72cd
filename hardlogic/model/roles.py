"""What a fit knew about its rows. The model records it, and later tables are read the same way.

A role maps to the name of its column, or to True if it came as values. Wherever a user may give
one, None stands for that of the fit, and False for none.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .._errors import InputError, excerpt, note
from ..table.cells import Table
from ..table.cells.values import folded
from ..table.columns.identifiers import has_identifier_name, repeated_identifier
from .plain import PlainModel


class Role(NamedTuple):
    """How messages speak of a role: its noun, which is its argument in Python, and its flag."""

    noun: str
    flag: str


ROLES = {
    "weights": Role("weights", "weights"),
    "counts": Role("counts", "counts"),
    "group": Role("groups", "group"),
    "time": Role("times", "time"),
    "exposure": Role("exposure", "exposure"),
    "event": Role("events", "event"),
}


def fitted_roles(*models: PlainModel) -> dict[str, str | bool]:
    """Of several models, the first that names a role's column counts."""
    found: dict[str, str | bool] = {}
    for model in models:
        for role, source in _recorded(model).items():
            if not isinstance(found.get(role), str):
                found[role] = source
    return found


def _recorded(model: PlainModel) -> dict[str, str | bool]:
    """Metadata is unchecked, so anything unexpected is absent. Older files name the columns among
    the options, where True may stand for a mere `class_weight`."""
    is_old = "roles" not in model.metadata
    stored = model.metadata.get("options" if is_old else "roles")
    own = {role: name for role in ("exposure", "event") if (name := getattr(model, role))}
    return own | {
        role: source
        for role, source in (stored.items() if isinstance(stored, dict) else ())
        if role in ROLES
        and role not in own
        and (isinstance(source, str) or (source is True and not is_old))
    }


def resolve_roles(
    models: Sequence[PlainModel], table: Table, given: Mapping[str, Any]
) -> dict[str, Any]:
    """For each `given` role, a column's name, the given values, or None if there is none.

    Raises:
        InputError: If the fit had a role that is neither given nor in the table.
    """
    fitted, found = fitted_roles(*models), {}
    for role, value in given.items():
        if value is None and role in fitted:
            value = fitted_column(table, role, fitted[role])
        elif value is None and role == "weights":
            value = table.weights or None
        elif value is None and role == "group":
            value = _identifier(models, table)
        found[role] = None if value is False else value
    return found


def fitted_column(table: Table, role: str, source: str | bool, argument: str = "") -> str:
    """The table's column for a role of the fit. Like any other, it may differ in case."""
    noun, flag = ROLES[role]
    argument = argument or noun
    problem = f"the model was fitted with {noun} that came as values, so it has no column for them"
    if isinstance(source, str):
        alike = [name for name in table.names if folded(name) == folded(source)]
        if source in alike or len(alike) == 1:
            return source if source in alike else alike[0]
        problem = (
            f"the model was fitted with the {noun} in column {excerpt(source)}, which "
            f"{table.source} lacks"
        )
    if role == "event":
        raise InputError(f"{problem}; give --event COLUMN (in Python, labels=(TIME, EVENT))")
    raise InputError(
        f"{problem}; give --{flag} COLUMN, or --no-{flag} if these rows have none (in Python, "
        f"{argument}=... or {argument}=False)"
    )


def note_grouping(name: str) -> None:
    note(
        f"rows with the same {excerpt(name)} are taken to belong together; if they are "
        "independent, give --no-group (in Python, groups=False)"
    )


def _identifier(models: Sequence[PlainModel], table: Table) -> str | None:
    """One that repeats here, though it did not in training."""
    used = {
        column.name
        for model in models
        for column in model.circuit.columns
        if column.kind != "ignored"
    }
    used |= {model.target for model in models}
    names = (name for name in table.names if name not in used and has_identifier_name(name))
    if name := repeated_identifier(table, names):
        note_grouping(name)
    return name
