"""The Łukasiewicz family's scikit-learn estimator."""

from dataclasses import dataclass
from typing import Any, Literal

from sklearn.utils.validation import check_is_fitted

import lnn

from .._errors import InputError, listing
from ..learn.networks.lukasiewicz import STRATEGIES, LukasiewiczFamily
from .base import Classifier
from .docstrings import complete_docstring
from .formulas import formulas_of


@complete_docstring
@dataclass(kw_only=True, eq=False, repr=False)
class LukasiewiczClassifier(Classifier):
    """Learns ANDs, ORs and "at least k of" rules from a raw table, with Łukasiewicz networks.

    Training moves a network's weights to −1, 0 or 1, which is called crystallizing it. Each neuron
    is then a formula.

    Args:
        graded: Let rules have ramps, and so hold in part, as in `RuleClassifier`. The networks then
            read numbers through ramps too.
        compact: Search for a small model, starting from the networks' rules. False keeps the best
            crystallized network as it is, and only fits its points.
        strategy: How to crystallize: "gradual", or one of the paper's far weaker baselines, "lm"
            (Levenberg-Marquardt), "ste" (straight-through estimator) or "proximal". Their network
            is kept whole, unless there is a size limit or knowledge to obey.

    Attributes:
        formulas_: A list of the model's rules, each as an `lnn.Formula`.

    Examples:
        >>> import numpy as np
        >>> votes = np.random.default_rng(0).random((200, 3)) < 0.5
        >>> table = dict(zip("abc", votes.T))
        >>> fitted = LukasiewiczClassifier().fit(table, votes.sum(axis=1) >= 2)
        >>> fitted.model_.n_rules, fitted.model_.n_literals
        (1, 3)
    """

    graded: bool = False
    strategy: Literal["gradual", "lm", "ste", "proximal"] = "gradual"

    @property
    def formulas_(self) -> list[lnn.Formula]:
        """The model's rules as formulas, whose variables are named by the conditions' text."""
        check_is_fitted(self)
        return formulas_of(self.model_.circuit)

    def _own_options(self) -> dict[str, Any]:
        if self.strategy not in STRATEGIES:
            raise InputError(
                f"strategy must be one of {listing(STRATEGIES)}, not {self.strategy!r}"
            )
        limits = self.max_literals, self.max_rule_length, self.min_coverage, self.knowledge
        searches = self.strategy == "gradual" or self.max_rules not in ("auto", None) or any(limits)
        own = {"family": LukasiewiczFamily(self.strategy), "graded": self.graded}
        return own | {"compact": self.compact and searches}
