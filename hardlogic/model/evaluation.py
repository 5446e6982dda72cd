"""Running a circuit on typed values: 64 rows to a word or, if it is graded, on integers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..table.columns import Column
from ..table.conditions import GRID, Condition, holds, levels
from .bitwise import fire
from .gates import AtLeast, Lookup, Node, inputs_of
from .lookup_batches import LookupBatch

Values = Mapping[str, np.ndarray]

# Rows are taken in chunks, so that the nodes' values fill about this much memory.
_CHUNK_BYTES = 2**26
_MOST_CHUNK_ROWS = 2**16
_BITS_OF_BYTE = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")


class Stage(NamedTuple):
    """Lookups that read only earlier stages, and the numbers of the other nodes that follow."""

    batches: list[LookupBatch]
    numbers: list[int]


def _stages(nodes: Sequence[Node]) -> list[Stage]:
    if not any(isinstance(node, Lookup) for node in nodes):
        return [Stage([], list(range(1, len(nodes) + 1)))]
    depths, lookups = [0], defaultdict[tuple[int, int], dict[int, Lookup]](dict)
    for number, node in enumerate(nodes, 1):
        below = max((depths[abs(literal)] for literal in inputs_of(node)), default=0)
        depths.append(below + isinstance(node, Lookup))
        if isinstance(node, Lookup):
            lookups[depths[-1], len(node.inputs)][number] = node
    found = [Stage([], []) for _ in range(max(depths) + 1)]
    for (depth, _), gates in lookups.items():
        found[depth].batches.append(LookupBatch(gates))
    for number, node in enumerate(nodes, 1):
        if not isinstance(node, Lookup):
            found[depths[number]].numbers.append(number)
    return found


class Evaluator:
    """Runs the nodes of a `Circuit`, which keeps one of these."""

    def __init__(
        self,
        nodes: Sequence[Node],
        outputs: tuple[int, ...],
        tested: Mapping[str, Column],
        graded: bool,
    ) -> None:
        self.nodes, self.outputs, self.tested, self.graded = nodes, outputs, tested, graded
        self.stages = _stages(nodes)

    def truth(self, values: Values, n_rows: int) -> np.ndarray:
        """`(outputs, rows)`: Booleans or, in a graded circuit, numbers from 0 to 1."""
        result = np.empty((len(self.outputs), n_rows), np.float32 if self.graded else bool)
        for rows, outputs in self._chunks(values, n_rows):
            result[:, rows] = outputs / GRID if self.graded else _unpacked(outputs, rows)
        return result

    def totals(self, values: Values, n_rows: int, points: np.ndarray) -> np.ndarray:
        """`Σ points · truth` as `(rows, scores)`, in units of 1 / `circuit.unit` of a point."""
        result = np.zeros((n_rows, points.shape[1]), np.int64)
        for rows, outputs in self._chunks(values, n_rows):
            if self.graded:
                result[rows] = outputs.T @ points
                continue
            # Eight rules make one byte per row, which picks their sum from a table.
            for start in range(0, len(points), 8):
                eight = np.unpackbits(outputs[start : start + 8].view(np.uint8), axis=1).view(
                    np.uint64
                )
                shifted = eight << np.arange(len(eight), dtype=np.uint64)[:, None]
                picks = np.bitwise_or.reduce(shifted, axis=0).view(np.uint8)[
                    : rows.stop - rows.start
                ]
                sums = _BITS_OF_BYTE[:, : len(eight)] @ points[start : start + 8]
                result[rows] += sums.take(picks, axis=0)
        return result

    def _chunks(self, values: Values, n_rows: int) -> Iterator[tuple[slice, np.ndarray]]:
        run, bits_each = (self._on_levels, 64) if self.graded else (self._on_words, 1)
        size = min(
            _MOST_CHUNK_ROWS, max(256, 8 * _CHUNK_BYTES // bits_each // (1 + len(self.nodes)))
        )
        for start in range(0, n_rows if self.outputs else 0, size):
            rows = slice(start, min(start + size, n_rows))
            part = {name: values[name][rows] for name in self.tested}
            yield rows, np.stack(run(part, rows.stop - start))

    def _on_words(self, values: Values, n_rows: int) -> list[np.ndarray]:
        words = {0: np.full(-(-n_rows // 64), 2**64 - 1, np.uint64)}
        padded = np.zeros(64 * len(words[0]), bool)

        def read(literals: tuple[int, ...]) -> list[np.ndarray]:
            return [words[literal] if literal > 0 else ~words[-literal] for literal in literals]

        for batches, numbers in self.stages:
            for batch in batches:
                words.update(batch.run(words))
            for number in numbers:
                if isinstance(node := self.nodes[number - 1], Condition):
                    padded[:n_rows] = holds(node, self.tested[node.column], values[node.column])
                    words[number] = np.packbits(padded).view(np.uint64)
                else:
                    words[number] = fire(node, read(node.inputs), words[0])
        return read(self.outputs)

    def _on_levels(self, values: Values, n_rows: int) -> list[np.ndarray]:
        nodes = [np.zeros(n_rows, np.int64)]

        def read(literals: tuple[int, ...]) -> list[np.ndarray]:
            return [
                nodes[literal] if literal > 0 else GRID - nodes[-literal] for literal in literals
            ]

        for node in self.nodes:
            if isinstance(node, Condition):
                nodes.append(levels(node, self.tested[node.column], values[node.column]))
            elif isinstance(node, AtLeast):
                terms = (w * x for w, x in zip(node.weights, read(node.inputs), strict=True))
                nodes.append(np.clip(sum(terms, nodes[0] + GRID * (1 - node.count)), 0, GRID))
            else:
                bits = [level > 0 for level in read(node.inputs)]
                nodes.append(GRID * fire(node, bits, nodes[0] == 0).astype(np.int64))
        return read(self.outputs)


def _unpacked(words: np.ndarray, rows: slice) -> np.ndarray:
    return np.unpackbits(words.view(np.uint8), axis=1, count=rows.stop - rows.start).view(bool)
