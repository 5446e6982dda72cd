"""The ∂𝔹 family's scikit-learn estimator."""

from numbers import Integral
from typing import Literal

import flax.linen as nn
import numpy as np

from ..._errors import InputError
from ...table.labels import Label
from ..dataset import Dataset
from ..estimators import Classifier
from .learner import DBNetLearner
from .network import Settings


class DBNetClassifier(Classifier):
    """Learns readable rules from a raw table, with a ∂𝔹 net.

    It takes the same tables as `RNSClassifier` and has the same attributes, `model_` among them.

    Args:
        max_rules: The most rules to keep: "auto" for up to 50, or None for the best accuracy.
        max_literals: The most literals to print.
        positive: Of two classes, the one that points count towards, if not the rarer.
        body: A net of `dbnets` layers from the bits of the conditions, `(rows, n)`, to the bits
            that vote, `(rows, k)`. The default is one layer of `dbnets.Clauses`.
        epochs: Passes over the rows. The default makes one to three thousand steps.
        compact: False keeps every gate and vote of the net, so the model predicts just as it does.
        random_state: A seed, a `numpy.random.RandomState`, or None for NumPy's global one.
        verbose: Show a progress bar.

    Examples:
        >>> table = {"a": [False, False, True, True] * 25, "b": [False, True] * 50}
        >>> labels = ["same", "other", "other", "same"] * 25
        >>> DBNetClassifier().fit(table, labels).score(table, labels)
        1.0
    """

    def __init__(
        self,
        *,
        max_rules: int | Literal["auto"] | None = "auto",
        max_literals: int | None = None,
        positive: Label | None = None,
        body: nn.Module | None = None,
        epochs: int | None = None,
        compact: bool = True,
        random_state: int | np.random.RandomState | None = 0,
        verbose: bool = False,
    ) -> None:
        self.max_rules, self.max_literals, self.compact = max_rules, max_literals, compact
        self.body, self.epochs = body, epochs
        self.positive, self.random_state, self.verbose = positive, random_state, verbose

    def _learner(self, data: Dataset) -> DBNetLearner:
        body, epochs = self.body, self.epochs
        if body is not None and not isinstance(body, nn.Module):
            raise InputError(f"body must be a Flax module of dbnets layers or None, not {body!r}")
        whole = isinstance(epochs, Integral) and not isinstance(epochs, bool)
        if epochs is not None and not (whole and epochs >= 1):
            raise InputError(f"epochs must be a whole number of at least 1 or None, not {epochs!r}")
        options = self._options(config=Settings(body, epochs), compact=self.compact)
        return DBNetLearner(data, options)
