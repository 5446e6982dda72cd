"""The ∂𝔹 family's scikit-learn estimator."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import flax.linen as nn

from .._errors import InputError
from ..learn.networks.dbnet import DBNetFamily
from .base import Classifier
from .docstrings import complete_docstring


@complete_docstring
@dataclass(kw_only=True, eq=False, repr=False)
class DBNetClassifier(Classifier):
    """Learns readable rules from a raw table, with a ∂𝔹 net.

    A ∂𝔹 net trains on real numbers, and makes the same decisions once they are rounded to bits.

    Args:
        compact: Search for a small model, starting from the net's rules. False keeps every gate
            and vote of the net, so the model predicts just as it does.
        body: A Flax module of `dbnets` layers from the bits of the conditions, `(rows, n)`, to the
            bits that vote, `(rows, k)`. None is one layer of `dbnets.Clauses`.
        epochs: Passes over the rows. None makes one to three thousand steps.

    Examples:
        >>> table = {"a": [False, False, True, True] * 25, "b": [False, True] * 50}
        >>> labels = ["same", "other", "other", "same"] * 25
        >>> DBNetClassifier().fit(table, labels).score(table, labels)
        1.0
    """

    body: nn.Module | None = None
    epochs: int | None = None

    def _own_options(self) -> dict[str, Any]:
        body, epochs = self.body, self.epochs
        if body is not None and not isinstance(body, nn.Module):
            raise InputError(f"body must be a Flax module of dbnets layers or None, not {body!r}")
        whole = isinstance(epochs, Integral) and not isinstance(epochs, bool)
        if epochs is not None and not (whole and epochs >= 1):
            raise InputError(f"epochs must be a whole number of at least 1 or None, not {epochs!r}")
        return {"family": DBNetFamily(body, epochs)}
