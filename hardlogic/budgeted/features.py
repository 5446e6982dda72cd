"""The bits that a tree may test: conditions, and gates over them that the rows suggest."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from ..learn.data.dataset import Dataset
from ..model.circuit import Builder
from ..table.conditions import Condition
from .parities import find_parities, influence
from .sums import find_sum
from .trees import Tree

_MOST_PARITIES, _MOST_FRINGES = 24, 64
# Parities and sums are sought among this many conditions at most.
_MOST_SEARCHED = 1024


class Features:
    """Literals of one `builder`.

    Attributes:
        literals: Those on offer to the next tree.
        relevance: The nats that each node of the builder has been seen to explain.
        flips: Parities for a tree to start from: it then learns where the label differs from one.
    """

    def __init__(self, data: Dataset, conditions: Sequence[Condition]) -> None:
        self.builder = Builder(data.columns)
        self.literals = list(dict.fromkeys(map(self.builder.condition, conditions)))
        self.relevance: dict[int, float] = {}
        self.flips: list[int] = []
        self._n_lasting = len(self.literals)

    def bits(self, data: Dataset, literals: Sequence[int]) -> np.ndarray:
        return self.builder.finish(literals).truth(data.values, data.n_rows)

    def prior(self) -> np.ndarray:
        return np.log1p([self.relevance.get(literal, 0.0) for literal in self.literals])

    def credit(self, nats: np.ndarray) -> None:
        for literal, amount in zip(self.literals, nats.tolist(), strict=True):
            self.relevance[literal] = self.relevance.get(literal, 0.0) + amount

    def add_parities_and_sums(self, data: Dataset) -> None:
        """Those that tell the commonest class from the rest."""
        label = data.labels == np.bincount(data.labels, data.weights).argmax()
        residual = data.weights * (label - np.average(label, weights=data.weights))
        if not residual.any():
            return
        residual = (residual / np.sqrt(np.sum(residual**2 / data.cases))).astype(np.float32)
        searched = np.argsort(-self.prior(), kind="stable")[:_MOST_SEARCHED]
        inputs = [self.literals[at] for at in searched]
        signs = 2 * self.bits(data, inputs).astype(np.float32) - 1
        parities = find_parities(signs, residual)
        nats = np.zeros(len(self.literals))
        nats[searched] = influence(parities, len(inputs))
        self.credit(nats)

        best = list(parities)[:_MOST_PARITIES]
        gates = [self.builder.parity([inputs[at] for at in subset]) for subset in best]
        for gate, subset in zip(gates, best, strict=True):
            self._offer(gate, parities[subset] ** 2 / 2)
        if best and len(data.classes) == 2:
            common = sorted(set(best[0]).intersection(*best[1:4]))
            self.flips = [gates[0], self.builder.parity([inputs[at] for at in common])]
        weights = find_sum(signs, residual, self.prior()[searched])
        if np.count_nonzero(weights) > 2:
            terms = (np.sign(weights) * inputs)[weights != 0].tolist()
            sizes = abs(weights[weights != 0]).tolist()
            for count in range(1, sum(sizes) + 1):
                self._offer(self.builder.at_least(count, terms, sizes), self._least(terms))
        self._n_lasting = len(self.literals)

    def add_fringes(self, tree: Tree) -> None:
        """Offer gates for the pairs of tests that a tree repeats, in place of those that it left
        unused. It is the FRINGE algorithm of Pagallo and Haussler (1990), with XORs as well."""
        found = Counter[int]()
        for gate, parts, weight in self._fringes(tree):
            found[gate] += weight
            self.relevance.setdefault(gate, self._least(parts))
        used = [self.literals[at] for at in np.unique(tree.feature) if at >= self._n_lasting]
        fresh = [gate for gate, _ in found.most_common() if gate not in self.literals]
        self.literals = [*self.literals[: self._n_lasting], *used, *fresh[:_MOST_FRINGES]]

    def _fringes(self, tree: Tree) -> Iterator[tuple[int, list[int], int]]:
        feature, child, labels = tree.feature.tolist(), tree.child.tolist(), tree.labels.tolist()
        weights = np.ceil(np.sqrt(tree.counts.sum(axis=1))).astype(int).tolist()
        for node in np.flatnonzero(tree.feature >= 0).tolist():
            test, low, high = self.literals[feature[node]], child[node], child[node] + 1
            if feature[low] == feature[high] >= 0 and labels[child[low]] != labels[child[high]]:
                parts = sorted([test, self.literals[feature[low]]])
                yield self.builder.parity(parts), parts, weights[node]
                continue
            for own, other, side in ((low, high, -test), (high, low, test)):
                if feature[own] >= 0 and max(feature[child[own] : child[own] + 2]) < 0:
                    # The leaf that disagrees with the other branch.
                    sign = 1 if labels[child[own]] == labels[other] else -1
                    parts = sorted([side, sign * self.literals[feature[own]]])
                    yield self.builder.all_of(parts), parts, weights[own]

    def _least(self, parts: Sequence[int]) -> float:
        return min(self.relevance.get(abs(part), 0.0) for part in parts)

    def _offer(self, literal: int, nats: float) -> None:
        if abs(literal) not in self.literals:
            self.literals.append(abs(literal))
            self.relevance[abs(literal)] = nats
