"""The RNS family's scikit-learn estimators."""

from dataclasses import dataclass
from typing import Literal

from rns_jax import PAPER, Config

from ..._errors import InputError
from ..dataset import Dataset
from ..estimators import Classifier, Estimator, Regressor
from .learner import RNSLearner


@dataclass(kw_only=True, eq=False, repr=False)
class _RNS(Estimator):
    config: Config | Literal["paper"] | None = None

    def _learner(self, data: Dataset) -> RNSLearner:
        config = PAPER if self.config == "paper" else self.config
        if config is not None and not isinstance(config, Config):
            raise InputError(f'config must be an rns_jax.Config, "paper" or None, not {config!r}')
        return RNSLearner(data, self._options(config=config))


@dataclass(kw_only=True, eq=False, repr=False)
class RNSClassifier(Classifier, _RNS):
    """Learns readable rules from a raw table, with an RNS network.

    Columns may hold numbers, dates, text, Booleans and missing values, and need no preprocessing.

    Args:
        max_rules: At most this many rules. "auto" gives a model that a person can read, of at
            most 50 rules, sized on validation rows. None gives the most accurate one.
        max_literals: At most this many printed literals in all.
        max_rule_length: At most this many in any one rule.
        time_limit: Seconds after which the fit stops searching and finishes what it has. Compiling
            cannot be cut short, and the model then depends on the machine's speed.
        positive: With two classes, the one that points count towards. The default is the rarer.
        class_weight: "balanced", or a weight for each class. It shifts the probabilities.
        tune: "f1" to tune the decision for macro F1, or for each class the cost of getting one of
            its rows wrong (1 if not named). It leaves the probabilities alone.
        knowledge: Rules, cuts, special codes and trends that are known; see `Knowledge`.
        path: Also find the smaller models, as `path_`.
        config: An `rns_jax.Config`, or "paper" for `rns_jax.PAPER`. The default suits the network
            to the table's size.
        compact: False keeps the trained network as it is, with its own head rounded to points.
        checkpoint: A folder in which training is saved, and from which the same fit resumes.
        random_state: A seed, a `numpy.random.RandomState`, or None for NumPy's global one.
        verbose: Show a progress bar.

    Attributes:
        model_: The fitted `hardlogic.Model`. It makes every prediction.
        path_: With `path=True`, models from one rule upward. The last is `model_`.
        classes_: The classes, sorted.
        n_features_in_: The number of columns.
        feature_names_in_: Their names, if the table had any.

    Examples:
        >>> table = {"age": list(range(100))}
        >>> labels = ["adult" if age > 17 else "minor" for age in table["age"]]
        >>> RNSClassifier().fit(table, labels).predict({"age": [5, 60]}).tolist()
        ['minor', 'adult']
    """


@dataclass(kw_only=True, eq=False, repr=False)
class RNSRegressor(Regressor, _RNS):
    """Learns rules whose points add up to a number, in the target's units.

    It has the parameters and attributes of `RNSClassifier`, but for those about classes.

    Examples:
        >>> table = {"rooms": [1, 2, 3, 4] * 25}
        >>> rents = [900 if rooms > 2 else 500 for rooms in table["rooms"]]
        >>> RNSRegressor().fit(table, rents).predict({"rooms": [1, 4]}).tolist()
        [500.0, 900.0]
    """
