"""The layer protocol, and the soft and hard readings of a net made of such layers."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar, TypeVar

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from ._bits import as_float, guard, hard_bits, is_high, soft_bits, with_inputs
from ._luts import Cost

Shape = tuple[int, ...]
Initializer = Callable[[jax.Array, Shape], jax.Array]
Variables = Any

# The end of a parameter's name tells its kind, so a tree of weights can be read without its net.
KINDS = BITS, REALS, SCORES = "_bits", "_reals", "_scores"


@dataclass
class HardReading:
    """Set while a net is read as hard. It notes whether a layer compared real numbers."""

    saw_reals: bool = False


@dataclass
class CostReading:
    """Set while a net's LUTs are counted. `meter` turns each layer's `lut_cost` into its output."""

    meter: Callable[..., jax.Array]


Reading = TypeVar("Reading", HardReading, CostReading)
_READING: ContextVar[HardReading | CostReading | None] = ContextVar("reading", default=None)
# Part of the key of JAX's caches, so that a jit, scan or remat in a net has a trace per reading.
_TRACE_KEY = jax.make_user_context()


@contextmanager
def read_as(reading: Reading, trace_key: Hashable) -> Iterator[Reading]:
    """Readings with equal keys may share traces, and no layer runs when a trace is reused."""
    token = _READING.set(reading)
    try:
        with _TRACE_KEY(trace_key):
            yield reading
    finally:
        _READING.reset(token)


def current_reading() -> HardReading | CostReading | None:
    """None in the soft reading."""
    return _READING.get()


class Layer(nn.Module):
    """The base class of layers: a Flax module with a soft form to train and a hard form to deploy.

    A subclass defines `soft` and `hard`, and `weights` if it has any. Both forms must accept any
    number of leading batch axes, and hardening the soft result must give the hard one. The layer's
    gates are derived from the hard form.

    Examples:
        >>> class Gate(Layer):
        ...     def weights(self, shape):
        ...         return (self.bits("open", nn.initializers.uniform(1), shape[-1:]),)
        ...     def soft(self, x, w):
        ...         return jnp.minimum(x, w)
        ...     def hard(self, x, w):
        ...         return x & w
        >>> import dbnets
        >>> dbnets.check_hard_equivalent(Gate(), (3,))
    """

    #: True for a layer whose inputs are real numbers in both forms, such as `Encoder`.
    reads_reals: ClassVar[bool] = False
    #: Marks a module of any family as logic, for `split_front_end`.
    is_logic: ClassVar[bool] = True

    def weights(self, shape: Shape) -> tuple[jax.Array, ...]:
        """Declare the layer's weights, with `bits`, `reals` and `scores`. By default it has none.

        Args:
            shape: The shape of the input, batch axes included.

        Returns:
            The arrays that `soft`, `hard` and `lut_cost` are given after `x`.
        """
        return ()

    def soft(self, x: jax.Array, *weights: Any, **named: Any) -> jax.Array:
        """Compute the differentiable form. A subclass must define it.

        Args:
            x: Soft bits that are never ½, or real numbers if `reads_reals` is set.
            weights: What the method `weights` returned.
            named: Never passed. It lets a subclass give its weights names of their own.

        Returns:
            Soft bits, or votes as whole floats. If rounding could reach ½, end with `guard`.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a method soft(x, *weights)")

    def hard(self, x: jax.Array, *weights: Any, **named: Any) -> jax.Array:
        """Compute the Boolean form. A subclass must define it.

        Args:
            x: Booleans, or real numbers if `reads_reals` is set.
            weights: What the method `weights` returned, where those from `bits` are Booleans.
            named: Never passed, as for `soft`.

        Returns:
            Booleans, or integer votes, in the shape that `soft` gives.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a method hard(x, *weights)")

    def lut_cost(self, x: jax.Array, *weights: Any, **named: Any) -> Cost:
        """Estimate the layer's size on an FPGA. Only `dbnets.lut_cost` needs this method.

        Args:
            x: In the shape of the input, 0 where an input is a constant and 1 elsewhere.
            weights: As for `soft`.
            named: Never passed, as for `soft`.

        Returns:
            Two arrays that broadcast to the output's shape. For each output, they give the sum of
            `x` over the inputs that it reads, and the six-input lookup tables (LUTs) that it takes.
        """
        raise ValueError(f"{type(self).__name__} has no method lut_cost(x, *weights)")

    def bits(self, name: str, initializer: Initializer, shape: Shape) -> jax.Array:
        """Declare weights that harden to one bit each. Call it in `weights`.

        Args:
            name: The parameter's name, to which `_bits` is added.
            initializer: `initializer(key, shape) -> array`, such as `uniform(0, 1)`.
            shape: The parameter's shape.

        Returns:
            The weights, as soft bits that are never ½ for `soft`, and Booleans for `hard`.
        """
        w = self._stored(name + BITS, initializer, shape)
        if isinstance(_READING.get(), HardReading):
            return is_high(w)
        w = jnp.clip(as_float(w), 0, 1)
        return guard(w, w > 0.5)

    def reals(self, name: str, initializer: Initializer, shape: Shape) -> jax.Array:
        """Declare weights in [0, 1] that stay real in the hard form, such as thresholds.

        Args:
            name: The parameter's name, to which `_reals` is added.
            initializer: `initializer(key, shape) -> array`.
            shape: The parameter's shape.

        Returns:
            The weights, clipped to [0, 1].
        """
        return jnp.clip(as_float(self._stored(name + REALS, initializer, shape)), 0, 1)

    def scores(self, name: str, initializer: Initializer, shape: Shape) -> jax.Array:
        """Declare unbounded weights that stay real, for a choice that both forms make alike.

        Args:
            name: The parameter's name, to which `_scores` is added.
            initializer: `initializer(key, shape) -> array`.
            shape: The parameter's shape.

        Returns:
            The weights, as floats.
        """
        return as_float(self._stored(name + SCORES, initializer, shape))

    @nn.compact
    def __call__(self, x: ArrayLike) -> jax.Array:
        """Apply the soft form or, inside `apply_hard`, the hard form.

        Args:
            x: Booleans or soft bits, or real numbers if `reads_reals` is set. Each layer's own
                docstring gives the shapes.

        Returns:
            The result of `soft` or of `hard`.
        """
        reading, name = _READING.get(), f"the input of {type(self).__name__}"
        if self.reads_reals or isinstance(reading, CostReading):
            x = as_float(x)
        else:
            x = soft_bits(x, name) if reading is None else hard_bits(x, name)
        weights = self.weights(with_inputs(x).shape)
        if reading is None:
            return self.soft(x, *weights)
        if isinstance(reading, CostReading):
            return reading.meter(*self.lut_cost(x, *weights))
        reading.saw_reals |= self.reads_reals
        return self.hard(x, *weights)

    def _stored(self, name: str, initializer: Initializer, shape: Shape) -> jax.Array:
        layer = type(self).__name__
        if not all(isinstance(size, Integral) and size > 0 for size in shape):
            raise ValueError(f"{layer} needs whole sizes of at least 1, but {name} is {shape}")
        if self.has_variable("params", name):
            stored = jnp.shape(self.get_variable("params", name))
            if stored != tuple(shape):
                raise ValueError(
                    f"{layer} has {name} of shape {stored}, but this input needs {tuple(shape)}"
                )
        return jnp.asarray(self.param(name, initializer, shape))


def apply_hard(net: nn.Module, variables: Variables, x: ArrayLike) -> jax.Array:
    """Run a net as a Boolean program. `net.apply` runs its soft form.

    A scan in the net stays a loop if its carry keeps its type, as Booleans do. One that starts from
    floats and goes on with Booleans is unrolled.

    Args:
        net: A `Layer`, or any Flax module made of them and of reshaping, slicing and joining.
        variables: The soft weights, or those from `harden_weights`.
        x: Booleans or soft bits, or real numbers for a net that starts with an `Encoder`.

    Returns:
        Booleans, or integer votes, in the shape that `net.apply` gives.

    Examples:
        >>> import dbnets
        >>> first_and_last = {"params": {"w_bits": jnp.array([[0.9, 0.2, 0.7]])}}
        >>> apply_hard(dbnets.And(1), first_and_last, jnp.array([True, False, True])).tolist()
        [True]
    """
    x = jnp.asarray(x)
    with read_as(HardReading(), "hard"):
        with suppress(TypeError):
            return jnp.asarray(net.apply(variables, x))
        # Only a Python loop lets a carry change its type. Any other error comes again.
        with jax.disable_jit():
            return jnp.asarray(net.apply(variables, x))


def check_sizes(layer: nn.Module, *names: str) -> None:
    for name in names:
        value = getattr(layer, name)
        if isinstance(value, bool) or not isinstance(value, Integral) or value < 1:
            raise ValueError(
                f"{type(layer).__name__}: {name} must be a whole number of at least 1, "
                f"not {value!r}"
            )
