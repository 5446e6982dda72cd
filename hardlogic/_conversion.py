"""A net's gates over the conditions behind its inputs: as a model with points, or as a circuit."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Real
from typing import Any, Literal

import flax.linen as nn
import jax
import numpy as np
from flax.errors import FlaxError

import dbnets
from rns_jax import RNS

from ._circuit import NamedCircuit
from ._errors import InputError, listing
from ._model import Model
from .model.circuit import LARGEST_INTEGER, Circuit
from .model.lowering import lower_onto
from .model.ports import bit_test, check_names, listed, names_for, without_state
from .model.privacy import with_tested_values_only, without_untested_values
from .nets.dbnet import HasState, lower_dbnet
from .nets.heads import with_head
from .nets.inputs import Field, count_inputs, fields_of, gate_inputs
from .nets.lowered import Lowered
from .nets.lukasiewicz import LUKASIEWICZ, lower_lukasiewicz
from .nets.modules import as_linen, layers_of, params_of
from .nets.rns import lower_rns
from .table.columns import Column
from .table.labels import Label

Span = tuple[float, float] | range
HEADS = ("auto", "none", "winner", "positive")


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
            of classes. `to_circuit` takes those.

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
    _check_scale(scale)
    fields = _fields(columns, categories=categories, thresholds=thresholds, ranges=ranges)
    net, variables = _as_module(net, variables)
    lowered = _lower(net, variables, _row_shape(fields, shape))
    if lowered.separate_bits and not (lowered.graded and classes is not None):
        remedy = "name them with classes" if lowered.graded else "end it with dbnets.Votes"
        raise InputError(
            f"the net's {lowered.head.shape[1]} outputs are separate bits, and a model would merge "
            f"them into one prediction. If they stand for classes, {remedy}. To keep them apart, "
            "use hardlogic.to_circuit"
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


def to_circuit(
    net: Any,
    variables: Any,
    inputs: int | Iterable[str] | Circuit,
    outputs: Iterable[str] | None = None,
    *,
    state: Iterable[str] | None = None,
    head: Literal["auto", "none", "winner", "positive"] = "auto",
    categories: Mapping[str, Sequence[Any]] | Sequence[Any] | None = None,
    thresholds: Mapping[str, Sequence[float]] | Sequence[float] | None = None,
    ranges: Mapping[str, Span] | Span | None = None,
    shape: Sequence[int] | None = None,
    scale: float | None = None,
) -> NamedCircuit:
    """The simplified circuit of a net with any number of output bits, and perhaps with state.

    Args:
        net: As for `to_model`. Or a net with a `dbnets.Recurrent`, whose other parts treat each
            step alone.
        variables: As for `to_model`.
        inputs: The `columns` of `to_model`: their names in order, or their number for c1, c2, ….
        outputs: A name for each output, in row-major order. None is y1, y2, ….
        state: A name for each bit of a recurrent net's state. None is s1, s2, ….
        head: What becomes of a net's scores. "winner" gives an output for each, which holds if it
            is the first of the largest, and "positive" one that holds if it is above 0. "none"
            gives the gates under the head. "auto" gives what the family's `to_gates` does: bits as
            they are, the winner of votes, and the gates under a head of real weights.
        categories: As for `to_model`.
        thresholds: As for `to_model`.
        ranges: As for `to_model`, where the net has thresholds. A circuit has no ramps.
        shape: As for `to_model`.
        scale: For "winner" and "positive", what a real head's weights are multiplied by before they
            are rounded, as for `to_model`.

    Returns:
        A `NamedCircuit`. It agrees with the hard net on every row and at every step, but for scores
        of a real head that tie within the rounding.

    Raises:
        InputError: If the variables, the inputs or the names do not suit the net.

    Examples:
        >>> import lnn
        >>> layers = [lnn.Layer([[1, 1], [1, -1]], [-1, 0])]
        >>> print(to_circuit(None, layers, ["a", "b"], ["both", "first"]))
        hardlogic ...
        circuit
        <BLANKLINE>
        input a, b
        <BLANKLINE>
        output both = a and b
        output first = a and not b
    """
    if head not in HEADS:
        raise InputError(f"head must be one of {listing(HEADS)}, not {head!r}")
    _check_scale(scale)
    fields = _fields(inputs, categories=categories, thresholds=thresholds, ranges=ranges)
    net, variables = _as_module(net, variables)
    sizes, initial = _row_shape(fields, shape), list[bool]()
    try:
        lowered = _lower(net, variables, sizes)
        if head == "auto" and lowered.head.dtype.kind == "i" and not lowered.graded:
            with _as_input_errors():
                lowered = lowered._replace(gates=dbnets.to_gates(net, variables, sizes))
    except HasState:
        if head != "auto" or len(sizes) != 1:
            raise InputError("a recurrent net takes neither head nor shape") from None
        with _as_input_errors():
            gates, start = dbnets.to_machine(net, variables, sizes[0])
        lowered, initial = Lowered(gates, np.empty((0, 0)), sizes[0], sizes[0]), start.tolist()

    builder, literals = gate_inputs(fields, lowered, jax.dtypes.canonicalize_dtype(float))
    outputs, taken = listed(outputs, "outputs"), list(builder.columns)
    state = names_for(
        listed(state, "state"), len(initial), "bits of state", "s", taken + (outputs or [])
    )
    check_names([*taken, *state])
    builder.columns |= {name: Column(name, "boolean") for name in state}
    literals += [builder.condition(bit_test(name)) for name in state]
    logic = lower_onto(builder, literals, lowered.gates)
    if head in ("winner", "positive"):
        logic = with_head(logic, _rounded(lowered.head, scale)[0], winner=head == "winner")
    names = names_for(outputs, len(logic.outputs) - len(state), "outputs", "y", taken + state)
    return with_tested_values_only(NamedCircuit._of(logic, names, initial).simplify())


def _check_scale(scale: float | None) -> None:
    if scale is not None and not (isinstance(scale, Real) and 0 < scale < math.inf):
        raise InputError(f"scale must be a positive number, not {scale!r}")


def _fields(columns: int | Iterable[str] | Circuit, **encodings: Any) -> list[Field] | Circuit:
    if not isinstance(columns, Circuit):
        return fields_of(columns, **encodings)
    if any(each is not None for each in encodings.values()):
        raise InputError("with a circuit as columns, leave out categories, thresholds and ranges")
    return without_state(columns, "a net's columns")


def _row_shape(fields: list[Field] | Circuit, shape: Sequence[int] | None) -> tuple[int, ...]:
    return tuple(np.ravel(count_inputs(fields) if shape is None else shape).tolist())


def _as_module(net: Any, variables: Any) -> tuple[Any, Any]:
    net, variables = as_linen(net, variables)
    if net is not None and not isinstance(net, nn.Module):
        raise InputError(
            f"net must be a Flax Linen module, one inside ToNNX, or None, not {type(net).__name__}"
        )
    return net, variables


def _lower(net: Any, variables: Any, shape: tuple[int, ...]) -> Lowered:
    with _as_input_errors():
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


@contextmanager
def _as_input_errors() -> Iterator[None]:
    try:
        yield
    except HasState:
        raise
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
    return _rounded(head, scale)


def _rounded(head: np.ndarray, scale: float | None) -> tuple[np.ndarray, float]:
    if head.dtype.kind == "i":
        return head, float(scale or 1)
    if not np.isfinite(head).all():
        raise InputError("the net's head is not finite; did its training diverge?")
    room = LARGEST_INTEGER / 2 / (abs(head).sum(axis=0).max() or 1)
    scale = float(scale or 10 ** math.floor(math.log10(room)))
    if scale > room:
        raise InputError(f"at the scale {scale:g} the points do not fit 32 bits; lower it")
    return np.rint(scale * head).astype(np.int64), scale
