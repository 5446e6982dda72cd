"""Taking the values of ignored columns out of the rows that `partial_fit` keeps."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..._errors import InputError, excerpt
from ...table.cells import Table, Words, as_words, joined
from ...table.cells.words import filled_counts
from ...table.columns.identifiers import has_identifier_name
from .dataset import Dataset
from .groups import Groups, are_missing

_BLANKED = "its values were not kept from an earlier part"
_HASHED = "it is an identifier, of which only short hashes are kept"
# Enough to tell most groups of a sample apart, and too few to name the one value behind a hash.
_HASHES = 2**24


def masked(table: Table, data: Dataset, types: Any, tested: Collection[str]) -> Table:
    """The table without the values of the columns that `data` ignores. Its `unused` names them, so
    that they stay ignored."""
    typed, earlier, reasons = {str(name) for name in types or ()}, _reasons(table), {}
    for name in (column.name for column in data.columns if column.kind == "ignored"):
        if name in earlier or name in tested:
            continue
        if name == data.roles.get("group"):
            reasons[name] = _HASHED
        elif name in typed:
            reasons[name] = _BLANKED
        # An empty or constant column may yet vary, and then its earlier value matters.
        elif len(filled_counts(as_words(table.cells(name)))) > 1:
            reasons[name] = _HASHED if has_identifier_name(name) else _BLANKED
    return _apply(table, reasons)


def masked_like(table: Table, earlier: Table, types: Any) -> Table:
    """One more part, with the masks of the `earlier` rows."""
    reasons = _reasons(earlier)
    for name, kind in types.items() if isinstance(types, Mapping) else ():
        if str(name) in reasons and str(kind) != "ignored":
            raise InputError(
                f"column {excerpt(name)} was left out of the earlier parts, whose values are gone; "
                "to give it a type, start again"
            )
    return _apply(table, reasons)


def _reasons(table: Table) -> dict[str, str]:
    return {name: why for name, why in (table.unused or {}).items() if why in (_BLANKED, _HASHED)}


def _apply(table: Table, reasons: dict[str, str]) -> Table:
    def fetch(position: int) -> Any:
        if (reason := reasons.get(name := table.names[position])) is None:
            return table.fetch(position)
        if reason == _BLANKED:
            return Words([""], np.zeros(table.n_rows, np.intp))
        text = as_words(table.fetch(position))
        return np.where(
            are_missing(text)[text.codes], np.nan, Groups(name).numbers(table) % _HASHES
        )

    unused = (table.unused or {}) | reasons
    return joined([replace(table, fetch=fetch, unused=unused)]) if reasons else table
