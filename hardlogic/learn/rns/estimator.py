"""The RNS family's scikit-learn estimator."""

from typing import Literal

import numpy as np

from rns_jax import PAPER, Config

from ..._errors import InputError
from ..._knowledge import Knowledge
from ...table.labels import Label
from ..dataset import Dataset
from ..estimators import Classifier
from .learner import RNSLearner


class RNSClassifier(Classifier):
    """Learns readable rules from a raw table, with an RNS network.

    Columns may hold numbers, text, Booleans and missing values, and need no preprocessing.

    Args:
        max_rules: At most this many rules. "auto" gives a model that a person can read, of at
            most 50 rules, and None the most accurate one.
        max_literals: At most this many printed literals in all.
        positive: With two classes, the one that points count towards. The default is the rarer.
        knowledge: Rules, cuts, special codes and trends that are known; see `Knowledge`.
        config: An `rns_jax.Config`, or "paper" for `rns_jax.PAPER`. The default suits the network
            to the table's size.
        compact: False keeps the trained network as it is, with its own head rounded to points.
        random_state: A seed, a `numpy.random.RandomState`, or None for NumPy's global one.
        verbose: Show a progress bar.

    Attributes:
        model_: The fitted `hardlogic.Model`. It makes every prediction.
        classes_: The classes, sorted.
        n_features_in_: The number of columns.
        feature_names_in_: Their names, if the table had any.

    Examples:
        >>> table = {"age": list(range(100))}
        >>> labels = ["adult" if age > 17 else "minor" for age in table["age"]]
        >>> RNSClassifier().fit(table, labels).predict({"age": [5, 60]}).tolist()
        ['minor', 'adult']
    """

    def __init__(
        self,
        *,
        max_rules: int | Literal["auto"] | None = "auto",
        max_literals: int | None = None,
        positive: Label | None = None,
        knowledge: Knowledge | None = None,
        config: Config | Literal["paper"] | None = None,
        compact: bool = True,
        random_state: int | np.random.RandomState | None = 0,
        verbose: bool = False,
    ) -> None:
        self.max_rules = max_rules
        self.max_literals = max_literals
        self.positive = positive
        self.knowledge = knowledge
        self.config = config
        self.compact = compact
        self.random_state = random_state
        self.verbose = verbose

    def _learner(self, data: Dataset) -> RNSLearner:
        config = PAPER if self.config == "paper" else self.config
        if config is not None and not isinstance(config, Config):
            raise InputError(f'config must be an rns_jax.Config, "paper" or None, not {config!r}')
        return RNSLearner(data, self._options(config=config, compact=self.compact))
