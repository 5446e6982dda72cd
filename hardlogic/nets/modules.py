"""The layers of a Flax module, whatever wraps them."""

from collections.abc import Mapping
from typing import Any

import flax.linen as nn


def layers_of(net: Any, params: Any) -> list[tuple[Any, Any]]:
    """Each layer of nested Sequentials, in order, with its own parameters."""
    if not isinstance(net, nn.Sequential):
        return [(net, params)]
    return [
        pair
        for place, layer in enumerate(net.layers)
        for pair in layers_of(layer, params.get(f"layers_{place}", {}))
    ]


def params_of(variables: Any) -> Any:
    return variables.get("params", {}) if isinstance(variables, Mapping) else {}


def as_linen(net: Any, variables: Any) -> tuple[Any, Any]:
    """The module inside NNX's `ToNNX`, and its variables. Anything else stays as it is."""
    if not hasattr(net, "to_nnx__module"):
        return net, variables
    from flax import nnx  # some pairs of Flax and JAX cannot import it

    state = nnx.state(net, nnx.Param) if variables is None else variables
    params = nnx.to_pure_dict(state) if isinstance(state, nnx.State) else state
    return net.to_nnx__module, {"params": params.get("params", params)}
