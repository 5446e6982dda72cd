"""Random networks and formulas, and a forward pass that shares no code with the library."""

import numpy as np
from hypothesis import strategies as st

from lnn import Layer

NAMES = ["x1", "x2", "x3", "x4"]


def integer_network(seed, inputs=4, outputs=1):
    """Biases are drawn from where a neuron is not constant, and a step beyond."""
    rng = np.random.default_rng(seed)
    layers, width = [], inputs
    for kind in [*rng.choice(["plain", "residual"], rng.integers(0, 4)), "output"]:
        neurons = {"plain": rng.integers(2, 6), "residual": width, "output": outputs}[kind]
        weights = rng.integers(-1, 2, (neurons, width))
        bias = rng.integers(-(weights > 0).sum(axis=1), (weights < 0).sum(axis=1) + 1)
        merge = rng.choice([-2, -1, -1, -1, 0, 0, 0, 1], neurons) if kind == "residual" else None
        layers.append(Layer(weights, bias, merge))
        width = neurons
    return tuple(layers)


def numpy_forward(network, x):
    for weights, bias, merge in network:
        inner = np.clip(x @ np.asarray(weights, float).T + np.asarray(bias, float), 0, 1)
        x = inner if merge is None else np.clip(inner + x + np.asarray(merge, float), 0, 1)
    return x


def points(variables=4):
    """The three-valued table, then random points."""
    table = np.indices((3,) * variables).reshape(variables, -1).T / 2
    return np.vstack([table, np.random.default_rng(0).random((100, variables))])


def _joined(parts):
    def join(symbol, function, most):
        def build(items):
            text = "(" + f" {symbol} ".join(text for text, _ in items) + ")"
            return text, function(*(value for _, value in items))

        return st.lists(parts, min_size=2, max_size=most).map(build)

    def threshold(count, items):
        text = f"at_least({count}; {', '.join(text for text, _ in items)})"
        return text, np.clip(sum(value for _, value in items) - count + 1, 0, 1)

    return st.one_of(
        parts.map(lambda part: (f"~{part[0]}", 1 - part[1])),
        join("&", lambda *values: np.maximum(0, sum(values) - len(values) + 1), 3),
        join("|", lambda *values: np.minimum(1, sum(values)), 3),
        join("->", lambda a, b: np.minimum(1, 1 - a + b), 2),
        join("<->", lambda a, b: 1 - abs(a - b), 2),
        st.builds(threshold, st.integers(0, 4), st.lists(parts, min_size=1, max_size=5)),
    )


_LEAVES = [*zip(NAMES, points().T, strict=True)] * 3
_LEAVES += [(str(value), np.full(len(points()), float(value))) for value in (0, 1)]
# A formula's text, and its values on `points()`.
formulas = st.recursive(
    st.integers(0, len(_LEAVES) - 1).map(_LEAVES.__getitem__), _joined, max_leaves=12
)
