"""The Łukasiewicz family's scikit-learn estimator."""

from typing import Literal

import numpy as np
from sklearn.utils.validation import check_is_fitted

import lnn

from ..._errors import InputError, listing
from ..._knowledge import Knowledge
from ...table.labels import Label
from ..dataset import Dataset
from ..estimators import Classifier
from .formulas import formulas_of
from .learner import LukasiewiczLearner
from .paper import STRATEGIES


class LukasiewiczClassifier(Classifier):
    """Learns ANDs, ORs and "at least k of" rules from a raw table, with Łukasiewicz networks.

    Columns may hold numbers, text, Booleans and missing values, and need no preprocessing.

    Args:
        max_rules: At most this many rules. "auto" gives a model that a person can read, of at
            most 50 rules, and None the most accurate one.
        max_literals: At most this many printed literals in all.
        positive: With two classes, the one that points count towards. The default is the rarer.
        knowledge: Rules, cuts, special codes and trends that are known; see `Knowledge`.
        graded: Read numbers through ramps from 0 to 1, not thresholds, so that a rule can hold
            in part.
        strategy: "gradual", or one of the paper's far weaker baselines: "lm", "ste", "proximal".
        compact: False keeps the best crystallized network as it is, and only fits its points.
        random_state: A seed, a `numpy.random.RandomState`, or None for NumPy's global one.
        verbose: Show a progress bar.

    Attributes:
        model_: The fitted `hardlogic.Model`. It makes every prediction.
        classes_: The classes, sorted.
        n_features_in_: The number of columns.
        feature_names_in_: Their names, if the table had any.

    Examples:
        >>> votes = np.random.default_rng(0).random((200, 3)) < 0.5
        >>> table = dict(zip("abc", votes.T))
        >>> fitted = LukasiewiczClassifier().fit(table, votes.sum(axis=1) >= 2)
        >>> fitted.model_.n_rules, fitted.model_.n_literals
        (1, 3)
    """

    def __init__(
        self,
        *,
        max_rules: int | Literal["auto"] | None = "auto",
        max_literals: int | None = None,
        positive: Label | None = None,
        knowledge: Knowledge | None = None,
        graded: bool = False,
        strategy: Literal["gradual", "lm", "ste", "proximal"] = "gradual",
        compact: bool = True,
        random_state: int | np.random.RandomState | None = 0,
        verbose: bool = False,
    ) -> None:
        self.max_rules = max_rules
        self.max_literals = max_literals
        self.positive = positive
        self.knowledge = knowledge
        self.graded = graded
        self.strategy = strategy
        self.compact = compact
        self.random_state = random_state
        self.verbose = verbose

    @property
    def formulas_(self) -> list[lnn.Formula]:
        """The model's rules as formulas, whose variables are named by the conditions' text."""
        check_is_fitted(self)
        return formulas_of(self.model_.circuit)

    def _learner(self, data: Dataset) -> LukasiewiczLearner:
        if self.strategy not in (known := ("gradual", *STRATEGIES)):
            raise InputError(f"strategy must be one of {listing(known)}, not {self.strategy!r}")
        options = self._options(config=self.strategy, graded=self.graded, compact=self.compact)
        return LukasiewiczLearner(data, options)
