"""Nets that start with ordinary float layers and end in logic, of any family."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from ._fixed_layers import Reshape
from ._images import Patches
from ._layer import Layer, Variables
from ._recurrent import Recurrent

_NO_VARIABLES = "to_nnx__", "_pytree__"  # the wrapper's own attributes


class Split(NamedTuple):
    """A net cut in two: `head.apply(variables, features(x))` is the whole net's output on `x`.

    Attributes:
        features: The float layers with their weights, from a batch of inputs to the head's.
        head: The logic, a net that lowers like any other.
        variables: The head's weights.
    """

    features: Callable[[ArrayLike], jax.Array]
    head: nn.Sequential
    variables: Variables


def split_front_end(net: Any, variables: Variables = None, at: int | None = None) -> Split:
    """Cut a net between its float layers and its logic, so that the logic can become gates.

    Args:
        net: A `Sequential` of float layers and functions, then logic: this library's layers, an
            `rns_jax.RNS`, or an `lnn.LNN` that a `Dense` may follow. In NNX, that `Sequential`
            inside `ToNNX`, or an `nnx.Sequential` whose logic is inside `ToNNX`.
        variables: The weights of the whole net. An NNX module needs none.
        at: The position of the head's first layer. With None the head is all the logic at the end
            of `net`. Give it if the head has a module of your own.

    Returns:
        A named tuple of `features`, a function that applies the float layers to a batch, `head`,
        the logic as a Linen `Sequential`, and `variables`, the head's weights.
        `head.apply(variables, features(x))` is the whole net's output at inference: BatchNorm uses
        its running averages, and dropout is off. This library's layers read a feature as true above
        ½, unless the first is an `Encoder`. An RNS reads it as true above 0.

    Examples:
        >>> import dbnets
        >>> net = nn.Sequential([nn.Dense(4), nn.sigmoid, dbnets.Clauses(6), dbnets.Votes(2)])
        >>> variables = jax.eval_shape(net.init, jax.random.key(0), jnp.zeros((1, 9)))
        >>> len(split_front_end(net, variables).head.layers)
        2
    """
    if not isinstance(net, nn.Module) and _is_nnx(net):
        return _split_nnx(net, variables, at)
    if not isinstance(net, nn.Sequential):
        raise ValueError(f"net must be a Sequential of Linen or NNX, not {type(net).__name__}")
    if not isinstance(variables, Mapping):
        raise ValueError(f"a Linen net needs its variables, not {type(variables).__name__}")
    layers = list(net.layers)
    at = _start_of_head(layers, at)
    # Flax names a Sequential's layers by position, and the head's now count from 0.
    names = {f"layers_{place}": f"layers_{place - at}" for place in range(at, len(layers))}
    of_head = {
        collection: {names[name]: value for name, value in tree.items() if name in names}
        for collection, tree in variables.items()
    }

    def features(x: ArrayLike) -> jax.Array:
        with nn.intercept_methods(_at_inference):
            return jnp.asarray(nn.Sequential(layers[:at]).apply(variables, x))

    return Split(features, nn.Sequential(layers[at:]), of_head)


def _is_nnx(net: object) -> bool:
    return any(base.__module__.startswith("flax.nnx") for base in type(net).__mro__)


def _split_nnx(net: Any, state: Any, at: int | None) -> Split:
    from flax import nnx  # some pairs of Flax and JAX cannot import it

    def variables_of(wrapper: Any) -> Variables:
        own = {name: v for name, v in vars(wrapper).items() if not name.startswith(_NO_VARIABLES)}
        return nnx.bridge.variables.nnx_attrs_to_linen_vars(own)

    net = nnx.clone(net)
    if state is not None:
        nnx.update(net, state)
    if isinstance(net, nnx.bridge.ToNNX):
        return split_front_end(net.to_nnx__module, variables_of(net), at)
    if not isinstance(net, nnx.Sequential):
        raise ValueError(f"net must be a Sequential of Linen or NNX, not {type(net).__name__}")
    net.eval()
    layers = list(net.layers)
    unwrapped = [getattr(layer, "to_nnx__module", layer) for layer in layers]
    at = _start_of_head(unwrapped, at)
    of_head: dict[str, Any] = {"params": {}}
    for place, layer in enumerate(layers[at:]):
        if not isinstance(layer, nnx.bridge.ToNNX):
            raise ValueError(f"every layer of the head must be inside ToNNX, unlike {at + place}")
        for collection, tree in variables_of(layer).items():
            of_head.setdefault(collection, {})[f"layers_{place}"] = tree
    front = nnx.Sequential(*layers[:at])

    def features(x: ArrayLike) -> jax.Array:
        with nn.intercept_methods(_at_inference):
            return nnx.clone(front)(jnp.asarray(x))  # under jit, only a copy may draw keys

    return Split(features, nn.Sequential(unwrapped[at:]), of_head)


def _start_of_head(layers: Sequence[object], at: int | None) -> int:
    if at is None:
        at = _start_of_logic(layers)
    if not 0 < at < len(layers):
        raise ValueError(
            f"the net needs float layers and then logic, but its head would start at {at} of "
            f"{len(layers)} layers; `at` says where it starts"
        )
    return at


def _start_of_logic(layers: Sequence[object]) -> int:
    start = len(layers)
    if start > 1 and isinstance(layers[-1], nn.Dense):
        before = layers[-2]
        if _is_logic(before) and not isinstance(before, Layer | Patches | Recurrent | Reshape):
            start -= 1  # the scores of an LNN
    while start and _is_logic(layers[start - 1]):
        start -= 1
    return start


def _is_logic(layer: object) -> bool:
    if isinstance(layer, nn.Sequential):
        return _start_of_logic(layer.layers) == 0
    return isinstance(layer, Patches | Reshape) or getattr(type(layer), "is_logic", False)


def _at_inference(call: Callable[..., Any], args: Any, kwargs: Any, context: Any) -> Any:
    for kind, switch in ((nn.BatchNorm, "use_running_average"), (nn.Dropout, "deterministic")):
        if isinstance(context.module, kind) and context.method_name == "__call__":
            # Flax takes the switch from the module or the call, not both. This module is a copy.
            object.__setattr__(context.module, switch, None)
            args, kwargs = args[:1], kwargs | {switch: True}
    return call(*args, **kwargs)
