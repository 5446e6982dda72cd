"""The host side of a run: the loop around the compiled epochs."""

import os
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from tqdm import tqdm

from ._algorithm import Hyper, Learner, Metrics
from ._arguments import check_counts, on_device
from ._checks import one_member, refusal
from ._epochs import Evaluate, Inputs, Member, Plan, advance, count_rows, count_steps, start
from ._errors import CheckpointError
from ._history import Row, columns, rows
from ._identity import Identity, differences, identify
from ._layout import Layout, Shard, lay_out
from ._memory import fitting_chunk_size
from ._processes import from_all, from_leader, leads
from ._result import Progress, Result, by_epoch, conclude
from ._streams import first_block, next_block, prefetch
from ._sweeps import Seeds, check_all_read, make_roster
from ._validation import PerRow, prepare_validation
from ._warnings import warn

# About this many steps run between two returns to the host.
_STEPS_PER_CALL = 256
_NEVER = 2**31 - 1


def run(
    algorithm: Learner,
    data: Any,
    *,
    epochs: int,
    batch_size: int | None = None,
    seed: Seeds = 0,
    hyper: Hyper | None = None,
    sweep: Hyper | None = None,
    grid: Hyper | None = None,
    chunk_size: int | None = None,
    shard: Shard | None = None,
    validation: Any = None,
    evaluate: Evaluate | None = None,
    per_row: PerRow | None = None,
    validation_batch_size: int = 1024,
    monitor: str | None = None,
    maximize: bool = False,
    patience: int | None = None,
    time_limit: float | None = None,
    progress: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    checkpoint_every: int | None = None,
    settings: Mapping[str, Any] | None = None,
    on_resume: Callable[[int], object] | None = None,
    on_epoch: Callable[[Row], object] | None = None,
    check_values: bool = True,
) -> Result:
    """Train one model, or several side by side, with whole epochs inside `jit` and `lax.scan`.

    Each model is a *member* of the run, with its own seed and hyperparameters.

    Args:
        algorithm: An `Algorithm`, or anything hashable with its `init` and `step`, such as a
            strategy of `lnn`. Reusing the same one reuses its compilation.
        data: A pytree of arrays whose first axis is the rows. Or a stream: a function from the
            epoch's number, counted from 0, to such a block of rows. It must give the same block
            for the same number, and each new number of rows compiles again. It is called one
            epoch ahead.
        epochs: Passes over the data, at most.
        batch_size: Rows per step. Rows are reshuffled each epoch, and an incomplete batch is left
            out. None gives one step per epoch on all rows, in order.
        seed: A whole number below 2³², or a list of them to train under `vmap`.
        hyper: A dict of numbers for `init` and `step`. New values do not recompile.
        sweep: A dict of arrays with one value per member, which each member finds in its `hyper`.
            They are paired with the seeds.
        grid: A dict of lists, likewise, but crossed with each other and with the seeds. The first
            name changes slowest, and the seeds fastest.
        chunk_size: The most members that a device trains at once. None means as many as fit in
            its memory.
        shard: Divide each batch's "rows", or the "members", among all devices of all processes.
            Every process must pass the same arguments, and gets the whole result. None uses one
            device.
        validation: A pytree of arrays for `evaluate`, `per_row` or both.
        evaluate: `evaluate(state, validation) -> metrics`, called after every epoch. Its metrics
            get the prefix `val_`.
        per_row: `per_row(state, row)`, which is mapped over the validation rows in batches, to
            bound the memory. `evaluate` then gets its stacked results in place of `validation`.
            Without `evaluate` it must return a dict, and the metrics are the means over the rows.
        validation_batch_size: The most rows that `per_row` is applied to at once.
        monitor: The metric that picks the best epoch. None means "val_loss" with validation, and
            otherwise "loss" if there is a patience.
        maximize: Whether higher values of that metric are better.
        patience: Stop a member after this many epochs without a new best. None never stops early.
        time_limit: Stop after this many seconds. The clock is read each time the compiled loop
            returns, as for a save, so some epochs always run.
        progress: Show a progress bar on standard error.
        checkpoint: A local folder to save into, and to resume from if it holds this run. Other
            files in it are left alone. A save that fails gives a warning, and training goes on.
        checkpoint_every: Epochs between saves. None means a few hundred steps' worth.
        settings: A dict that JSON can hold, which a checkpoint must match as well. The code of
            `algorithm` cannot be compared, so put here whatever else shapes it.
        on_resume: Called with the number of steps already done, if a checkpoint is restored.
        on_epoch: Called for each member and epoch with a dict of plain numbers, which is a row of
            `Result.to_frame`. The calls come in order, each time the compiled loop returns.
        check_values: Make the checks that the layers and losses skip under `jit`, such as of labels
            and ranges. They take a forward pass over all rows before training, and one after it.

    Returns:
        A `Result` with the last and the best state, and each epoch's metrics. With a list of seeds,
        a sweep or a grid, its arrays have a leading member axis.

    Raises:
        ValueError: A bad argument, such as a name in `sweep` or `grid` that nothing reads, or
            data that a layer or a loss refuses.
        CheckpointError: The checkpoint is of another run, or wholly damaged. Or another run is
            using the folder, or the path is a URL or cannot be a folder.

    Examples:
        >>> import optax
        >>> from hardlogic import train
        >>> mean = train.from_optax(
        ...     lambda key, batch: 0.0,
        ...     lambda w, key, batch, hyper: ((batch - w) ** 2).mean(),
        ...     optax.sgd(0.5),
        ... )
        >>> result = train.run(mean, np.array([1.0, 3.0]), epochs=3)
        >>> float(result.state.params), result.history["loss"].tolist()
        (2.0, [5.0, 1.0, 1.0])
    """
    began = time.monotonic()
    check_counts(epochs=epochs, batch_size=batch_size, chunk_size=chunk_size, patience=patience,
                 checkpoint_every=checkpoint_every,
                 validation_batch_size=validation_batch_size)  # fmt: skip
    if time_limit is not None and not time_limit >= 0:
        raise ValueError(f"time_limit must be at least 0 seconds, not {time_limit!r}")
    validation, evaluate = prepare_validation(validation, evaluate, per_row, validation_batch_size)
    if monitor is None and (evaluate or patience):
        monitor = "val_loss" if evaluate else "loss"
    stream = data if callable(data) else None
    data = on_device(data) if stream is None else first_block(stream)
    if stream is None:
        batch_size = min(batch_size or _NEVER, count_rows(data))
    save_every = checkpoint_every or max(1, _STEPS_PER_CALL // count_steps(data, batch_size))
    roster = make_roster(seed, sweep or {}, grid or {})
    seeds, sweep = jax.tree.map(jnp.asarray, roster)
    layout = lay_out(len(seeds) if seeds.ndim else None, chunk_size, shard)
    per_call = save_every if stream is None else 1
    plan = Plan(algorithm, evaluate, monitor, maximize, batch_size, layout, per_call)
    inputs = Inputs(data, validation, hyper or {}, sweep, seeds, jnp.int32(patience or _NEVER))
    del data  # a stream's first block need not outlive its epoch
    identity: Identity = {}
    if checkpoint is not None or layout.spans_processes:
        identity = identify(plan, inputs, settings or {})
        loop = {
            "epochs": epochs,
            "chunk_size": chunk_size,
            "shard": shard,
            "time_limit": time_limit is None,
            "checkpoint": checkpoint is None,
            "checkpoint_every": save_every,
        }
        _check_agreement(layout, identity | {name: str(value) for name, value in loop.items()})
    plan, inputs, members = _begin(plan, inputs, fit_memory=chunk_size is None)
    check_all_read(plan, inputs, members)
    layout = plan.layout
    # Rows are checked with the first state, so that how training goes cannot make them bad.
    first = one_member(plan, inputs, layout.gather(members.state)) if check_values else None
    _refuse_bad_rows(plan, inputs, first)
    if stream is None:
        first = None  # only a stream has more rows to check

    done, saver = Progress(), None
    with ExitStack() as stack:
        if checkpoint is not None:
            from ._checkpoints import Checkpoints  # orbax is slow to import

            saver = stack.enter_context(closing(Checkpoints(checkpoint, identity, roster, layout)))
            done, members = saver.restore(members)
            if done.epochs > epochs:
                raise CheckpointError(f"the checkpoint has {done.epochs} epochs, but {epochs=}")
            if done.epochs and on_resume is not None:
                on_resume(done.steps)
        resumed_from = saved = done.epochs
        hidden = not (progress and leads(layout))
        bar = tqdm(total=epochs, initial=done.epochs, unit="epoch", leave=False, disable=hidden)
        stack.enter_context(bar)
        finished = done.epochs == epochs or bool(np.all(layout.gather(members.stopped)))
        if stream is not None and done.epochs and not finished:
            inputs = inputs._replace(data=next_block(stream, done.epochs, inputs.data, layout))
        while not finished:
            before = done.epochs
            # This returns at once, so the next block is fetched while the device trains.
            members, metrics = advance(plan, inputs, members, done.epochs, int(epochs))
            upcoming, failure = inputs.data, None
            if stream is not None and done.epochs + 1 < epochs:
                upcoming, failure = prefetch(stream, done.epochs + 1, inputs.data, layout)
            if before:
                _refuse_bad_rows(plan, inputs, first)
            ran, stopped = _record(plan, inputs, members, metrics, done)
            if on_epoch is not None:
                table = columns(by_epoch(done.history, ran.ndim), roster, ran, before)
                from_leader(layout, partial(_report, on_epoch, table))
            finished = stopped or done.epochs == epochs
            if time_limit is not None:
                finished |= from_leader(layout, lambda: time.monotonic() - began >= time_limit)
            # A save takes every process, and the others' streams may not have failed.
            last = finished or (failure is not None and not layout.spans_processes)
            if saver is not None and (last or done.epochs - saved >= save_every):
                saver.save(done, members)
                saved = done.epochs
            # An error in a block that no epoch needs is dropped. An interrupt never is.
            if failure is not None and not (finished and isinstance(failure, Exception)):
                raise failure
            if not finished:
                inputs = inputs._replace(data=upcoming)
            if not hidden:
                bar.set_postfix(done.latest(ran.ndim), refresh=False)
                bar.update(done.epochs - bar.n)
    result = conclude(layout.gather(members), roster, done.history, resumed_from)
    # A float layer may have left the range of the logic after it. The states are still of use.
    if check_values and (message := refusal(plan, inputs, one_member(plan, inputs, result.state))):
        warn(f"after training, {message}")
    return result


def _refuse_bad_rows(plan: Plan, inputs: Inputs, member: tuple[Any, Hyper] | None) -> None:
    if member is not None and (message := refusal(plan, inputs, member)):
        raise ValueError(message)


def _report(on_epoch: Callable[[Row], object], table: Mapping[str, np.ndarray]) -> None:
    for row in rows(table):
        on_epoch(row)


def _check_agreement(layout: Layout, identity: Identity) -> None:
    for other in from_all(layout, identity):
        if differing := differences(identity, other):
            raise ValueError(
                f"every process must pass the same arguments, but they differ in: "
                f"{', '.join(differing)}"
            )


def _begin(plan: Plan, inputs: Inputs, *, fit_memory: bool) -> tuple[Plan, Inputs, Member]:
    """Put the inputs on their devices and start the members, in smaller chunks if need be."""
    common = plan.layout.replicate(inputs._replace(seed=None, sweep={}))
    while True:
        layout = plan.layout
        seed, sweep = layout.scatter((inputs.seed, inputs.sweep))
        placed = common._replace(seed=seed, sweep=sweep)
        members = start(plan, placed)
        if not fit_memory or layout.chunk_size == 1:
            return plan, placed, members
        # The first call finds this compilation in JAX's cache.
        size = fitting_chunk_size(layout, advance.lower(plan, placed, members, 0, 1).compile())
        if size == layout.chunk_size:
            return plan, placed, members
        del members
        plan = plan._replace(layout=lay_out(layout.members, size, layout.shard))


def _record(
    plan: Plan, inputs: Inputs, members: Member, metrics: Metrics, done: Progress
) -> tuple[np.ndarray, bool]:
    """Wait for the epochs under way, and add them to `done`.

    Returns how many each member has run, and whether all have stopped.
    """
    report = members.epochs, members.diverged, members.stopped, metrics
    completed, diverged, stopped, metrics = jax.tree.map(np.array, plan.layout.gather(report))
    ran = np.asarray(completed + diverged)
    done.add(int(ran.max()) - done.epochs, count_steps(inputs.data, plan.batch_size), metrics)
    return ran, bool(stopped.all())
