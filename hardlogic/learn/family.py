"""What a family of networks is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from ..model.circuit import Builder, Circuit
from .data.dataset import Dataset

_FEWEST_ROWS, _FEWEST_INPUTS, _LARGEST_INPUT_STEP = 16_384, 256, 256


@dataclass(frozen=True, kw_only=True, eq=False)
class Task:
    """A table as bits and targets, which a fit hands to `Family.propose`.

    Only a fit makes one. Rows are shuffled, and repeated in proportion to their counts and weights.

    Attributes:
        inputs: A circuit with one output for each column of `bits`. Printing it names them.
        seed: The integer seed for all that is random.
        wide: Whether the user has asked for the most accurate model, with `max_rules=None`.
    """

    inputs: Circuit
    seed: int
    wide: bool
    _data: Dataset = field(repr=False)
    _rows: np.ndarray = field(repr=False)
    _run: Callable[..., Any] = field(repr=False)

    @cached_property
    def bits(self) -> np.ndarray:
        """Each input's truth, `(rows, inputs)`, as Booleans or, for graded inputs, float32."""
        return self.inputs.truth(self._data.values, self._data.n_rows).T[self._rows]

    @property
    def packed_bits(self) -> np.ndarray:
        """`bits`, eight to a byte as `numpy.packbits` has them, `(rows, bytes)`."""
        truth = self.inputs.truth(self._data.values, self._data.n_rows)
        return np.packbits(truth, axis=0).T[self._rows]

    @property
    def targets(self) -> np.ndarray:
        """Class numbers from 0, or a regression's standardised float32 values, `(rows,)`."""
        data = self._data
        return (data.labels if data.classes else data.standardised.astype(np.float32))[self._rows]

    @property
    def n_classes(self) -> int:
        """The number of classes, or 0 for a regression."""
        return len(self._data.classes)

    @property
    def n_cases(self) -> int:
        """The number of cases behind the rows. Repeating rows adds none, so regularise by this."""
        return self._data.n_cases

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of `bits`, `(rows, inputs)`, without computing them."""
        return len(self._rows), len(self.inputs.outputs)

    def train(self, algorithm: Any, data: Any, **options: Any) -> Any:
        """Train with the fit's checkpoints, time limit, progress bar and cache of compiled code.

        Args:
            algorithm: A `hardlogic.train.Algorithm`, such as one from `from_optax`.
            data: A tree of arrays whose first axis is the rows, such as `(bits, targets)`.
            **options: Those of `hardlogic.train.run`, such as `epochs` and `batch_size`. Pass
                `seed=task.seed` for the run to follow the fit's `random_state`.

        Returns:
            The `Result` of `hardlogic.train.run`.
        """
        return self._run(algorithm, data, **options)

    def padded(self, n_rows: int | None = None, *, repeat_inputs: bool = True) -> "Task":
        """Pad the task to one of a few shapes, so that many tables share compiled code.

        Args:
            n_rows: The number of rows to draw. None is a power of two that takes in every row.
            repeat_inputs: Pad by repeating inputs. False pads less, with inputs that never hold.

        Returns:
            A new task. Gates that read its bits must name it as `Proposal.task`.
        """
        own = self.shape[1]
        count = max(_FEWEST_INPUTS if repeat_inputs else 64, 1 << (own - 1).bit_length())
        count = min(count, -(-own // _LARGEST_INPUT_STEP) * _LARGEST_INPUT_STEP)
        n_rows = n_rows or max(_FEWEST_ROWS, 2 << (self._data.n_rows - 1).bit_length())
        inputs = pad_inputs(self.inputs, count, repeat_inputs)
        return replace(self, inputs=inputs, _rows=self._data.resample(n_rows, self.seed))


@dataclass(frozen=True, eq=False)
class Proposal:
    """A trained network, whose last gates are rules for the search to start from.

    Attributes:
        gates: Layers of integer gates over the task's bits, as `hardlogic.lower` takes them.
        head (ArrayLike | None): The network's own log-odds, `(1 + last gates, classes)` with the
            base first, or one column for a regression. `compact=False` and `max_rules=None` keep
            it. With None they fit one.
        details: A mapping of facts for the model's metadata, which JSON can hold. A report plots
            `{"history": {"loss": [...]}}`.
        task: The task whose bits the gates read, if that is one from `Task.padded`. None is the
            task that `propose` was given.
        network: A function of no arguments that gives the net and its variables, for the
            estimator's `networks_`. It is pickled with the estimator. None keeps no network.
    """

    gates: Sequence[Any]
    head: ArrayLike | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    task: Task | None = None
    network: Callable[[], tuple[Any, Any]] | None = None


@runtime_checkable
class Family(Protocol):
    """A way to propose rules. Pass one to `RuleClassifier` or `RuleRegressor` as `family`.

    The fit types and bins the table before it, and afterwards searches from its rules, obeys the
    budget and the user's knowledge, and rounds the points. A class need not inherit from this one.
    A checkpoint tells families apart by their `repr`, so a dataclass suits one with settings.

    Examples:
        >>> from hardlogic import Proposal, RuleClassifier
        >>> class Odd:
        ...     name = "odd"
        ...
        ...     def propose(self, task):
        ...         every = np.arange(task.bits.shape[1])[None]
        ...         ones = np.ones_like(every)
        ...         layer = {"sources": every, "weights": ones, "bias": [0], "parity": [True]}
        ...         return Proposal([layer])
        >>> bits = np.random.default_rng(0).random((500, 9)) < 0.5
        >>> RuleClassifier(family=Odd()).fit(bits, bits.sum(axis=1) % 2).model_
        <Model of 'class': 1 rules, 9 literals>
    """

    @property
    def name(self) -> str:
        """What the model's metadata calls it. A plain attribute will do."""

    def propose(self, task: Task) -> Proposal | Sequence[Proposal]:
        """Train on `task.bits` and `task.targets`.

        Args:
            task: The table as bits and targets.

        Returns:
            A `Proposal`, or a list of them for several restarts.
        """


def pad_inputs(inputs: Circuit, count: int, repeat: bool) -> Circuit:
    builder = Builder(inputs.columns)
    own = builder.adopt(inputs)
    return builder.finish((own * count if repeat else own + [-builder.true] * count)[:count])


def loss_history(losses: ArrayLike) -> dict[str, Any]:
    return {"history": {"loss": np.asarray(losses, float).round(5).tolist()}}
