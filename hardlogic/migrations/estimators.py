"""The parameters of pickled estimators.

A parameter or a field that a pickle lacks needs nothing here: it takes its class's default.
"""

from typing import Any


def rule_estimator_state(state: dict[str, Any]) -> dict[str, Any]:
    """`family=None` was another way to write "auto"."""
    if state.get("family") is None:
        return state | {"family": "auto"}
    return state
