"""What a run has done so far, and what it hands back."""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ._algorithm import Metrics
from ._epochs import Member


@dataclass(frozen=True, kw_only=True)
class Result:
    """The end of a run. With several seeds or a sweep, every array has a leading member axis.

    Attributes:
        state: The state after the last epoch.
        best_state: The state after the best epoch by the monitored metric, else `state`.
        best_epoch: That epoch, counted from 1.
        epochs: Epochs completed.
        diverged: Whether a non-finite loss or a NaN in the state ended training. The states are
            then from before that epoch.
        history: Each metric's mean per epoch, on the last axis. NaN once a member has stopped.
        resumed_from: Epochs that came from a checkpoint.
    """

    state: Any
    best_state: Any
    best_epoch: np.ndarray
    epochs: np.ndarray
    diverged: np.ndarray
    history: dict[str, np.ndarray]
    resumed_from: int


@dataclass
class Progress:
    """The host's account of a run. It counts for the member that has come furthest."""

    epochs: int = 0
    steps: int = 0
    history: dict[str, np.ndarray] = field(default_factory=dict)

    def add(self, epochs: int, steps_per_epoch: int, metrics: Metrics) -> None:
        self.epochs += epochs
        self.steps += epochs * steps_per_epoch
        for name, values in metrics.items():
            new = np.asarray(values)[..., :epochs]
            self.history[name] = np.concatenate([self.history.get(name, new[..., :0]), new], -1)

    def latest(self) -> dict[str, float]:
        last = {name: np.atleast_1d(values[..., -1]) for name, values in self.history.items()}
        return {
            name: float(np.nanmean(row)) for name, row in last.items() if not np.isnan(row).all()
        }


def conclude(members: Member, history: dict[str, np.ndarray], resumed_from: int) -> Result:
    diverged = np.asarray(members.diverged)
    if diverged.any():
        which = f" for the members {np.flatnonzero(diverged).tolist()}" if diverged.ndim else ""
        message = f"training stopped{which}: the loss or the state is no longer finite"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    monitored = members.best_state is not None
    return Result(
        state=members.state,
        best_state=members.best_state if monitored else members.state,
        best_epoch=np.asarray(members.best_epoch if monitored else members.epochs),
        epochs=np.asarray(members.epochs),
        diverged=diverged,
        history=history,
        resumed_from=resumed_from,
    )
