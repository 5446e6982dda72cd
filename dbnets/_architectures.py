"""Ready classifiers. Each is a plain `Sequential` from bits to votes."""

from collections.abc import Sequence
from typing import Any

import flax.linen as nn

from ._convolution import ConvClauses
from ._counting import AtLeast, Clauses, WeightedVotes
from ._fixed_layers import Reshape
from ._gates import ConvGates, Gates
from ._heads import Votes
from ._images import OrPool, Patches
from ._lookup import Lookup
from ._weights import bernoulli, uniform


def gate_net(widths: Sequence[int], classes: int, **options: Any) -> nn.Sequential:
    """Make a logic gate network: layers of `Gates` under `Votes`.

    Args:
        widths: The gates of each layer. The last is a multiple of `classes`.
        classes: The number of classes.
        options: For every `Gates`, such as `choices` and `noise`.

    Returns:
        A net from `(..., n)` to `(..., classes)`.
    """
    layers = [Gates(width, **options) for width in _each_layer(widths, "widths")]
    return nn.Sequential([*layers, Votes(classes)])


def conv_gate_net(
    channels: Sequence[int], widths: Sequence[int], classes: int, **options: Any
) -> nn.Sequential:
    """Make a convolutional logic gate network: stages of `ConvGates` and `OrPool`, then `gate_net`.

    A stage has trees of three levels on padded windows of 3 × 3, and halves the image's sides.

    Args:
        channels: The trees of each stage.
        widths: The gates of each layer after them. The last is a multiple of `classes`.
        classes: The number of classes.
        options: For every `ConvGates` and `Gates`, such as `choices` and `noise`.

    Returns:
        A net from `(..., height, width, channels)` to `(..., classes)`.
    """
    stages: list[nn.Module] = []
    for trees in _each_layer(channels, "channels"):
        stages += [ConvGates(trees, padding=1, depth=3, **options), OrPool(2)]
    return nn.Sequential([*stages, Reshape(axes=3), *gate_net(widths, classes, **options).layers])


def lookup_net(width: int, classes: int) -> nn.Sequential:
    """Make a net for an FPGA: one layer of six-input `Lookup` gates under `Votes`.

    Args:
        width: The number of gates, a multiple of `classes`. With the votes, each takes about two
            lookup tables.
        classes: The number of classes.

    Returns:
        A net from `(..., n)` to `(..., classes)`, where n is at least 6.
    """
    return nn.Sequential([Lookup(width, choices=48), Votes(classes)])


def conv_lookup_net(clauses: int, width: int, classes: int) -> nn.Sequential:
    """Make a net for images: `ConvClauses` on windows of 5 × 5, pooled by 3, then `lookup_net`.

    Args:
        clauses: The number of clauses.
        width: The number of lookup gates, a multiple of `classes`.
        classes: The number of classes.

    Returns:
        A net from `(..., height, width, channels)`, at least 7 × 7, to `(..., classes)`.
    """
    front = [ConvClauses(clauses, size=5, pool=3), Reshape(axes=3)]
    return nn.Sequential([*front, *lookup_net(width, classes).layers])


def clause_net(width: int, classes: int) -> nn.Sequential:
    """Make a net for hundreds of inputs: sparse `Clauses`, each with a vote of 0 or ±1 per class.

    Args:
        width: The number of clauses.
        classes: The number of classes.

    Returns:
        A net from `(..., n)` to `(..., classes)`.
    """
    clauses = Clauses(width, 0.45, bernoulli(0.005, 0.55, 0.001))
    return nn.Sequential([clauses, WeightedVotes(classes, 1, uniform(0.2, 0.8))])


def threshold_net(first: int, second: int, classes: int) -> nn.Sequential:
    """Make a net with few weights: two convolutions of `AtLeast` gates under `WeightedVotes`.

    Args:
        first: The gates on each window of 6 × 6 pixels, at a stride of 2.
        second: The gates on each window of 4 × 4 of those, at a stride of 2.
        classes: The number of classes.

    Returns:
        A net from `(..., height, width, channels)`, at least 12 × 12, to `(..., classes)`.
    """
    stages = [Patches(6, stride=2), AtLeast(first), Patches(4, stride=2), AtLeast(second)]
    return nn.Sequential([*stages, Reshape(axes=3), WeightedVotes(classes, most=7)])


def _each_layer(sizes: Sequence[int], name: str) -> Sequence[int]:
    if not isinstance(sizes, Sequence) or not sizes:
        raise ValueError(f"{name} must list a size for each layer, such as [64, 64], not {sizes!r}")
    return sizes
