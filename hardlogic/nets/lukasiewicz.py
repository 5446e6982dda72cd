"""A crystallized Łukasiewicz network as gates and a head."""

from collections.abc import Mapping, Sequence
from typing import Any

import flax.linen as nn
import numpy as np

import lnn

from .._errors import InputError
from .lowered import Lowered
from .modules import layers_of

LUKASIEWICZ = lnn.LNN, lnn.LukasiewiczLayer, lnn.ResidualBlock


def lower_lukasiewicz(net: nn.Module | None, variables: Any) -> Lowered:
    """`variables` are those of the module, or layers, or a strategy's state."""
    network, head = variables, None
    if hasattr(variables, "crystallized"):
        network = variables.crystallized
        if getattr(variables, "head", None) is not None:
            head = dense_head(*variables.head)
        elif getattr(variables, "rest", None) is not None:
            raise InputError(
                "this state is of a module with float layers, which may follow its LNN; give the "
                "module and the state's `variables` to dbnets.split_front_end"
            )
    elif net is not None and not isinstance(net, lnn.LNN):
        network, head = _parts(layers_of(net, variables["params"]))
    gates = lnn.to_gates(network)
    n_inputs, n_outputs = gates[0].weights.shape[1], len(gates[-1].bias)
    if head is None:
        scores = np.eye(1 + n_outputs, n_outputs, -1, int)
    else:
        kernel = np.asarray(head["kernel"], np.float64)
        scores = np.vstack([head.get("bias", np.zeros(kernel.shape[1])), kernel])
    # More outputs stay apart, as the scores of so many classes. Two would become their difference.
    separate = head is None and n_outputs == 2 and not _opposite(network, n_inputs)
    return Lowered(gates, scores, n_inputs, n_inputs, graded=True, separate_bits=separate)


def _parts(layers: list[tuple[Any, Any]]) -> tuple[list[Any], Any]:
    """The network in these modules, and the parameters of a last Dense layer, or None."""
    head = layers.pop()[1] if isinstance(layers[-1][0], nn.Dense) else None
    network = []
    for layer, params in layers:
        if not isinstance(layer, LUKASIEWICZ):
            raise InputError("only one Dense layer can follow an LNN, and nothing an RNS")
        whole = isinstance(layer, lnn.LNN)
        network += [params[f"layer_{depth}"] for depth in range(len(params))] if whole else [params]
    return network, head


def _opposite(network: Any, n_inputs: int) -> bool:
    """Whether exactly one of two outputs holds, on a sample of rows of every density."""
    rng = np.random.default_rng(0)
    bits = rng.random((1024, n_inputs)) < rng.random((1024, 1))
    return bool((lnn.forward(network, bits).sum(axis=1) == 1).all())


def dense_head(weights: Any, bias: Any) -> dict[str, np.ndarray]:
    """The head of `lnn.gradual`, which reads `h − ½`, as the parameters of a Dense layer."""
    kernel = np.asarray(weights, np.float64).T
    return {"kernel": kernel, "bias": np.asarray(bias) - kernel.sum(axis=0) / 2}


def rebuild(layers: Sequence[Sequence[Any]], head: Mapping[str, Any]) -> tuple[nn.Sequential, Any]:
    network = [lnn.Layer(*layer) for layer in layers]
    widths = tuple(len(layer.bias) for layer in network if layer.merge is None)
    body = {
        f"layer_{depth}": {name: part for name, part in layer._asdict().items() if part is not None}
        for depth, layer in enumerate(network)
    }
    net = lnn.LNN(widths, blocks=len(network) - len(widths)), nn.Dense(len(head["bias"]))
    return nn.Sequential(net), {"params": {"layers_0": body, "layers_1": dict(head)}}
