"""Applying a module that has an `RNS` somewhere inside it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import flax.linen as nn
import jax

from ._network import RNS, Variables


class Applied(NamedTuple):
    """A module's output, the collections that it changed, and each `RNS` that it called."""

    scores: jax.Array
    updates: Any
    networks: list[tuple[RNS, Variables]]


def apply(
    net: Any,
    variables: Any,
    x: Any,
    numbers: Any = None,
    key: jax.Array | None = None,
    dropout: Any = None,
    mutable: Any = False,
) -> Applied:
    networks: dict[Any, tuple[RNS, Variables]] = {}

    def watch(call: Callable[..., Any], args: Any, kwargs: Any, context: Any) -> Any:
        module = context.module
        if not isinstance(module, RNS) or context.method_name != "__call__":
            return call(*args, **kwargs)
        scores = call(*args, **kwargs | ({} if dropout is None else {"dropout": dropout}))
        own = nn.unbox(module.variables)
        networks[id(own["params"]["head"]["kernel"])] = module, own  # once, if it is shared
        return scores

    inputs = (x,) if numbers is None else (x, numbers)
    with nn.intercept_methods(watch):
        if isinstance(net, nn.Module):
            rngs = {} if key is None else {"dropout": key}
            output: Any = net.apply(variables, *inputs, rngs=rngs, mutable=mutable)
        else:
            output = _nnx_module(net, variables, mutable)(*inputs)
    scores, updates = (output, {}) if mutable is False else output
    return Applied(scores, updates, list(networks.values()))


def _nnx_module(net: Any, state: Any, mutable: Any) -> Any:
    from flax import nnx  # some pairs of Flax and JAX cannot import it

    if not isinstance(net, nnx.Module):
        raise ValueError(f"net must be a Flax module, not {type(net).__name__}")
    if mutable is not False:
        raise ValueError("an NNX module updates itself, so leave out mutable, and pass no state")
    if state is not None:
        net = nnx.clone(net)
        nnx.update(net, state)
    return net
