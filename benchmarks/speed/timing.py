"""Timing rivals in turns, and the RNS learner that is timed."""

import time
from collections.abc import Callable, Mapping
from typing import Any

import jax
import numpy as np

import rns_jax
import train


def race(rivals: Mapping[str, Callable[[], Any]], rounds: int) -> dict[str, dict[str, float]]:
    """Each rival's first call, which compiles, and the best of its later ones, in seconds."""
    seconds: dict[str, list[float]] = {name: [] for name in rivals}
    for _ in range(1 + rounds):  # in turns, so that a busy spell slows them all
        for name, call in rivals.items():
            start = time.perf_counter()
            jax.block_until_ready(call())
            seconds[name].append(time.perf_counter() - start)
    return {name: {"first_s": all_[0], "best_s": min(all_[1:])} for name, all_ in seconds.items()}


def rns(width: int) -> train.Algorithm:
    net = rns_jax.RNS(2, rns_jax.Config(widths=(width,)))
    return train.from_optax(
        lambda key, batch: net.init(key, batch[0]),
        lambda variables, key, batch, hyper: rns_jax.loss(net, variables, *batch),
        rns_jax.optimizer(net.config, 100),
    )


def random_rows(*shape: int) -> tuple[np.ndarray, np.ndarray]:
    """±1 conditions of this shape, and a label for each row."""
    x = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), shape)
    return x, ((x[..., 0] > 0) & (x[..., 1] < 0)).astype(np.int32)
