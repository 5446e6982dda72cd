"""The RNS family's estimators."""

from dataclasses import dataclass
from typing import Any, Literal

from rns_jax import AUTHORS, PAPER, Config

from .._errors import InputError
from ..learn.networks.rns import RNSFamily
from .base import Classifier, Estimator, Regressor
from .docstrings import complete_docstring


@dataclass(kw_only=True, eq=False, repr=False)
class _RNS(Estimator):
    config: Config | Literal["paper", "authors"] | None = None

    def _own_options(self) -> dict[str, Any]:
        config: Any = self.config
        if isinstance(config, str):
            config = {"paper": PAPER, "authors": AUTHORS}.get(config, config)
        if config is not None and not isinstance(config, Config):
            raise InputError(
                f'config must be an rns_jax.Config, "paper", "authors" or None, not {config!r}'
            )
        return {"family": RNSFamily(config)}


@complete_docstring
@dataclass(kw_only=True, eq=False, repr=False)
class RNSClassifier(Classifier, _RNS):
    """Learns readable rules from a raw table, with an RNS network.

    The neurons of a rule network with selective logical operators (RNS) each learn their inputs,
    and whether to be an AND or an OR of them.

    Args:
        config: The network's size and training, as an `rns_jax.Config`, or "paper" or "authors" for
            `rns_jax.PAPER` or `rns_jax.AUTHORS`. None suits them to the table's size.

    Examples:
        >>> table = {"age": list(range(100)), "smokes": [False, True] * 50}
        >>> risk = ["low", "low"] * 25 + ["low", "high"] * 25  # high for older smokers
        >>> fitted = RNSClassifier().fit(table, risk)
        >>> fitted.predict({"age": [20, 80], "smokes": [True, True]}).tolist()
        ['low', 'high']
    """


@complete_docstring
@dataclass(kw_only=True, eq=False, repr=False)
class RNSRegressor(Regressor, _RNS):
    """Learns readable rules whose points add up to a number, with an RNS network.

    The neurons of a rule network with selective logical operators (RNS) each learn their inputs,
    and whether to be an AND or an OR of them.

    Args:
        config: The network's size and training, as an `rns_jax.Config`, or "paper" or "authors" for
            `rns_jax.PAPER` or `rns_jax.AUTHORS`. None suits them to the table's size.

    Examples:
        >>> table = {"rooms": [1, 2, 3, 4] * 25}
        >>> rents = [900 if rooms > 2 else 500 for rooms in table["rooms"]]
        >>> RNSRegressor().fit(table, rents).predict({"rooms": [1, 4]}).tolist()
        [500.0, 900.0]
    """
