"""The host side of a run: arguments, history, progress and checkpoints."""

import os
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from tqdm.auto import tqdm

from ._algorithm import Algorithm, Hyper
from ._epochs import Evaluate, Inputs, Member, Plan, advance, count_rows, start
from ._errors import CheckpointError

# About this many steps run between two returns to the host.
_STEPS_PER_CALL = 256
_NEVER = 2**31 - 1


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


def run(
    algorithm: Algorithm,
    data: Any,
    *,
    epochs: int,
    batch_size: int | None = None,
    seed: int | Sequence[int] | np.ndarray = 0,
    hyper: Hyper | None = None,
    sweep: Hyper | None = None,
    validation: Any = None,
    evaluate: Evaluate | None = None,
    monitor: str | None = None,
    maximize: bool = False,
    patience: int | None = None,
    time_limit: float | None = None,
    progress: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    checkpoint_every: int | None = None,
    settings: Mapping[str, Any] | None = None,
    on_resume: Callable[[int], None] | None = None,
) -> Result:
    """Train with whole epochs inside `jit` and `lax.scan`, and with members side by side.

    Args:
        algorithm: The `init` and `step` pair. Reusing the same one reuses its compilation.
        data: A pytree of arrays whose first axis is the rows.
        epochs: Passes over the data, at most.
        batch_size: Rows per step. Rows are reshuffled each epoch, and an incomplete batch is left
            out. None gives one step per epoch on all rows, in order.
        seed: One seed, or several to train under `vmap`.
        hyper: Named numbers for `init` and `step`. New values do not recompile.
        sweep: Named arrays with one value per member, which each member finds in its `hyper`.
        validation: Data for `evaluate`.
        evaluate: `evaluate(state, validation) -> metrics`, called after every epoch. Its metrics
            get the prefix "val_".
        monitor: The metric that picks the best epoch. Defaults to "val_loss" with validation,
            and otherwise to "loss" if there is a patience.
        maximize: Whether higher values of that metric are better.
        patience: Stop a member after this many epochs without a new best.
        time_limit: Stop at the first return to the host this many seconds after the start.
            Some epochs always run.
        progress: Show a progress bar on standard error.
        checkpoint: A folder to save into, and to resume from if it holds this run.
        checkpoint_every: Epochs between saves. Defaults to a few hundred steps' worth.
        settings: Values that JSON can hold, which a checkpoint must match as well. The code of
            `algorithm` cannot be compared, so put here whatever else shapes it.
        on_resume: Called with the number of steps already done, if a checkpoint is restored.

    Raises:
        CheckpointError: The checkpoint is of another run, or wholly damaged.
    """
    deadline = time.monotonic() + (np.inf if time_limit is None else time_limit)
    _check_counts(
        epochs=epochs, batch_size=batch_size, patience=patience, checkpoint_every=checkpoint_every
    )
    if (validation is None) != (evaluate is None):
        raise ValueError("validation and evaluate go together: give both or neither")
    if monitor is None and (evaluate or patience):
        monitor = "val_loss" if evaluate else "loss"
    data = _on_device(data)
    seeds, sweep = _members(seed, sweep or {})
    batch_size = min(batch_size or _NEVER, count_rows(data))
    per_call = checkpoint_every or max(1, _STEPS_PER_CALL // (count_rows(data) // batch_size))
    plan = Plan(algorithm, evaluate, monitor, maximize, batch_size, seeds.ndim == 1, per_call)
    validation = jax.tree.map(jnp.asarray, validation)
    inputs = Inputs(data, validation, hyper or {}, sweep, seeds, jnp.int32(patience or _NEVER))

    members = start(plan, inputs)
    history: dict[str, np.ndarray] = {}
    done, saver = 0, None
    with ExitStack() as stack:
        if checkpoint is not None:
            from ._checkpoints import Checkpoints  # orbax is slow to import

            saver = Checkpoints(checkpoint, plan, inputs, members, settings or {})
            stack.callback(saver.close)
            done, members, history = saver.restore(members)
            if done > epochs:
                raise CheckpointError(f"the checkpoint has {done} epochs, but epochs={epochs}")
            if done and on_resume is not None:
                on_resume(done * (count_rows(data) // batch_size))
        resumed_from = done
        bar = tqdm(total=epochs, initial=done, unit="epoch", leave=False, disable=not progress)
        stack.enter_context(bar)
        while done < epochs and not np.all(members.stopped):
            members, metrics = advance(plan, inputs, members, done, epochs)
            ran = int(np.max(np.asarray(members.epochs) + np.asarray(members.diverged))) - done
            for name, values in metrics.items():
                new = np.asarray(values)[:ran].T
                history[name] = np.concatenate([history.get(name, new[..., :0]), new], axis=-1)
            done += ran
            if saver is not None:
                saver.save(done, members, history)
            bar.set_postfix(_latest(history), refresh=False)
            bar.update(ran)
            if time.monotonic() >= deadline:
                break
    return _result(members, history, resumed_from)


def _check_counts(**counts: int | None) -> None:
    for name, value in counts.items():
        if value is not None and (not isinstance(value, Integral) or value < 1):
            raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}")


def _on_device(data: Any) -> Any:
    data = jax.tree.map(jnp.asarray, data)
    shapes = [leaf.shape for leaf in jax.tree.leaves(data)]
    if len({shape[:1] for shape in shapes}) != 1 or shapes[0][:1] in ((), (0,)):
        raise ValueError(f"data must be arrays with the same number of rows, not shapes {shapes}")
    return data


def _members(seed: int | Sequence[int] | np.ndarray, sweep: Hyper) -> tuple[jax.Array, Hyper]:
    seeds = np.asarray(seed)
    whole = seeds.dtype.kind in "iu" and seeds.size and seeds.ndim <= 1
    if not whole or seeds.min() < 0 or seeds.max() >= 2**32:
        raise ValueError(f"seed must be one or more whole numbers in [0, 2**32), not {seed!r}")
    sweep = {name: jnp.asarray(values) for name, values in sweep.items()}
    sizes = {name: values.shape[:1] for name, values in sweep.items()}
    if seeds.ndim:
        sizes["seed"] = seeds.shape
    if len(set(sizes.values())) > 1 or () in sizes.values():
        raise ValueError(f"seed and sweep need one value per member, but have the lengths {sizes}")
    shape = next(iter(sizes.values()), ())
    return jnp.asarray(np.broadcast_to(seeds, shape).astype(np.uint32)), sweep


def _latest(history: dict[str, np.ndarray]) -> dict[str, float]:
    last = {name: np.atleast_1d(values[..., -1]) for name, values in history.items()}
    return {name: float(np.nanmean(row)) for name, row in last.items() if not np.isnan(row).all()}


def _result(members: Member, history: dict[str, np.ndarray], resumed_from: int) -> Result:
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
