"""A training step of each family, beside bare matrix products."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import dbnets
import lnn
import train

from ..dbnet import mnist_recipes
from ..dbnet.training import Recipe
from ..runner import Record, table
from ..speed.timing import Product, rns, rns_products, step_beside_products
from .device import sized


class Workload(NamedTuple):
    """A learner, a batch for it, and the products of a dense net with as many multiply-adds."""

    algorithm: train.Algorithm
    batch: tuple[np.ndarray, np.ndarray]
    products: list[Product]


def _bits(rows: int, inputs: int) -> tuple[np.ndarray, np.ndarray]:
    x = np.random.default_rng(0).random((rows, inputs), np.float32) < 0.5
    return x, (x[:, 0] & ~x[:, 1]).astype(np.int32)


def _dense(rows: int, first: tuple[int, int], *later: tuple[int, int]) -> list[Product]:
    """Of dense layers: the outputs, and the gradients of the weights and of the later inputs."""
    products = [each for n, k in (first, *later) for each in ((rows, n, k), (n, rows, k))]
    return products + [(rows, k, n) for n, k in later]


def _rns(inputs: int, width: int, rows: int) -> Workload:
    inputs, width, rows = sized((inputs, width, rows), (inputs // 32, width // 32, rows // 32))
    return Workload(rns(width), _bits(rows, inputs), rns_products(inputs, width, rows))


def _digits(name: str, *layers: tuple[int, int]) -> Workload:
    recipe = mnist_recipes.RECIPES[name]
    rows = sized(recipe.batch_size, 4)
    return Workload(recipe.algorithm(60_000), _bits(rows, 784), _dense(rows, *layers))


def _lookups() -> Workload:
    rows = sized(250, 4)
    recipe = Recipe(net=dbnets.lookup_net(10_000, 10), epochs=40, batch_size=rows, ours=True)
    # Each of the 60,000 pins has 48 candidates.
    return Workload(recipe.algorithm(60_000), _bits(rows, 5 * 784), _dense(rows, (48, 60_000)))


def _graded(width: int, damped: bool) -> Workload:
    (x, labels), net = _bits(sized(8192, 16), sized(111, 8)), lnn.LNN(widths=(width, 1))
    rows, inputs = x.shape
    products = _dense(rows, (inputs, width), (width, 1))
    if damped:
        parameters = (inputs + 2) * width + 1
        products.append((parameters, rows, parameters))
    # A step that has met its tolerance would do nothing more.
    algorithm = lnn.levenberg_marquardt(net, tolerance=0) if damped else lnn.gradual(net, steps=600)
    batch = x.astype(np.float32), labels.astype(np.float32)
    return Workload(train.Algorithm(*algorithm), batch, products)


WORKLOADS: dict[str, Callable[[], Workload]] = {
    "RNS, 300 inputs, 1,024 wide": partial(_rns, 300, 1024, 256),
    "RNS, 2,000 inputs, 1,024 wide": partial(_rns, 2000, 1024, 256),
    "RNS, 4,096 inputs, 4,096 wide": partial(_rns, 4096, 4096, 8192),
    "∂𝔹, the paper's MNIST net": partial(_digits, "paper", (784, 60), (2940, 20)),
    "∂𝔹, 1,000 clauses": partial(_digits, "clauses", (784, 1000), (1000, 10)),
    "∂𝔹, 10,000 lookup tables": _lookups,
    "Łukasiewicz, gradual, 64 wide": partial(_graded, 64, False),
    "Łukasiewicz, Levenberg-Marquardt, 8 wide": partial(_graded, 8, True),
}


def measure(name: str) -> Record:
    algorithm, batch, products = WORKLOADS[name]()
    times: dict[str, Any] = step_beside_products(algorithm, batch, products, sized(100, 2))
    return {"net": name, "rows": len(batch[0]), **times}


def section(records: list[Record]) -> list[str]:
    def row(record: Record) -> tuple[object, ...]:
        ours, bare = (record[name]["best_s"] / record["steps"] for name in ("ours", "bare"))
        return (
            record["net"],
            f"{record['rows']:,}",
            f"{1000 * ours:.3f} ({record['ours']['first_s'] - record['ours']['best_s']:.1f} s)",
            f"{1000 * bare:.3f}",
            f"{ours / bare:.2f}",
        )

    header = ("net", "batch", "our step, ms (compiling)", "bare products, ms", "ours ÷ bare")
    return [
        "Loss, gradient and update, in a compiled loop: the best of several rounds. The bare "
        "products are float32 at JAX's default precision, with their operands already laid out. "
        "For RNS they are the layer's three. For the others they are those of dense layers with as "
        "many weights, and JᵀJ for Levenberg-Marquardt.",
        table(header, map(row, records)),
    ]
