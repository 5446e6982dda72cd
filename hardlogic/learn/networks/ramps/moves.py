"""The move of the search that trains ramps, and a graded model by way of it."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...search.moves import descend
from ...search.objective import Objective, State
from ...search.path import Path, follow_path
from ...search.stepwise import exchange
from ...search.stopping import leaves_signal
from .network import Network, Span, span_of
from .settings import Settings
from .sharpening import refit, sharpen, short_ramp


@dataclass(frozen=True)
class Softener:
    """`run` is `train.run`, with a fit's time limit and its cache of compiled code."""

    run: Callable[..., Any]
    seed: int = 0
    settings: Settings = field(default_factory=Settings)

    def soften(self, objective: Objective, state: State, *, last: bool = False) -> State:
        """Train all ramps, and all thresholds as ramps. Those that do not pay become sharp, and the
        state never gets worse. The `last` time, only ramps move, and slowly."""
        network = Network(objective, state, self.settings, thresholds=not last)
        if objective.constraints.late or not any(network.spans):
            return state
        spans = network.train(self.run, self.seed, self.settings.last_pace if last else 1)
        ramps = [span and short_ramp(objective, span, self.settings.slack) for span in spans]
        limits = replace(objective.constraints, literals=math.inf, length=math.inf)
        roomy = replace(objective, constraints=limits)
        # Rules that only made a staircase go first, since they hide what a ramp is worth.
        trial = exchange(roomy, refit(roomy, state, network.map_inputs(ramps)), ())
        trial = exchange(objective, sharpen(objective, trial), ())
        fits = objective.within_budget(trial.rules)
        return min(state, trial, key=objective) if fits else state

    def straighten(self, objective: Objective, state: State) -> State:
        """Try one ramp in place of each column's staircase. No small step leads there."""
        staircases, others = defaultdict(list), list(state.rules[: objective.constraints.n_kept])
        for at in range(len(others), len(state.rules)):
            rule, weight = state.rules[at], state.weights[1 + at]
            if span := span_of(objective, rule, self.settings.first_width):
                trend = np.sign(weight * span.literal * (span.stop - span.start))
                staircases[span.column, *trend.tolist()].append(span)
            else:
                others.append(rule)
        for (column, *_), spans in staircases.items():
            ends = [end for span in spans for end in (span.start, span.stop)]
            whole = short_ramp(objective, Span(1, column, min(ends), max(ends)), 0)
            others.append(whole if len(spans) > 1 else spans[0].literal)
        trial = objective.fit(list(dict.fromkeys(others)))
        if len(trial.rules) == len(state.rules) or not objective.within_budget(trial.rules):
            return self.soften(objective, state)
        trial = self.soften(objective, sharpen(objective, trial))
        return self.soften(objective, min(state, descend(objective, trial, 1), key=objective))

    def regrow(self, crisp: Path) -> Path:
        """Rules are softened as they are added, so that one ramp stands where a crisp search has
        built a staircase. Exact logic is better softened as it is."""
        objective, own = crisp.objective, crisp.state.rules[crisp.objective.constraints.n_kept :]
        empty = objective.fit(objective.kept_rules())
        grown = follow_path(objective, empty, pool=own, move=self.soften).state
        # At a weak penalty a staircase would win by fitting chance, so its steps pay in full.
        fair = replace(objective, penalty=objective.per_literal)
        state = min(self.straighten(fair, crisp.state), grown, key=fair)
        return Path(objective, state, [])

    def polish(self, path: Path) -> Path:
        return path._replace(state=self.soften(path.objective, path.state, last=True))

    def prefer_significant(self, path: Path, strict: Objective) -> Path:
        """Only the significant rules, if those leave nothing to explain. The weak rules of a crisp
        search may be no more than the slope of a ramp."""
        state = strict.fit(path.state.rules)
        if not strict.within_budget(state.rules):
            return path
        state = self.straighten(strict, descend(strict, state, 2))
        has_ramps = any(map(strict.table.is_graded, state.rules))
        return Path(strict, state) if has_ramps and not leaves_signal(strict, state) else path
