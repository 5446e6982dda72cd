"""`to_model`: a net's gates over the conditions behind its inputs, and its head as points."""

import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import flax.linen as nn
import jax
import numpy as np
from flax.errors import FlaxError

from rns_jax import RNS

from ._errors import InputError
from ._model import Model
from .model.circuit import LARGEST_INTEGER, Circuit
from .model.lowering import lower_onto
from .model.privacy import without_untested_values
from .nets.dbnet import lower_dbnet
from .nets.inputs import count_inputs, fields_of, gate_inputs
from .nets.lowered import Lowered
from .nets.lukasiewicz import LUKASIEWICZ, lower_lukasiewicz
from .nets.modules import as_linen, layers_of, params_of
from .nets.rns import lower_rns
from .table.labels import Label

Span = tuple[float, float] | range


def to_model(
    net: Any,
    variables: Any,
    columns: int | Iterable[str] | Circuit,
    *,
    categories: Mapping[str, Sequence[Any]] | Sequence[Any] | None = None,
    thresholds: Mapping[str, Sequence[float]] | Sequence[float] | None = None,
    ranges: Mapping[str, Span] | Span | None = None,
    shape: Sequence[int] | None = None,
    classes: Iterable[Label] | None = None,
    target: str = "class",
    scale: float | None = None,
) -> Model:
    """The simplified model that predicts from a table what a net predicts from its encoding.

    A column is one input of the net, unless it has `categories` or `thresholds`. It is a Boolean
    where the net reads a bit, and a number where the net tests it, as `dbnets.Encoder` does.
    `categories`, `thresholds` and `ranges` each map columns' names to a value, or are one value
    for all other columns.

    Args:
        net: An `rns_jax.RNS`, a module of `dbnets` layers, or an `lnn.LNN`, alone or in a
            Sequential with a Dense head. None stands for any Łukasiewicz network. It may be inside
            NNX's `ToNNX`, or be the head that `dbnets.split_front_end` gives.
        variables: The trained variables of one member. For `lnn` they must be integers, and may
            also be a sequence of layers or a strategy's state. Inside `ToNNX`, None means its own.
        columns: Their names in the order of the net's inputs, or their number for c1, c2, ….
            An RNS's `numbers` come last. Or a `Circuit` with one output for each input.
        categories: The column is one-hot, with an input for each of these values.
        thresholds: The column has the input `value > t` for each `t` of these.
        ranges: `(low, high)` if the net is given `(value − low) / (high − low)`, or a `range` of
            whole numbers, such as `range(256)` for pixels over 255. Its thresholds are then whole
            too. The default leaves numbers as they are. For `lnn`, a range makes a ramp.
        shape: The shape of one row of a `dbnets` net's input, such as `(28, 28, 1)`, which the
            inputs fill in row-major order. The default is flat.
        classes: The labels, in the order of the net's scores. The default is 0, 1, …. A lone
            score speaks for the second of two, but an RNS's is a regression.
        target: The name of the predicted column.
        scale: Points per unit of log-odds. Votes are the points as they stand, and the default is
            then 1. A real head's weights are multiplied by it and rounded, by default at the
            finest power of ten at which every total fits 32 bits.

    Returns:
        A model whose rules are exactly the net's last gates. With votes it agrees with the net on
        every row, and with a real head on all but those where two scores tie within the rounding.

    Raises:
        InputError: If the variables, the columns or the classes do not suit the net, if it has
            state, or if its outputs are separate bits, as a half adder's are, and not the scores
            of classes.

    Examples:
        >>> import lnn
        >>> model = to_model(
        ...     None,
        ...     [lnn.Layer([[1, 0, 1]], [-1])],
        ...     ["job", "age"],
        ...     categories={"job": ["cook", "vet"]},
        ...     thresholds={"age": [40]},
        ... )
        >>> print(model.circuit)
        job = "cook" and age > 40
    """
    if scale is not None and not (isinstance(scale, Real) and 0 < scale < math.inf):
        raise InputError(f"scale must be a positive number, not {scale!r}")
    encodings = {"categories": categories, "thresholds": thresholds, "ranges": ranges}
    if isinstance(columns, Circuit) and any(each is not None for each in encodings.values()):
        raise InputError("with a circuit as columns, leave out categories, thresholds and ranges")
    fields = columns if isinstance(columns, Circuit) else fields_of(columns, **encodings)
    sizes = np.ravel(count_inputs(fields) if shape is None else shape).tolist()
    lowered = _lower(net, variables, tuple(sizes))
    if lowered.separate_bits and not (lowered.graded and classes is not None):
        remedy = "name them with classes" if lowered.graded else "end it with dbnets.Votes"
        raise InputError(
            f"the net's {lowered.head.shape[1]} outputs are separate bits, and a model would merge "
            f"them into one prediction. If they stand for classes, {remedy}. To keep them apart, "
            "give the net's to_gates to hardlogic.lower"
        )
    builder, inputs = gate_inputs(fields, lowered, jax.dtypes.canonicalize_dtype(float))
    circuit = lower_onto(builder, inputs, lowered.gates)
    labels = _labels(classes, lowered)
    points, scale = _points(lowered.head, circuit.unit, scale)
    base, *rule_points = map(tuple, points.tolist())
    model = Model(
        target=target,
        classes=labels,
        positive=labels[1] if len(labels) == 2 else None,
        circuit=circuit,
        rule_points=tuple(rule_points),
        base=base,
        offsets=(0,) * len(base),
        scale=scale,
    )
    return without_untested_values(model.simplify())


def _lower(net: Any, variables: Any, shape: tuple[int, ...]) -> Lowered:
    net, variables = as_linen(net, variables)
    if net is not None and not isinstance(net, nn.Module):
        raise InputError(
            f"net must be a Flax Linen module, one inside ToNNX, or None, not {type(net).__name__}"
        )
    try:
        layers = layers_of(net, params_of(variables))
        kinds = [isinstance(layer, (RNS, *LUKASIEWICZ)) for layer, _ in layers]
        if any(kinds) and not kinds[0]:
            raise InputError(
                "the net starts with float layers; cut them off with dbnets.split_front_end"
            )
        if isinstance(net, RNS):
            return lower_rns(net, variables)
        if len(layers) == 1 and isinstance(layers[0][0], RNS):
            return lower_rns(layers[0][0], {"params": layers[0][1]})
        if net is None or any(kinds):
            return lower_lukasiewicz(net, variables)
        return lower_dbnet(net, variables, shape)
    except (ValueError, FlaxError) as error:
        raise InputError(str(error)) from error
    except (KeyError, TypeError) as error:
        raise InputError(f"the variables do not suit the net: {error!r}") from error


def _labels(classes: Iterable[Label] | None, net: Lowered) -> tuple[Label, ...]:
    n_scores = net.head.shape[1]
    count = n_scores if n_scores > 1 else 0 if net.regresses else 2
    given = range(count) if classes is None else classes
    if not isinstance(given, Iterable):
        raise InputError(f"classes must list the labels, not be {classes!r}")
    labels = tuple(label.item() if isinstance(label, np.generic) else label for label in given)
    if len(labels) != count:
        kind = f"tells {count} classes apart" if count else "is a regression"
        raise InputError(f"the net {kind}, but classes has {len(labels)}")
    return labels


def _points(head: np.ndarray, unit: int, scale: float | None) -> tuple[np.ndarray, float]:
    """`(1 + rules, scores)` with the base first and one score for two classes, and the scale."""
    votes = head.dtype.kind == "i"
    if head.shape[1] == 2:
        head = np.diff(head, axis=1)
    elif head.shape[1] == 1 and votes:
        # A truth value counts from ½ on. It moves in steps of 1 / unit, and a tie would lose.
        head, scale = 2 * unit * head, (scale or 1) * unit
        head[0] -= max(1, unit - 1)
    if votes:
        return head, float(scale or 1)
    if not np.isfinite(head).all():
        raise InputError("the net's head is not finite; did its training diverge?")
    room = LARGEST_INTEGER / 2 / (abs(head).sum(axis=0).max() or 1)
    scale = float(scale or 10 ** math.floor(math.log10(room)))
    if scale > room:
        raise InputError(f"at the scale {scale:g} the points do not fit 32 bits; lower it")
    return np.rint(scale * head).astype(np.int64), scale
