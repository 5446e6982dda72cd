"""The compiled part of a run: whole epochs for all its members, with no return to the host."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from ._algorithm import Hyper, Learner, Metrics
from ._layout import Layout
from ._tracing import unchecked

Evaluate = Callable[[Any, Any], Metrics]


class Plan(NamedTuple):
    """Everything that shapes the compiled code. Equal plans share one compilation."""

    algorithm: Learner
    evaluate: Evaluate | None
    monitor: str | None
    maximize: bool
    batch_size: int | None
    layout: Layout
    epochs_per_call: int


class Inputs(NamedTuple):
    """The arrays of a run. `seed` and `sweep` lead with the member axis, if there is one."""

    data: Any
    validation: Any
    hyper: Hyper
    sweep: Hyper
    seed: Any
    patience: jax.Array


class Member(NamedTuple):
    """How far one seed has come. `best_state` is None unless a metric is monitored."""

    state: Any
    best_state: Any
    best_score: jax.Array
    best_epoch: jax.Array
    epochs: jax.Array
    stopped: jax.Array
    diverged: jax.Array


def count_rows(data: Any) -> int:
    return jax.tree.leaves(data)[0].shape[0]


def count_steps(data: Any, batch_size: int | None) -> int:
    return max(1, count_rows(data) // batch_size) if batch_size else 1


# It runs once, so optimising it would take longer than it could save.
@partial(jax.jit, static_argnums=0, compiler_options={"xla_backend_optimization_level": 0})
def start(plan: Plan, inputs: Inputs) -> Member:
    def one(common: Any, own: tuple[jax.Array, Hyper]) -> Member:
        (batch, hyper), (seed, sweep) = common, own
        state = plan.algorithm.init(_key(seed, 0), batch, {**hyper, **sweep})
        # A weakly typed leaf would change type in the first step and force a second compilation.
        state = jax.tree.map(lambda leaf: jnp.asarray(leaf, jnp.asarray(leaf).dtype), state)
        zero, no = jnp.int32(0), jnp.bool_(False)
        member = Member(state, state if plan.monitor else None, jnp.float32(jnp.inf),
                        zero, zero, no, no)  # fmt: skip
        # `advance` overwrites these, so none may be one of the caller's arrays.
        return jax.tree.map(jnp.copy, member)

    def chunk(common: Any, own: Any) -> Member:
        return plan.layout.each(partial(one, common))(own)

    batch = jax.tree.map(lambda leaf: leaf[: plan.batch_size], inputs.data)
    return plan.layout.map_chunks(chunk, (batch, inputs.hyper), (inputs.seed, inputs.sweep))


@partial(jax.jit, static_argnums=0, donate_argnums=2)
def advance(
    plan: Plan, inputs: Inputs, members: Member, done: int, stop: int
) -> tuple[Member, Metrics]:
    """Run the epochs after `done`, up to `stop`, in the memory of `members`.

    Metrics have the epochs on their last axis, and are NaN for those that do not run.
    """
    common = inputs._replace(seed=None, sweep={}), done, stop
    own = inputs.seed, inputs.sweep, members
    return plan.layout.map_chunks(partial(_advance_chunk, plan), common, own)


def _advance_chunk(plan: Plan, common: Any, own: Any) -> tuple[Member, Metrics]:
    (inputs, done, stop), (seed, sweep, members) = common, own

    @jax.jit  # so that both branches use one trace
    def trained(number: jax.Array, members: Member) -> tuple[Member, Metrics]:
        return plan.layout.each(partial(_epoch, plan, inputs, number))(seed, sweep, members)

    def skipped(number: jax.Array, members: Member) -> tuple[Member, Metrics]:
        shapes = jax.eval_shape(trained, number, members)[1]
        return members, jax.tree.map(lambda like: jnp.full(like.shape, jnp.nan, like.dtype), shapes)

    def epoch(members: Member, number: jax.Array) -> tuple[Member, Metrics]:
        wanted = (number <= stop) & ~jnp.all(members.stopped)
        return jax.lax.cond(wanted, trained, skipped, number, members)

    members, metrics = jax.lax.scan(epoch, members, done + 1 + jnp.arange(plan.epochs_per_call))
    return members, jax.tree.map(lambda values: jnp.moveaxis(values, 0, -1), metrics)


def _key(seed: jax.Array, epoch: jax.Array | int) -> jax.Array:
    # Keys depend on the epoch's number alone, so resuming cannot change them.
    return jax.random.fold_in(jax.random.key(seed), epoch)


def _epoch(
    plan: Plan, inputs: Inputs, number: jax.Array, seed: jax.Array, sweep: Hyper, member: Member
) -> tuple[Member, Metrics]:
    state, metrics = _steps(
        plan, _key(seed, number), member.state, inputs.data, {**inputs.hyper, **sweep}
    )
    healthy = jnp.isfinite(metrics.get("loss", 0.0)).all() & _free_of_nan(state)
    if plan.evaluate is not None:
        measured = unchecked(plan.evaluate, state, inputs.validation)
        metrics |= {f"val_{name}": value for name, value in _as_floats(measured).items()}

    after = member._replace(state=state, epochs=member.epochs + 1)
    if plan.monitor is not None:
        if plan.monitor not in metrics:
            raise ValueError(f"cannot monitor {plan.monitor!r}: the metrics are {sorted(metrics)}")
        if (value := metrics[plan.monitor]).size != 1:
            raise ValueError(
                f"cannot monitor {plan.monitor!r}, which has the shape {value.shape}: "
                "it must be one number, such as the mean"
            )
        score = (-value if plan.maximize else value).reshape(())
        improved = after._replace(best_state=state, best_score=score, best_epoch=after.epochs)
        after = _select(score < member.best_score, improved, after)
        after = after._replace(stopped=after.epochs - after.best_epoch >= inputs.patience)
    failed = member._replace(stopped=jnp.bool_(True), diverged=jnp.bool_(True))
    after = _select(member.stopped, member, _select(healthy, after, failed))
    return after, jax.tree.map(lambda value: jnp.where(member.stopped, jnp.nan, value), metrics)


def _steps(
    plan: Plan, key: jax.Array, state: Any, data: Any, hyper: Hyper
) -> tuple[Any, dict[str, jax.Array]]:
    rows, steps = count_rows(data), count_steps(data, plan.batch_size)
    take_step = partial(unchecked, plan.algorithm.step)
    order_key, step_key = jax.random.split(key)
    if plan.batch_size is None or plan.batch_size >= rows:
        state, metrics = take_step(step_key, state, plan.layout.split_rows(data), hyper)
        return state, _as_floats(metrics)

    def step(state: Any, drawn: tuple[jax.Array, jax.Array]) -> tuple[Any, Metrics]:
        key, indices = drawn
        batch = jax.tree.map(lambda leaf: leaf[indices], data)
        state, metrics = take_step(key, state, plan.layout.split_rows(batch), hyper)
        return state, _as_floats(metrics)

    order = jax.random.permutation(order_key, rows)[: steps * plan.batch_size]
    draws = (jax.random.split(step_key, steps), order.reshape(steps, -1))
    state, metrics = jax.lax.scan(step, state, draws)
    return state, {name: values.mean(axis=0) for name, values in metrics.items()}


def _as_floats(metrics: Metrics) -> dict[str, jax.Array]:
    return {name: jnp.asarray(value, jnp.float32) for name, value in metrics.items()}


def _free_of_nan(state: Any) -> jax.Array:
    # Infinity may be meant, as a "best so far". NaN can hide behind a finite loss, as in sign().
    leaves = [leaf for leaf in jax.tree.leaves(state) if jnp.issubdtype(leaf.dtype, jnp.inexact)]
    return ~jnp.any(jnp.array([jnp.isnan(leaf).any() for leaf in leaves], bool))


def _select(condition: jax.Array, chosen: Member, other: Member) -> Member:
    return jax.tree.map(lambda a, b: a if a is b else jnp.where(condition, a, b), chosen, other)
