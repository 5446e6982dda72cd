"""A state's rules as two layers of gates over inputs, of which those on numbers may move."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ....table.conditions import Compare, Ramp
from ...search.objective import RAMP_RIDGE, Objective, State
from ...search.rules import PARITY, Gate, Rule, gate
from ...solver import ridge_share, ridge_terms
from .settings import Settings

# Rules are padded to a few shapes, so that they share compiled code.
_FEWEST_INPUTS, _FEWEST_RULES = 48, 32
# In widths of its ramp, how far a value is taken to be at most, and where a missing one is.
_FAR = 1e4


class Span(NamedTuple):
    """A literal's test as a ramp, which is false at `start` and true at `stop`."""

    literal: int
    column: str
    start: float
    stop: float


class Network:
    """The inputs are the parts of the rules that lie two gates deep, in the order of `map_inputs`.

    Attributes:
        spans: For each input, its first ramp, or None if it stays as it is.
    """

    def __init__(
        self, objective: Objective, state: State, settings: Settings, *, thresholds: bool = True
    ) -> None:
        """Without `thresholds`, only ramps move."""
        self._objective, self._state, self._settings = objective, state, settings
        self._inputs = [x for rule in state.rules for part in _parts(rule) for x in _parts(part)]
        kept = objective.constraints.n_kept
        self.spans = [
            None if at < kept else span_of(objective, part, settings.first_width * thresholds)
            for at, part in enumerate(self._inputs)
        ]

    def map_inputs(self, new: Sequence[Rule | None]) -> list[Rule]:
        """The rules with these inputs in place of their own, but for any that is None."""
        pairs = zip(new, self._inputs, strict=True)
        inputs: Iterator[Rule] = (old if own is None else own for own, old in pairs)
        return [
            _like(
                rule, [_like(part, [next(inputs) for _ in _parts(part)]) for part in _parts(rule)]
            )
            for rule in self._state.rules
        ]

    def train(self, run: Callable[..., Any], seed: int, pace: float) -> list[Span | None]:
        """The spans after training, with all rates multiplied by `pace`."""
        from .descent import descent

        objective, settings, weights = self._objective, self._settings, self._state.weights
        data, at = objective.table.data, self._state.solution.at
        loss = objective.loss.as_sum(at)
        order = np.random.default_rng(seed).permutation(data.n_rows)
        rows = np.resize(order, settings.rows)
        shares = loss.weight[rows] / np.bincount(rows)[rows]
        inner, outer = self._layers()
        inputs = np.zeros((len(inner) - 1, data.n_rows), np.float32)
        for index, (part, span) in enumerate(zip(self._inputs, self.spans, strict=True)):
            inputs[index] = objective.table.truth(part) if span is None else self._places(span)
        moves = np.zeros(len(inputs))
        moves[: len(self.spans)] = [span is not None for span in self.spans]
        known = np.where(abs(inputs) < _FAR, inputs, 0.5)
        # Whichever rule has an input that moves is about to be graded.
        moving = moves @ inner[1:] @ outer[1:, : len(weights) - 1] > 0
        ridge = np.where(moving, RAMP_RIDGE, 1) * objective.ridge
        ridges = ridge_terms(weights.shape, ridge) * ridge_share(weights) / loss.mass
        spare = (0, outer.shape[1] + 1 - len(weights)), (0, 0)
        hyper = {
            "inner": inner,
            "outer": outer,
            "points": np.pad(weights, spare),
            "ridge": np.pad(ridges, spare),
            "moves": moves,
            "least": known.min(axis=1, initial=0),
            "most": known.max(axis=1, initial=1),
            "pace": pace,
            "offset": loss.offset,
            "scale": loss.scale,
            "dispersion": at.dispersion,
        }
        hyper = {name: np.asarray(value, np.float32) for name, value in hyper.items()}
        loss_type: Any = type(loss)
        result = run(
            descent(settings, loss_type),
            (inputs.T[rows], loss.target.T[rows], (shares / shares.mean()).astype(np.float32)),
            epochs=settings.epochs,
            batch_size=settings.batch_size,
            seed=seed,
            hyper=hyper,
            # So short a run needs neither.
            checkpoint=None,
            progress=False,
        )
        lows, highs = np.array(result.state.ends, float).tolist()
        return [
            span and _between(span, low, high)
            for span, low, high in zip(self.spans, lows, highs, strict=False)
        ]

    def _places(self, span: Span) -> np.ndarray:
        """How far each row is along the span, from where its literal is false."""
        distinct, ranks = self._objective.table.ranks(span.column)
        with np.errstate(over="ignore"):
            places = np.clip((distinct - span.start) / (span.stop - span.start), -_FAR, _FAR)
        places = np.append(places, -_FAR)[ranks]
        return places if span.literal > 0 else 1 - places

    def _layers(self) -> tuple[np.ndarray, np.ndarray]:
        """Each is `(1 + inputs, gates)`, with the bias first."""
        rules = self._state.rules
        parts = [part for rule in rules for part in _parts(rule)]
        size, count = _padded(len(self._inputs), _FEWEST_INPUTS), _padded(len(rules), _FEWEST_RULES)
        return _layer(parts, size, size), _layer(rules, size, count)


def span_of(objective: Objective, part: Rule, width: float) -> Span | None:
    """A ramp as it is, or a threshold as a ramp over this share of the rows on its rarer side."""
    table = objective.table
    if isinstance(part, Gate):
        return None
    if isinstance(test := table.condition(part), Ramp):
        return Span(part, test.column, test.low, test.high)
    if not (width and isinstance(test, Compare)) or test.column in table.data.cuts:
        return None
    distinct, ranks = table.ranks(test.column)
    above = int(distinct.searchsorted(test.value, "right" if test.op in (">", "<=") else "left"))
    if len(distinct) < 3 or not 0 < above < len(distinct):
        return None
    # As many rows on each side, and at least the nearest value.
    below = np.cumsum(np.bincount(ranks, table.data.weights)[: len(distinct)])
    at = below[above - 1]
    reach = width * min(at, below[-1] - at)
    first, last = below.searchsorted([at - reach, at + reach])
    low, high = distinct[[min(first, above - 1), max(last, above)]].tolist()
    if not np.isfinite(high - low):
        return None
    return Span(part, test.column, *((low, high) if test.op[0] == ">" else (high, low)))


def _between(span: Span, low: float, high: float) -> Span:
    places = (low, high) if span.literal > 0 else (1 - high, 1 - low)
    start, stop = (span.start + place * (span.stop - span.start) for place in places)
    return span._replace(start=start, stop=stop)


def _parts(rule: Rule) -> tuple[Rule, ...]:
    """Parity has no graded form, so it stays whole."""
    return rule.inputs if isinstance(rule, Gate) and rule.needed != PARITY else (rule,)


def _like(rule: Rule, parts: list[Rule]) -> Rule:
    return gate(rule.needed, parts) if isinstance(rule, Gate) and len(parts) > 1 else parts[0]


def _layer(gates: Sequence[Rule], n_inputs: int, n_gates: int) -> np.ndarray:
    layer, first = np.zeros((1 + n_inputs, n_gates)), 1
    for at, rule in enumerate(gates):
        count = len(_parts(rule))
        layer[0, at] = 1 - rule.needed if isinstance(rule, Gate) and count > 1 else 0
        layer[first : (first := first + count), at] = 1
    return layer


def _padded(size: int, least: int) -> int:
    return least << (max(size - 1, 0) // least).bit_length()
