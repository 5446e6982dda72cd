"""An RNS training step beside its bare matrix products, and beside PyTorch."""

from functools import partial
from importlib.metadata import version
from typing import Any

import jax
import jax.numpy as jnp

from ..runner import Record, table, verdict
from .timing import race, random_rows, rns

_STEPS = 20


def measure(inputs: int, *, with_torch: bool, width: int = 1024, batch_size: int = 256) -> Record:
    x, labels = random_rows(_STEPS, batch_size, inputs)
    algorithm, key = rns(width), jax.random.key(0)
    state = jax.jit(algorithm.init)(key, (x[0], labels[0]), {})

    @jax.jit
    def ours(state: Any, batches: Any) -> Any:
        return jax.lax.scan(
            lambda state, batch: algorithm.step(key, state, batch, {}), state, batches
        )

    # On CPU the layer counts for two neurons at once, so its forward product is half as wide.
    forward = width // 2 if jax.default_backend() == "cpu" else width
    shapes = (inputs, forward), (batch_size, width), (batch_size, width)
    operands = [random_rows(*shape)[0] for shape in shapes]
    rivals = {
        "ours": partial(ours, state, jax.device_put((x, labels))),
        "bare": partial(_bare, *jax.device_put((x, x.transpose(0, 2, 1).copy(), *operands))),
    }
    record = {"inputs": inputs, "width": width, "batch_size": batch_size, **race(rivals, 7)}
    if with_torch:
        from .pytorch import stepper  # only this case needs PyTorch

        record |= race({"torch": stepper(state.params["params"], x[0], labels[0])}, 3)
        record["torch_version"] = version("torch")
    return record


@jax.jit
def _bare(
    x: jax.Array, transposed: jax.Array, w: jax.Array, drop: jax.Array, add: jax.Array
) -> Any:
    def products(rows: jax.Array, columns: jax.Array) -> Any:
        return rows @ w, columns @ drop, columns @ add

    zeros = jax.tree.map(jnp.zeros_like, jax.eval_shape(products, x[0], transposed[0]))
    return jax.lax.scan(lambda _, both: (products(*both), None), zeros, (x, transposed))[0]


def section(records: list[Record]) -> list[str]:
    def row(record: Record) -> list[object]:
        ours, bare = (record[name]["best_s"] / _STEPS for name in ("ours", "bare"))
        compiling = record["ours"]["first_s"] - record["ours"]["best_s"]
        cells = [
            *(record[name] for name in ("inputs", "width", "batch_size")),
            f"{1000 * ours:.1f} ({compiling:.1f} s)",
            f"{1000 * bare:.1f}",
            f"{ours / bare:.2f}, {verdict(ours <= 1.5 * bare)}",
        ]
        if "torch" not in record:
            return [*cells, "not run", ""]
        torch = record["torch"]["best_s"]
        return [
            *cells,
            f"{1000 * torch:,.0f}",
            f"{torch / ours:.0f}, {verdict(torch >= 30 * ours)}",
        ]

    header = ("inputs", "width", "batch", "our step, ms (compiling)", "bare products, ms",
              "ours ÷ bare, at most 1.5", "PyTorch, ms", "PyTorch ÷ ours, at least 30")  # fmt: skip
    return [
        "Loss, gradient and Adam update of one RNS layer with its head, at the default batch size: "
        "the best of several rounds. The bare products are float32 and have the layer's "
        "multiply-adds, with their operands already laid out. The PyTorch layer is the paper's "
        "min and max over a batch × inputs × width array, run eagerly, so that ratio measures the "
        "matrix form more than it does JAX.",
        table(header, map(row, records)),
    ]
