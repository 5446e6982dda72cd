"""What a run has done so far, and what it hands back."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from importlib import import_module
from numbers import Integral
from typing import TYPE_CHECKING, Any

import jax
import numpy as np

from ._algorithm import Metrics
from ._epochs import Member
from ._history import columns, draw
from ._sweeps import Roster
from ._warnings import warn

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, kw_only=True)
class Result:
    """What `run` and `load` return.

    A *member* is one model in training, with its own seed and hyperparameters. With a list of
    seeds, a sweep or a grid, every array has a leading member axis. The shapes below omit it.

    Attributes:
        state: The algorithm's state after the last epoch.
        best_state: The state after the best epoch by the monitored metric, else `state`.
        best_epoch: That epoch, counted from 1. A scalar.
        epochs: Epochs completed. A scalar.
        diverged: Whether a non-finite loss or a NaN in the state ended training. The states are
            then from before that epoch.
        history: Each metric's mean in each epoch, `(epochs,)`, or `(epochs, ...)` for a metric
            that is an array. NaN once a member has stopped.
        resumed_from: Epochs that came from a checkpoint, or 0.
        seed: Each member's seed.
        sweep: Each member's value of every name in `sweep` and `grid`.
        _cost: Private: the monitored metric by which `best_member` chooses.
    """

    state: Any
    best_state: Any
    best_epoch: np.ndarray
    epochs: np.ndarray
    diverged: np.ndarray
    history: dict[str, np.ndarray]
    resumed_from: int
    seed: np.ndarray | None = None
    sweep: dict[str, np.ndarray] = field(default_factory=dict)
    # The monitored metric at the best epoch, negated if it is maximized.
    _cost: np.ndarray | None = field(default=None, repr=False)

    def member(self, index: int) -> "Result":
        """Select one member of a run that has several.

        Args:
            index: Its position, from 0. A negative one counts from the end.

        Returns:
            Its `Result`, with no member axis.
        """
        count = self._count_members()
        if not isinstance(index, Integral) or not -count <= index < count:
            raise ValueError(f"the members are numbered 0 to {count - 1}, not {index!r}")
        arrays = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "resumed_from"}
        return replace(self, **jax.tree.map(lambda leaf: leaf[index], arrays))

    def best_member(self, metric: str | None = None, *, maximize: bool = False) -> "Result":
        """Select the member that does best at its own `best_epoch`, and has not diverged.

        Args:
            metric: A name in `history`. None means the run's `monitor`, in the run's direction, or
                else "loss".
            maximize: Whether higher values of `metric` are better.

        Returns:
            Its `Result`, with no member axis.

        Raises:
            ValueError: Every member has diverged, or the result has no member axis.
        """
        count = self._count_members()
        if metric is None and maximize:
            raise ValueError("maximize needs a metric; the default follows the run's direction")
        costs, name = self._cost, metric or "loss"
        if metric is not None or costs is None:
            if name not in self.history:
                raise ValueError(f"cannot choose by {name!r}: the metrics are {list(self.history)}")
            values = self.history[name][np.arange(count), self.best_epoch - 1]
            if values.size != count:
                raise ValueError(f"cannot choose by {name!r}, which is not one number")
            costs = values.ravel() * (-1 if maximize else 1)
        sound = np.flatnonzero(~self.diverged & (self.best_epoch > 0) & ~np.isnan(costs))
        if not sound.size:
            raise ValueError("every member has diverged, or has no value of the metric")
        return self.member(int(sound[costs[sound].argmin()]))

    def to_frame(self) -> "pd.DataFrame":
        """Give the history as a pandas frame, with a row for each member and each epoch it ran.

        Returns:
            The rows that `on_epoch` is given, epoch by epoch. The columns are "member", "epoch"
            (from 1), "seed", each swept name whose values are single numbers, and the metrics. An
            array gives a column for each element, such as "recall[0]". A name that is taken gets
            the prefix `metric_` or `sweep_`.
        """
        pandas = _optional("pandas", "to_frame")
        roster = Roster(self.seed, self.sweep)
        return pandas.DataFrame(columns(self.history, roster, self.epochs + self.diverged))

    def plot(self, metrics: str | Sequence[str] | None = None, ax: "Axes | None" = None) -> "Axes":
        """Plot metrics by epoch: the mean over the seeds, in a band from the least to the greatest.

        Members that differ in a swept value get lines of their own. One that has stopped no longer
        counts.

        Args:
            metrics: A name in `history`, or several. None means "loss" and "val_loss" or, if the
                run has neither, every metric.
            ax: The Matplotlib axes to draw on. None makes a new figure.

        Returns:
            The axes.
        """
        if metrics is None:
            metrics = [n for n in ("loss", "val_loss") if n in self.history] or list(self.history)
        names = [metrics] if isinstance(metrics, str) else list(metrics)
        if not names or not set(names) <= set(self.history):
            raise ValueError(f"cannot plot {names}: the metrics are {list(self.history)}")
        if ax is None:
            ax = _optional("matplotlib.pyplot", "plot").subplots()[1]
        history = {n: self.history[n] if self.epochs.ndim else self.history[n][None] for n in names}
        draw(history, Roster(self.seed, self.sweep), names, ax)
        return ax

    def _count_members(self) -> int:
        if not self.epochs.ndim:
            raise ValueError("this result is of one member; give run several seeds, or a grid")
        return len(self.epochs)


def _optional(module: str, method: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise ImportError(f"Result.{method} needs {package}: pip install {package}") from error


@dataclass
class Progress:
    """The host's account of a run. It counts for the member that has come furthest.

    Its `history` has the epochs on the last axis.
    """

    epochs: int = 0
    steps: int = 0
    history: dict[str, np.ndarray] = field(default_factory=dict)

    def add(self, epochs: int, steps_per_epoch: int, metrics: Metrics) -> None:
        self.epochs += epochs
        self.steps += epochs * steps_per_epoch
        for name, values in metrics.items():
            new = np.asarray(values)[..., :epochs]
            self.history[name] = np.concatenate([self.history.get(name, new[..., :0]), new], -1)

    def latest(self, member_axes: int) -> dict[str, float]:
        """Each scalar metric's mean over the members that still train."""
        scalars = {
            n: values for n, values in self.history.items() if values.ndim == member_axes + 1
        }
        last = {name: np.atleast_1d(values[..., -1]) for name, values in scalars.items()}
        return {
            name: float(np.nanmean(row)) for name, row in last.items() if not np.isnan(row).all()
        }


def by_epoch(history: dict[str, np.ndarray], member_axes: int) -> dict[str, np.ndarray]:
    """The history of a `Progress` as that of a `Result`, with the epochs after the members."""
    return {name: np.moveaxis(values, -1, member_axes) for name, values in history.items()}


def conclude(
    members: Member, roster: Roster, history: dict[str, np.ndarray], resumed_from: int
) -> Result:
    diverged = np.asarray(members.diverged)
    if diverged.any():
        which = f" for the members {np.flatnonzero(diverged).tolist()}" if diverged.ndim else ""
        warn(f"training stopped{which}: the loss or the state is no longer finite")
    monitored = members.best_state is not None
    return Result(
        state=members.state,
        best_state=members.best_state if monitored else members.state,
        best_epoch=np.asarray(members.best_epoch if monitored else members.epochs),
        epochs=np.asarray(members.epochs),
        diverged=diverged,
        history=by_epoch(history, diverged.ndim),
        resumed_from=resumed_from,
        seed=roster.seed,
        sweep=roster.sweep,
        _cost=np.asarray(members.best_score) if monitored else None,
    )
