"""The parts of which compaction builds rules, and fast sums over all of them at once.

A *term* is a literal of a circuit under construction: a condition, its negation, or a gate taken
over from the network. A *rule* is the AND of some terms.
"""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_

import numpy as np
from scipy.sparse import csr_array

from rns_jax import quantile_bounds

from ..model.circuit import AtLeast, Builder, Circuit
from ..model.gates import inputs_of
from ..table.columns import Column
from ..table.conditions import OPPOSITE, Compare, Condition, Missing, OneOf, holds
from .conditions import plain_conditions, thresholds
from .dataset import Dataset
from .trends import condition_ban, mirrored, output_ban

Rule = tuple[int, ...]

# Bounds tried per number: finer than the network's, but in proportion to the rows.
_MOST_BOUNDS = 120
_ROWS_PER_BOUND = 30
_SPIKE_ROWS = 10


class Terms:
    """Every simple test covers a run of its column's *cells*, or all but a run. One histogram of
    the cells therefore gives a sum over the rows of each *candidate* test.

    Attributes:
        costs: Each candidate's printed literals.
        bans: Each candidate's ban; see `trends`.
        longest: The most literals that a rule may have.
    """

    def __init__(self, data: Dataset, longest: float = math.inf) -> None:
        self._data, self._builder, self.longest = data, Builder(data.columns), longest
        self._known: dict[int, tuple[np.ndarray, int, int]] = {}
        self._tests: list[tuple[Condition, bool]] = []
        runs, rows, cells, commonest, starts = [], [], [], [], [0]
        for column in data.usable:
            (cell, tests), start = _cells_and_runs(column, data), starts[-1]
            for test, negated, low, high in tests:
                self._tests.append((test, negated))
                runs.append((start + low, start + high))
            # A column's commonest cell is left out, since its sum is what the others leave.
            commonest.append(start + np.bincount(cell).argmax())
            rows.append(np.flatnonzero(start + cell != commonest[-1]).astype(np.int32))
            cells.append((start + cell[rows[-1]]).astype(np.int32))
            starts.append(start + max([cell.max() + 1, *(high for *_, high in tests)]))
        self._low, self._high = np.array(runs, np.intp).reshape(-1, 2).T
        self._negated = np.array([negated for _, negated in self._tests], bool)
        self.costs = np.array([1 + (no and isinstance(test, Compare)) for test, no in self._tests])
        columns = self._builder.columns
        bans = (condition_ban(test, columns[test.column], data.trends) for test, _ in self._tests)
        self.bans = np.array(
            [mirrored(ban) if no else ban for ban, no in zip(bans, self._negated, strict=True)], int
        )
        self._equalities: dict[str, list[int]] = {}
        for index, (test, negated) in enumerate(self._tests):
            if isinstance(test, OneOf) and not negated:
                self._equalities.setdefault(test.column, []).append(index)

        places = np.concatenate(rows), np.concatenate(cells)
        self._cells = csr_array((np.ones(len(places[0]), bool), places), (data.n_rows, starts[-1]))
        self._ones = np.ones(self._cells.nnz)
        self._commonest, self._starts = np.array(commonest), np.array(starts[:-1])

    def sums(self, rule: Rule, amounts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The sum of `amounts`, `(rows, k)`, where the rule holds, and where it holds together
        with each candidate."""
        cells = self._cells
        if rule:
            rows = np.flatnonzero(self.truth(rule))
            cells, amounts = cells[rows], amounts.take(rows, axis=0)
        one_hot = cells.T
        one_hot.data = self._ones[: cells.nnz]  # else the product would convert the Booleans
        total, histogram = np.ones(len(amounts)) @ amounts, one_hot @ amounts
        histogram[self._commonest] = total - np.add.reduceat(histogram, self._starts)
        cumulative = np.zeros((len(histogram) + 1, amounts.shape[1]))
        np.cumsum(histogram, axis=0, out=cumulative[1:])
        inside = cumulative[self._high] - cumulative[self._low]
        return total, np.where(self._negated[:, None], total - inside, inside)

    def candidate(self, index: int) -> int:
        test, negated = self._tests[index]
        return self._readable(self._builder.condition(test) * (-1 if negated else 1))

    def other_sets(self, term: int) -> Iterator[tuple[int, int]]:
        """For `column in {…}`: each category's candidate, with +1 to add it or −1 to remove it."""
        node = self._builder.node(term)
        if term > 0 and isinstance(node, OneOf):
            for index in self._equalities.get(node.column, ()):
                if (values := self._values(index)) != node.values:
                    yield index, -1 if values[0] in node.values else 1

    def toggled(self, term: int, index: int) -> int:
        """The set `term` with the category of candidate `index` added or removed."""
        node = self._builder.node(term)
        assert isinstance(node, OneOf)
        values = set(node.values) ^ set(self._values(index))
        return self._builder.condition(OneOf(node.column, tuple(values)))

    def rules_of(self, network: Circuit) -> list[Rule]:
        """A network's outputs as rules. An OR becomes its negation, which a head reads as well."""
        rules = (self._shortened(rule) for rule, _ in self.opened(network))
        return [rule for rule in dict.fromkeys(rules) if self.cost(rule)]

    def opened(self, network: Circuit) -> Iterator[tuple[Rule, bool]]:
        """For each output a rule, and whether on these rows it is that output's negation."""
        for literal in self._builder.adopt(network):
            node = self._builder.node(literal)
            is_and = isinstance(node, AtLeast) and node.is_and
            parts = inputs_of(node) if is_and else (literal,)
            rule = rule_of([term for part in parts for term in self._terms_of(part)])
            yield rule, is_and and literal < 0

    def unopened(self, rules: Circuit) -> list[Rule]:
        """Each output as a rule of one term, with just its function."""
        return [(literal,) for literal in self._builder.adopt(rules)]

    def as_printed(self, rules: Circuit) -> list[Rule]:
        """Each output as a rule with just its function and length. An AND is opened."""
        nodes = [(literal, self._builder.node(literal)) for literal in self._builder.adopt(rules)]
        return [
            rule_of(node.inputs) if at > 0 and isinstance(node, AtLeast) and node.is_and else (at,)
            for at, node in nodes
        ]

    def ban(self, rule: Rule) -> int:
        return reduce(or_, (self._lookup(term)[2] for term in rule), 0)

    def truth(self, rule: Rule) -> np.ndarray:
        packed = np.full(-(-self._data.n_rows // 8), 255, np.uint8)
        for term in rule:
            packed &= self._lookup(term)[0]
        return np.unpackbits(packed, count=self._data.n_rows).view(bool)

    def cost(self, rule: Rule) -> int:
        return sum(self._lookup(term)[1] for term in rule)

    def plainest(self, rule: Rule) -> tuple[Rule, bool]:
        """The rule with no "not" before a bracket or, if most rows pass it, its opposite, and
        which of the two it is. Neither may be longer."""
        literal = self._builder.all_of(rule)
        for opposite in (True, False)[bool(self.truth(rule).mean() <= 0.5) :]:
            plain = (self._spelled_out(-literal if opposite else literal),)
            if self.cost(plain) <= self.cost(rule):
                return plain, opposite
        return rule, False

    def either(self, *rules: Rule) -> Rule:
        """Their OR, as a rule of one term."""
        parts = []
        for literal in map(self._builder.all_of, rules):
            node = self._builder.node(literal)
            is_or = literal < 0 and isinstance(node, AtLeast) and node.is_and
            parts += [-part for part in inputs_of(node)] if is_or else [literal]
        return (self._builder.any_of(parts),)

    def circuit(self, rules: Sequence[Rule]) -> Circuit:
        return self._builder.finish([self._builder.all_of(rule) for rule in rules])

    def _shortened(self, rule: Rule) -> Rule:
        """Within `longest`, by dropping the terms that exclude the fewest rows."""
        while self.cost(rule) > self.longest:
            shorter = (tuple(other for other in rule if other != term) for term in rule)
            rule = min(shorter, key=lambda rest: np.count_nonzero(self.truth(rest)))
        return rule

    def _values(self, index: int) -> tuple[object, ...]:
        test = self._tests[index][0]
        return test.values if isinstance(test, OneOf) else ()

    def _lookup(self, term: int) -> tuple[np.ndarray, int, int]:
        if term not in self._known:
            alone = self._builder.finish([term])
            truth = alone.truth(self._data.values, self._data.n_rows)[0]
            self._known[term] = (
                np.packbits(truth),
                alone.n_literals,
                output_ban(alone, self._data.trends),
            )
        return self._known[term]

    def _terms_of(self, literal: int) -> list[int]:
        node = self._builder.node(literal)
        if literal < 0 and isinstance(node, OneOf):
            singles = (-self._builder.condition(OneOf(node.column, (v,))) for v in node.values)
            return [self._readable(single) for single in singles]
        return [self._readable(literal)]

    def _spelled_out(self, literal: int) -> int:
        node = self._builder.node(literal)
        if not (isinstance(node, AtLeast) and node.is_and):
            return self._readable(literal)
        join, sign = (self._builder.all_of, 1) if literal > 0 else (self._builder.any_of, -1)
        return join([self._spelled_out(sign * part) for part in node.inputs])

    def _readable(self, literal: int) -> int:
        """The same test on the training rows, without a "not" if one can be spared."""
        node, add = self._builder.node(literal), self._builder.condition
        if literal > 0 or not isinstance(node, Compare | OneOf):
            return literal
        column = self._builder.columns[node.column]
        if column.codes:
            return literal
        complete = not holds(Missing(column.name), column, self._data.values[column.name]).any()
        if isinstance(node, Compare):
            opposite = add(Compare(node.column, OPPOSITE[node.op], node.value))
            return (
                opposite
                if complete
                else self._builder.any_of([opposite, add(Missing(column.name))])
            )
        others = tuple(value for value in column.choices if value not in node.values)
        return add(OneOf(column.name, others)) if complete and len(others) == 1 else literal


def rule_of(terms: Sequence[int]) -> Rule:
    return tuple(sorted(set(terms)))


def _bounds(values: np.ndarray, count: int) -> list[float]:
    """Quantiles, and bounds that set any infinities apart."""
    finite = values[np.isfinite(values)]
    low = [-math.inf] * bool(-math.inf in values and np.nanmax(values) > -math.inf)
    high = [finite.max()] if math.inf in values and finite.size else []
    return [*low, *quantile_bounds(values, count), *high]


def _spikes(values: np.ndarray, cuts: Sequence[float]) -> list[float]:
    """In a column that mostly holds one value, such as 0, the others that recur and have a cell to
    themselves. Those are often set amounts, each with a meaning of its own."""
    distinct, rows = np.unique(values[~np.isnan(values)], return_counts=True)
    if 2 * rows.max(initial=0) <= rows.sum():
        return []
    cell = np.searchsorted(cuts, distinct)
    alone = (np.bincount(cell)[cell] == 1) & (cell > 0) & (cell < len(cuts))
    return distinct[alone & (rows >= _SPIKE_ROWS)].tolist()


def _cells_and_runs(
    column: Column, data: Dataset
) -> tuple[np.ndarray, list[tuple[Condition, bool, int, int]]]:
    """Each row's cell, and the tests as (condition, negated, first cell, cell after the last)."""
    tests: list[tuple[Condition, bool, int, int]] = []
    values, ordered = data.values[column.name], data.in_order(column)
    cell, n_cells = np.zeros(len(values), np.intp), 1
    plain = plain_conditions(column, values)
    if column.kind == "number":
        count = int(np.clip(len(values) // _ROWS_PER_BOUND, 10, _MOST_BOUNDS))
        bounds = [*_bounds(ordered, count), *data.bounds.get(column.name, ())]
        cuts = data.cuts.get(column.name) or sorted(set(thresholds(ordered, bounds)))
        cell, n_cells = np.searchsorted(cuts, values), len(cuts) + 1
        for negated in (False, True) if plain else (False,):
            for above, cut in enumerate(cuts, 1):
                tests.append((Compare(column.name, ">", cut), negated, above, n_cells))
                tests.append((Compare(column.name, "<=", cut), negated, 0, above))
        if column.name not in data.cuts:
            for value in _spikes(ordered, cuts):
                at = int(np.searchsorted(cuts, value))
                tests += [(OneOf(column.name, (value,)), no, at, at + 1) for no in (False, True)]
    for own_cell, condition in enumerate(plain, n_cells):
        cell[holds(condition, column, values)] = own_cell
        tests += [(condition, negated, own_cell, own_cell + 1) for negated in (False, True)]
    return cell, tests
