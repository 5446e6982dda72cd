"""Learning with a network whose outputs are proposals for rules: RNS and ∂𝔹 nets."""

from abc import abstractmethod
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..model.circuit import Builder, Circuit
from ..model.model import Model
from .compaction import compact, edited, fitted_model, sharpened, sized_on
from .dataset import Dataset
from .learner import Learner
from .points import rounded_model
from .pooling import pooled

# From this many rows on, a model is sized on validation rows. On fewer they are too noisy, even
# in five folds, and the price per literal does better alone.
_LARGE = 3000
# From this many on it can spare the held-out rows too, so the estimate shares its search.
_PLENTY = 10_000
_VALIDATION_SHARE, _MOST_VALIDATION = 0.15, 3000


class Proposal(NamedTuple):
    """A trained network. `votes` are its head, `(1 + outputs, classes)`, with the base first."""

    circuit: Circuit
    votes: np.ndarray
    details: dict[str, Any]


class _Draft(NamedTuple):
    circuit: Circuit
    weights: np.ndarray
    details: dict[str, Any]


class ProposingLearner(Learner):
    @abstractmethod
    def _network(self, data: Dataset) -> Proposal | None:
        """None if no condition tells any two rows apart."""

    def _fit(self, data: Dataset) -> tuple[Model, dict[str, Any]]:
        options, sample = self._options, self._sample(data)
        if not options.compact:
            network = self._proposal(data)
            return rounded_model(
                data, network.circuit, _scores(data, network.votes)
            ), network.details
        if not options.budgeted:
            fitting, validation = self._split(sample, 0.35)
            network = self._proposal(fitting)
            rules = network.circuit, _scores(data, network.votes)
            rules = pooled(fitting, validation, rules, options.budget)
            return rounded_model(data, *rules), network.details
        draft = self._draft_of_kept if self._data.n_rows >= _PLENTY else self._draft(sample)
        rules = draft.circuit, draft.weights
        if sample.n_rows >= _LARGE:
            rules = edited(sample, draft.circuit, options.budget)
        return fitted_model(data, *sharpened(sample, rules, options.budget)), draft.details

    @cached_property
    def _draft_of_kept(self) -> _Draft:
        return self._draft(self._sample(self._data.take(self._kept)))

    def _draft(self, data: Dataset) -> _Draft:
        options, automatic = self._options, self._options.max_rules == "auto"
        fitting, validation = self._split(data, 1) if automatic else (data, None)
        circuit, _, details = self._proposal(fitting)
        if validation is not None:
            return _Draft(*sized_on(validation, fitting, circuit, options.budget), details)
        return _Draft(*compact(data, circuit, options.budget), details)

    def _split(self, data: Dataset, need: float) -> tuple[Dataset, Dataset | None]:
        if data.n_rows < _LARGE:
            return data, None
        share = need * min(_VALIDATION_SHARE, _MOST_VALIDATION / data.n_rows)
        fitting, validation = data.split(1 - share, self._options.seed + 1)
        return data.take(fitting), data.take(validation)

    def _proposal(self, data: Dataset) -> Proposal:
        if (network := self._network(data.unweighted())) is not None:
            return network
        rows = (
            np.bincount(data.labels, data.weights, len(data.classes)) + 0.5
            if data.classes
            else np.ones(1)
        )
        return Proposal(Builder(data.columns).finish([]), np.log(rows)[None], {})


def _scores(data: Dataset, votes: np.ndarray) -> np.ndarray:
    """One column for each class, as the scores that a model holds."""
    if len(data.classes) != 2:
        return votes
    return np.diff(votes, axis=1) * (1 if data.positive == data.classes[1] else -1)
