"""An even sample of rows that arrive in parts, in bounded memory."""

from dataclasses import dataclass, field

import numpy as np

from ...table.cells import Table, joined

_MOST_ROWS, _MOST_CELLS = 200_000, 40_000_000


@dataclass
class Reservoir:
    """Reservoir sampling with random keys: the rows with the lowest keys stay.

    Attributes:
        seen: The rows added so far.
    """

    rng: np.random.Generator
    seen: int = 0
    _parts: list[tuple[Table, tuple[np.ndarray, ...]]] = field(default_factory=list)
    _highest: float = 1.0

    def add(self, table: Table, *extras: np.ndarray, sure: np.ndarray | None = None) -> None:
        """`extras` have one entry for each row, and go with it. The rows `sure` always stay."""
        keys = self.rng.random(table.n_rows)
        if sure is not None:
            keys[sure] = 0
        rows = np.flatnonzero(keys <= self._highest)
        arrays = tuple(array[rows] for array in (keys, *extras))
        self._parts = [*self._parts, (joined([table.take(rows)]), arrays)]
        self.seen += table.n_rows
        if sum(part.n_rows for part, _ in self._parts) > 1.5 * _room(table):
            self.sample()

    def sample(self) -> tuple[Table, tuple[np.ndarray, ...]]:
        """The rows that stay, in their order, and their extras."""
        tables, arrays = zip(*self._parts, strict=True)
        table, columns = joined(tables), tuple(map(np.concatenate, zip(*arrays, strict=True)))
        if table.n_rows > (room := _room(table)):
            self._highest = np.partition(columns[0], room - 1)[room - 1]
            rows = np.flatnonzero(columns[0] <= self._highest)
            table, columns = joined([table.take(rows)]), tuple(array[rows] for array in columns)
        self._parts = [(table, columns)]
        return table, columns[1:]

    def rewrite(self, table: Table) -> None:
        """Put other cells in place of those that `sample` just gave."""
        self._parts = [(table, self._parts[0][1])]


def _room(table: Table) -> int:
    return min(_MOST_ROWS, _MOST_CELLS // len(table.names))
