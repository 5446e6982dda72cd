"""hardlogic fit"""

import sys
from argparse import Namespace
from dataclasses import replace
from typing import Any

import numpy as np

from .._errors import InputError, excerpt
from .._knowledge import Knowledge
from ..learn.dataset import Dataset
from ..learn.families import learner_of
from ..learn.options import Options
from ..model.files import load
from ..table.conditions import Missing, holds
from ..table.files import read_table
from ..table.labels import classes_of_cells, labelled_rows
from .output import check_output, emit, say


def run(arguments: Namespace) -> None:
    if arguments.graded and arguments.family != "lnn":
        raise InputError("--graded needs --family lnn")
    options = Options(
        max_rules=arguments.max_rules,
        max_literals=arguments.max_literals,
        seed=arguments.seed,
        graded=arguments.graded,
        progress=sys.stderr.isatty(),
    )
    check_output(arguments.output, arguments.table)
    knowledge, data = _knowledge(arguments), _read(arguments)
    _describe(data)

    # JAX is imported only now, so that bad input is refused at once.
    from ..learn.guided import guided

    learner = guided(learner_of(arguments.family)(data, options), knowledge)
    estimate, model = learner.estimate(), learner.model()
    replace(model, metadata=model.metadata | {"estimate": estimate}).save(arguments.output)

    emit(f"Saved {model.n_rules} rules with {model.n_literals} literals to {arguments.output}\n")
    emit(_estimate_text(estimate))


def _knowledge(arguments: Namespace) -> Knowledge:
    def by_column(pairs: list[tuple[str, list[float]]]) -> dict[str, list[float]]:
        return {
            name: [n for other, numbers in pairs if other == name for n in numbers]
            for name, _ in pairs
        }

    return Knowledge(
        keep=arguments.keep_rule,
        start=[*arguments.start_rule, *map(load, arguments.start_from)],
        cuts=by_column(arguments.cuts),
        codes=by_column(arguments.codes),
        increasing=arguments.increasing,
        decreasing=arguments.decreasing,
    )


def _estimate_text(estimate: dict[str, Any] | None) -> str:
    from scipy.stats import binomtest

    if estimate is None:
        return "There are too few rows to estimate its accuracy.\n"
    rows, accuracy = estimate["rows"], estimate["accuracy"]
    low, high = binomtest(round(rows * accuracy), rows).proportion_ci(method="wilson")
    auc = "" if estimate["auc"] is None else f", AUC {estimate['auc']:.3f}"
    return (
        f"Estimate from {rows:,} held-out rows: accuracy {accuracy:.3f} "
        f"(95% interval {low:.2f} to {high:.2f}), macro F1 {estimate['macro_f1']:.3f}{auc}\n"
        "That is the score of a fit without those rows. The saved model is fitted on all rows.\n"
    )


def _read(arguments: Namespace) -> Dataset:
    table, target = read_table(arguments.table), arguments.target
    for name in arguments.ignore:
        table.position(name)
    classes, labels = classes_of_cells(table.cells(target))
    table, labels = labelled_rows(table, target, labels)
    return Dataset.of(
        table,
        target,
        classes,
        labels,
        positive=arguments.positive,
        ignore=arguments.ignore,
        names=[name for name in table.names if name != target],
    )


def _describe(data: Dataset, most: int = 40) -> None:
    say(f"Learning {excerpt(data.target)} ({len(data.classes)} classes) from {data.n_rows:,} rows:")
    for column in data.usable[:most]:
        kind = f"{len(column.categories):,} categories" if column.categories else column.kind
        gaps = np.sum(holds(Missing(column.name), column, data.values[column.name]))
        say(f"  {excerpt(column.name)}: {kind}" + (f", {gaps:,} missing" if gaps else ""))
    if len(data.usable) > most:
        say(f"  and {len(data.usable) - most:,} more columns")
