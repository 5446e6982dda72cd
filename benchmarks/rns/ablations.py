"""The paper's studies: its switches, its configuration, gradient sizes and learned rules."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
from sklearn.metrics import f1_score

from hardlogic import RNSClassifier
from rns_jax import PAPER, Config, uniform_min

from ..data import split_of, typed_set
from ..quality import quality
from ..records import matching
from ..runner import Case, Record, table

NEEDS_DATA = True
_BASE = Config(widths=(128, 128), bounds=15, epochs=12)
_PAPER_EPOCHS = 20
_VARIANTS: dict[str, Config] = {
    "our switches, 128@128": _BASE,
    "no negation": replace(_BASE, negation=False),
    "no HCC": replace(_BASE, hcc=False),
    "RanInt": replace(_BASE, binning="random"),
    "KInt": replace(_BASE, binning="kmeans"),
    "EntInt": replace(_BASE, binning="entropy"),
    "AutoInt": replace(_BASE, binning="auto"),
    "32@32": replace(_BASE, widths=(32, 32)),
    "512@512": replace(_BASE, widths=(512, 512)),
    "one layer of 128": replace(_BASE, widths=(128,)),
    "L2 1e-3": replace(_BASE, l2=1e-3),
    "L2 1e-9": replace(_BASE, l2=1e-9),
    "trained operators": replace(_BASE, operator_rate=1.0),
    "the head on ±1": replace(_BASE, sparse_head=False),
    f"`PAPER`, for {_PAPER_EPOCHS} of its 400 epochs": replace(PAPER, epochs=_PAPER_EPOCHS),
}
_FAN_INS = (2, 8, 32, 128, 512)


def cases(data: Path) -> Iterator[Case]:
    for name in _VARIANTS:
        yield name, partial(_variant, data, name)
    for fan_in in _FAN_INS:
        yield f"fan-in {fan_in}", partial(_gradients, fan_in)
    for name in ("adult", "wine", "bank"):
        yield f"rules of {name}", partial(_rules, data, name)


def _variant(data: Path, name: str) -> Record:
    split = split_of(data, "bank", 0)
    fitted = RNSClassifier(config=_VARIANTS[name], compact=False, tune="f1").fit(split.x, split.y)
    model, x = fitted.model_, split.x_test
    return {
        "kind": "variant",
        "f1": round(100 * f1_score(split.y_test, fitted.predict(x), average="macro"), 3),
        "auc": round(quality(split.y_test, fitted.predict_proba(x)), 3),
        **model.quality(x, split.y_test),
        "rules": model.n_rules,
        "losses": model.metadata["history"]["loss"],
    }


def _gradients(fan_in: int) -> Record:
    """The gradient that an AND passes to all its inputs together."""
    x = jax.random.uniform(jax.random.key(0), (1000, fan_in))

    def size(gate: Any, inputs: jax.Array) -> float:
        return float(abs(jax.vmap(jax.grad(gate))(inputs)).sum(axis=1).mean())

    sizes = {"min": size(uniform_min, jnp.sign(x - 0.5)), "product": size(jnp.prod, x)}
    return {"kind": "gradient", "fan_in": fan_in, **sizes}


def _rules(data: Path, name: str) -> Record:
    model = RNSClassifier(max_rules=6, max_literals=14).fit(typed_set(data, name), "class").model_
    head, rules = str(model).split("\n\n")[:2]
    return {"kind": "rules", "text": f"{head.splitlines()[1]}\n{rules}"}


def section(records: list[Record]) -> str:
    def row(r: Record) -> tuple[object, ...]:
        curve = ", ".join(f"{r['losses'][at]:.3f}" for at in (0, len(r["losses"]) // 2, -1))
        measures = (f"{r[f'rule_{key}']:.2f}" for key in ("accuracy", "coverage", "diversity"))
        sizes = f"{r['rule_length']:.1f}", f"{r['log_connections']:.1f}"
        return r["case"], f"{r['f1']:.1f}", f"{r['auc']:.1f}", r["rules"], *sizes, *measures, curve

    header = ("network", "F1", "AUC", "rules", "length", "log size", "rule accuracy", "coverage",
              "diversity", "loss: first, middle and last epoch")  # fmt: skip
    gradients = matching(records, kind="gradient")
    return "\n\n".join(
        [
            "## RNS: ablations and case studies",
            f"The network alone (`compact=False`) on bank's first fold, from one seed, for "
            f"{_BASE.epochs} epochs. Each row changes one thing from the first. Differences of "
            "about a point are within the noise of one fold.",
            table(header, map(row, matching(records, kind="variant"))),
            "The summed size of an AND's gradient on random inputs, as its fan-in grows:",
            table(
                ("fan-in", *(str(r["fan_in"]) for r in gradients)),
                [(gate, *(f"{r[gate]:.2g}" for r in gradients)) for gate in ("min", "product")],
            ),
            "Rules learned on all rows of adult, wine and bank, with `max_rules=6, "
            "max_literals=14`:",
            *(f"```text\n{record['text']}\n```" for record in matching(records, kind="rules")),
        ]
    )
