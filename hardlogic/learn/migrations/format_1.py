"""Format 1, whose networks had rows and inputs of their own."""

import re
import zlib
from dataclasses import replace
from typing import Any

import numpy as np

from rns_jax import Config, quantile_bounds

from ...model.circuit import Builder, Circuit
from ...table.columns import Column
from ...table.conditions import Compare, Condition, Missing, OneOf, holds
from ..constraints import Constraints
from ..data.dataset import Dataset
from ..data.thresholds import shorten_thresholds
from ..family import Task, pad_inputs
from ..networks.checkpoints import digest_of
from ..networks.dbnet import DBNetFamily
from ..networks.inputs import ramps_over
from ..networks.lukasiewicz import LukasiewiczFamily
from ..networks.proposals import Network, families_of, given_rules, lower_proposals
from ..networks.rns import RNSFamily, train_rns, wide_config
from ..networks.rns_bounds import with_configured_bounds
from ..networks.runners import runner
from ..options import Options


def without_parts(data: Dataset) -> Dataset:
    """Format 1 is from before a date had parts."""
    whole = [column for column in data.columns if not column.part]
    values = {c.name: data.values[c.name] for c in whole if c.name in data.values}
    return replace(data, columns=tuple(whole), values=values)


def translate(identity: dict[str, Any], data: Dataset, options: Options) -> dict[str, Any]:
    """A fit's identity in format 2, as format 1 has it. Its default family was RNS."""
    family, weights = options.family, data.case_weights
    config: Any = getattr(family, "config", None) or getattr(family, "strategy", None)
    if isinstance(family, DBNetFamily):
        config = f"Settings(body={family.body!r}, epochs={family.epochs!r})"
    text = config if isinstance(family, DBNetFamily) else repr(config)
    if getattr(family, "strategy", "gradual") != "gradual":
        # It changes nothing in their training, and now has another default.
        identity = {name: value for name, value in identity.items() if name != "compact"}
    return identity | {
        "format": 1,
        "family": "rns" if family == "auto" else options.family_name,
        "weights": digest_of(None if weights is None else weights / weights.mean()),
        "effort": None,
        "config": re.sub(r" at 0x\w+", "", text),
    }


def resume(
    data: Dataset, constraints: Constraints, start: Circuit, options: Options
) -> list[Network]:
    """The network of the model, trained to its end, or none if it was never saved."""
    family = RNSFamily() if options.family == "auto" else families_of(options, data)[0]
    if data.case_weights is not None:
        data = replace(data, case_weights=data.case_weights / data.case_weights.mean())
    if not data.classes:
        centre, spread = float(data.labels.mean()), float(data.labels.std())
        data = replace(data, centre=centre, spread=spread or abs(centre) or 1.0)
    inputs = _Inputs(given_rules(constraints, start), options)
    if isinstance(family, LukasiewiczFamily):
        conditions = inputs.of(data, "lnn", _lukasiewicz_bounds(data))
        data = _repeat(
            _sample(data, min(50_000, 30_000_000 // max(1, len(conditions.outputs))), options)
        )
    else:
        data = _repeat(_training_rows(data, inputs.n_columns(data), options))
    folder = f"network-{zlib.crc32(data.labels.tobytes()):08x}"
    if options.checkpoint is None or not (options.checkpoint / folder).is_dir():
        return []
    shuffled = np.random.default_rng(options.seed).permutation(data.n_rows)
    padded = np.resize(shuffled, max(8192, _round_up(data.n_rows, 5)))
    task = Task(
        inputs=start,
        seed=options.seed,
        wide=options.max_rules is None,
        _data=data,
        _rows=np.arange(data.n_rows),
        _run=runner(options, folder),
    )

    if isinstance(family, LukasiewiczFamily):
        task = replace(task, inputs=conditions)
        if family.strategy == "gradual" and data.n_rows <= 100:
            wider = pad_inputs(conditions, -(-len(conditions.outputs) // 64) * 64, repeat=False)
            task = replace(task, inputs=wider, _rows=np.resize(shuffled, 256))
        return lower_proposals(family.train(task), task)
    if isinstance(family, DBNetFamily):
        conditions = inputs.of(data, "dbnet", int(np.clip(600 // _count_numbers(data), 2, 20)))
        task = replace(task, inputs=conditions if family.body else _pad(conditions))
        task = task if family.epochs else replace(task, _rows=padded)
        return lower_proposals(family.train(task), task)
    assert isinstance(family, RNSFamily)
    if (config := family.config) is not None:
        task = with_configured_bounds(task, config)
    else:
        wide = options.wide or not options.compact
        bounds = int(
            np.clip(600 // _count_numbers(data), 3, 40 if wide and data.n_rows > 2000 else 15)
        )
        task = replace(task, inputs=_pad(inputs.of(data, "rns", bounds)), _rows=padded)
        config = wide_config(task) if wide else _proposer_config(task)
    return lower_proposals(train_rns(task, config, task.n_classes or 1), task)


class _Inputs:
    """Each column's conditions in turn, then each special code and each given rule."""

    def __init__(self, given: Circuit, options: Options) -> None:
        self._given, self._graded = given, options.graded

    def n_columns(self, data: Dataset) -> int:
        return sum(1 + len(column.codes) for column in data.usable) + len(self._given.outputs)

    def of(self, data: Dataset, family: str, count: int) -> Circuit:
        builder = Builder(data.columns)
        inputs = [x for c in data.usable for x in self._of_column(builder, data, c, family, count)]
        codes = [OneOf(column.name, (code,)) for column in data.usable for code in column.codes]
        extras = [*map(builder.condition, codes), *builder.adopt(self._given)]
        truth = builder.finish(extras).truth(data.values, data.n_rows)
        inputs += [x for x, own in zip(extras, truth, strict=True) if own.any() and not own.all()]
        return builder.finish(inputs)

    def _of_column(
        self, builder: Builder, data: Dataset, column: Column, family: str, count: int
    ) -> list[int]:
        name, values = column.name, data.in_order(column)
        if column.kind != "number":
            rows = np.bincount(values[values >= 0], minlength=len(column.choices))
            commonest = np.sort(np.argsort(-rows, kind="stable")[:200])
            tests: list[Condition] = [
                *(OneOf(name, (column.choices[at],)) for at in commonest),
                Missing(name),
            ]
            tests = [test for test in tests if 0 < holds(test, column, values).sum() < len(values)]
            return list(map(builder.condition, tests[len(tests) == 2 == len(np.unique(values)) :]))

        outside: list[Condition] = [Missing(name)]
        outside += [OneOf(name, column.codes)] if column.codes else []
        gaps = [builder.any_of(list(map(builder.condition, outside)))] * bool(
            0 < np.isnan(values).sum() < len(values)
        )
        if self._graded and (ramps := ramps_over(column, values, min(4, count))):
            return [*map(builder.condition, ramps), *gaps]
        if cuts := data.cuts.get(name):
            values = np.where(np.isnan(values), np.nan, np.searchsorted(cuts, values))
        bounds = quantile_bounds(values, count).tolist()
        bounds = (
            [cuts[int(at)] for at in bounds] if cuts else shorten_thresholds(data, column, bounds)
        )
        ops = (">", "<=") if family == "rns" and gaps else (">",)
        inputs = [builder.condition(Compare(name, op, bound)) for op in ops for bound in bounds]
        distinct = np.unique(values[~np.isnan(values)])
        for value in distinct[1:-1].tolist() if family == "lnn" and len(distinct) <= 6 else ():
            tests = [OneOf(name, (value,))]
            if cuts:
                tests = [
                    Compare(name, ">", cuts[int(value) - 1]),
                    Compare(name, "<=", cuts[int(value)]),
                ]
            inputs.append(builder.all_of(list(map(builder.condition, tests))))
        return inputs + gaps


def _training_rows(data: Dataset, n_columns: int, options: Options) -> Dataset:
    """Less the held-out and the validation rows, where there were any."""
    if not options.compact:
        return data
    if data.n_rows >= 10_000 and not options.wide:
        data = _take(data, 1 - min(0.2, 4000 / data.n_rows), options.seed)
    data = _sample(data, min(100_000, 120_000_000 // n_columns), options)
    need = 0.35 if options.wide else options.max_rules == "auto"
    if data.n_rows < 3000 or not need:
        return data
    return _take(data, 1 - need * min(0.15, 3000 / data.n_rows), options.seed + 1)


def _sample(data: Dataset, most_rows: int, options: Options) -> Dataset:
    return data if data.n_rows <= most_rows else _take(data, most_rows / data.n_rows, options.seed)


def _take(data: Dataset, share: float, seed: int) -> Dataset:
    order = np.random.default_rng(seed).permutation(data.n_rows)
    strata = [order[data.labels[order] == at] for at in range(len(data.classes))] or [order]
    return data.take(np.sort(np.concatenate([s[: int(np.ceil(share * len(s)))] for s in strata])))


def _repeat(data: Dataset) -> Dataset:
    if data.case_weights is None:
        return data
    ends, count = np.cumsum(data.case_weights), max(data.n_rows, min(4 * data.n_rows, 2000))
    rows = np.searchsorted(ends, (np.arange(count) + 0.5) * ends[-1] / count)
    return replace(data.take(rows), case_weights=None)


def _count_numbers(data: Dataset) -> int:
    return max(1, sum(column.kind == "number" for column in data.usable))


def _lukasiewicz_bounds(data: Dataset) -> int:
    return max(2, min(int(np.clip(np.sqrt(data.n_rows) / 3, 5, 24)), 600 // _count_numbers(data)))


def _proposer_config(task: Task) -> Config:
    batch_size = 64 if task.n_cases <= 2000 else 256
    return Config(
        widths=(256,),
        batch_size=batch_size,
        epochs=max(1, round(1200 / (task.shape[0] // batch_size))),
        learning_rate=4e-3,
        connection_penalty=max(1e-5, 0.02 / task.n_cases),
    )


def _pad(inputs: Circuit) -> Circuit:
    return pad_inputs(inputs, -(-_round_up(len(inputs.outputs), 3) // 32) * 32, repeat=True)


def _round_up(count: int, bits: int) -> int:
    step = 1 << max(0, count.bit_length() - bits)
    return -(-count // step) * step
