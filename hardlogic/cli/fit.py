"""hardlogic fit"""

import sys
from argparse import Namespace
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .._errors import excerpt, note
from .._model import Model, public
from ..learn.data.dataset import Dataset
from ..learn.points.rounding import MANY_RULES
from ..learn.streaming import fit_points_to_all, sample_chunks
from ..table.columns import Column
from ..table.conditions import Missing, holds
from ..table.layout import Expected
from ..validate.operating_point import operating_text
from ..validate.own_estimate import fit_and_estimate
from ..validate.titles import MAIN_FIGURES, title
from . import fit_circuit
from .inputs import chunks_of
from .learning import dataset_of, options_of
from .output import check_output, emit, is_terminal, say


def run(arguments: Namespace) -> None:
    budget = fit_circuit.budget_of(arguments)
    options = replace(
        options_of(arguments),
        estimate=True,
        checkpoint=None if arguments.checkpoint is None else Path(arguments.checkpoint),
        on_resume=lambda step: say(f"resumed from step {step}"),
        progress=is_terminal(sys.stderr),
    )
    check_output(arguments.output, arguments.table)
    with chunks_of(arguments, Expected(target=arguments.target)) as chunks:
        table, n_rows = sample_chunks(chunks, arguments.target, options.seed)
        streamed, image = table.n_rows < n_rows, None
        if arguments.image_shape:
            data, image = fit_circuit.images_of(table, arguments, options)
        else:
            data = dataset_of(table, arguments, options.knowledge)
        del table
        _describe(data)
        if budget:
            if streamed:
                say(f"The circuit comes from a sample of the {n_rows:,} rows.")
            fit_circuit.run(data, budget, options, image, arguments.output)
            return
        model, _, estimate, _ = fit_and_estimate(data, options)
        whole = options.shape != "rules" or options.operating_point or model.n_rules > MANY_RULES
        if model.is_regression and not model.is_survival:
            say(_loss_text(model, arguments.loss in (None, "auto")))
        if streamed and (whole or model.is_survival):
            say(f"The model comes from a sample of the {n_rows:,} rows.")
        elif streamed:
            say(f"The rules come from a sample. Fitting their points to all {n_rows:,} rows.")
            model = public(fit_points_to_all(model, data, chunks))
    model.save(arguments.output)

    emit(f"Saved {model.n_rules} rules with {model.n_literals} literals to {arguments.output}\n")
    for message in estimate["notes"] if estimate else ():
        note(f"in the estimate, {message}")
    emit(_estimate_text(estimate))
    if point := operating_text(model):
        emit(f"{point}\n")
    elif estimate:
        how = (
            f"This is cross-validated on {estimate['folds']} folds"
            if estimate["folds"] > 1
            else "This comes from a separate fit without those rows"
        )
        emit(f"{how}. The saved model is fitted on all rows.\n")


def _loss_text(model: Model, was_chosen: bool) -> str:
    effect = "multiplies the prediction" if model.power else "adds to the prediction"
    least = "" if model.floor is None else f", which is at least {model.floor:g}"
    how = "The training rows suggest the loss" if was_chosen else "The loss is"
    return f"{how} {model.loss}, so each rule {effect}{least}."


def _estimate_text(estimate: dict[str, Any] | None) -> str:
    if estimate is None:
        return "There were too few rows, or too little time, to estimate its accuracy.\n"
    figures = []
    for key in MAIN_FIGURES:
        if estimate.get(key) is not None:
            style, ends = (
                ".4g" if key in ("rmse", "mae") else ".3f",
                estimate[f"{key}_interval"],
            )
            figures.append(f"{title(key)} {estimate[key]:{style}}")
            if ends and key not in ("macro_f1", "mae"):
                low, high = (format(end, ".3g" if style == ".4g" else ".2f") for end in ends)
                figures[-1] += f" ({'95% interval ' * (len(figures) == 1)}{low} to {high})"
    return f"Estimate from {estimate['rows']:,} held-out rows: {', '.join(figures)}\n"


def _describe(data: Dataset, most: int = 40) -> None:
    what = f"{len(data.classes)} classes" if data.classes else "a number"
    what = what if data.exposure is None else "a rate"
    what = what if data.events is None else f"a time, with {data.cases @ data.events:,} events"
    cases = f" that stand for {data.n_cases:,} cases" * (data.n_cases != data.n_rows)
    cases += "" if data.groups is None else f" in {len(np.unique(data.groups)):,} groups"
    say(f"Learning {excerpt(data.target)} ({what}) from {data.n_rows:,} rows{cases}:")
    for column in data.usable[:most]:
        gaps = np.sum(holds(Missing(column.name), column, data.values[column.name]))
        say(f"  {excerpt(column.name)}: {_kind(column)}" + (f", {gaps:,} missing" if gaps else ""))
    if rest := Counter(column.kind for column in data.usable[most:]):
        kinds = ", ".join(f"{kind}: {count:,}" for kind, count in rest.items())
        say(f"  and {rest.total():,} more columns ({kinds}), which `hardlogic show` lists")


def _kind(column: Column) -> str:
    if column.categories:
        return f"{len(column.categories):,} categories"
    if column.levels or column.is_time:
        return f"{len(column.levels):,} ordered levels" if column.levels else "time of day"
    style = f", written like {column.written}" * bool(column.written)
    style += f", in the zone {column.zone}" * bool(column.zone)
    return ("date" if column.is_date else column.kind) + style
