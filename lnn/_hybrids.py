"""A Flax module with an `LNN` inside it, taken apart into that network and the rest."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import flax.linen as nn
import jax
from flax.core import unfreeze
from flax.traverse_util import empty_node, flatten_dict, unflatten_dict

from ._modules import LNN
from ._network import Network, as_network, forward


class Parts(NamedTuple):
    """The network, its inputs, and the other variables, with `{}` in the network's place."""

    network: Network
    inputs: jax.Array
    rest: dict[str, Any]


def initialize(module: nn.Module, key: jax.Array, x: Any) -> Parts:
    calls = []

    def note(lnn: LNN, inputs: Any, call: Callable[[], Any]) -> Any:
        calls.append((lnn.path, inputs))
        return call()

    with _around_lnn(note):
        variables = flatten_dict(unfreeze(module.init(key, x)))
    if len({path for path, _ in calls}) != 1:
        raise ValueError(f"the module must hold one LNN, but calls {len(calls)}")
    place, inputs = ("params", *calls[0][0]), calls[0][1]
    own = {path[len(place) :]: v for path, v in variables.items() if path[: len(place)] == place}
    rest = {path: value for path, value in variables.items() if path[: len(place)] != place}
    return Parts(
        as_network(unflatten_dict(own)), inputs, unflatten_dict(rest | {place: empty_node})
    )


def apply(
    module: nn.Module,
    network: Network,
    rest: Mapping[str, Any],
    key: jax.Array,
    x: Any,
    leak_of: Callable[[LNN], Any],
) -> tuple[jax.Array, bool, Any]:
    """The module's output, whether that is the network's own, and the updated collections."""
    outputs = []

    def replaced(lnn: LNN, inputs: Any, _: Any) -> jax.Array:
        outputs.append(forward(network, inputs, leak=leak_of(lnn)))
        return outputs[-1]

    changing = [name for name in rest if name != "params"]
    with _around_lnn(replaced):
        output, updates = module.apply(rest, x, rngs={"dropout": key}, mutable=changing)
    return output, output is outputs[-1], unfreeze(updates)


def joined(network: Network, rest: Mapping[str, Any] | None) -> dict[str, Any]:
    """The module's variables again. With no `rest`, they are those of an `LNN`."""
    own = {
        f"layer_{depth}": {name: part for name, part in layer._asdict().items() if part is not None}
        for depth, layer in enumerate(network)
    }
    flat = flatten_dict(dict(rest or {"params": {}}), keep_empty_nodes=True)
    return unflatten_dict({path: own if v is empty_node else v for path, v in flat.items()})


def _around_lnn(wrapper: Callable[[LNN, Any, Callable[[], Any]], Any]) -> Any:
    def intercept(call: Callable[..., Any], args: Any, kwargs: Any, context: Any) -> Any:
        if not isinstance(context.module, LNN) or context.method_name != "__call__":
            return call(*args, **kwargs)
        inputs = args[0] if args else kwargs["x"]
        return wrapper(context.module, inputs, lambda: call(inputs))

    return nn.intercept_methods(intercept)
