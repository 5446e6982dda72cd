"""The rows and the options of a fit, from the arguments of `fit` or `validate`."""

from argparse import Namespace

from .._errors import InputError
from .._knowledge import Knowledge
from .._model import load_model
from ..learn.data.dataset import Dataset
from ..learn.data.examples import default_weights, read_examples
from ..learn.options import SHAPE_OPTIONS, Options
from ..table.cells import Table


def dataset_of(table: Table, arguments: Namespace, knowledge: Knowledge) -> Dataset:
    types = dict(arguments.type + arguments.order) | dict.fromkeys(arguments.ignore, "ignored")
    for name in types:
        table.position(name)
    regress = _regresses(arguments)
    given, classes = read_examples(
        table,
        arguments.target,
        regress,
        default_weights(table, arguments.weights, types),
        arguments.counts,
        arguments.group,
        arguments.time,
        arguments.exposure,
        arguments.event,
    )
    types = {name: kind for name, kind in types.items() if name in given.table.names}
    return Dataset.of(given, classes, positive=arguments.positive, types=types, knowledge=knowledge)


def _regresses(arguments: Namespace) -> bool:
    flags = [f"--{name}" for name in ("loss", "exposure", "event") if getattr(arguments, name)]
    if flags and arguments.task == "classify":
        raise InputError(f"{flags[0]} is for predicting a number, and not with --task classify")
    if arguments.event and len(flags) > 1:
        raise InputError(f"--event gives a survival model, which takes no {flags[0]}")
    return bool(flags) or arguments.task == "regress"


def options_of(arguments: Namespace) -> Options:
    if arguments.graded and arguments.family not in ("auto", "lnn"):
        raise InputError("--graded needs --family lnn or auto")
    if arguments.tune and arguments.cost:
        raise InputError("give either --tune or --cost")
    limits = ("max_rules", "max_literals", "max_rule_length", "min_coverage", "ands_only")
    others = ("time_limit", "family", "effort", "seed", "graded", "power", *SHAPE_OPTIONS)
    return Options(
        **{name: getattr(arguments, name) for name in (*limits, *others)},
        loss=arguments.loss or "auto",
        knowledge=_knowledge(arguments),
        tune=arguments.tune or dict(arguments.cost) or None,
    )


def _knowledge(arguments: Namespace) -> Knowledge:
    def by_column(pairs: list[tuple[str, list[float]]]) -> dict[str, list[float]]:
        return {
            name: [n for other, numbers in pairs if other == name for n in numbers]
            for name, _ in pairs
        }

    return Knowledge(
        keep=arguments.keep_rule,
        start=[*arguments.start_rule, *map(load_model, arguments.start_from)],
        cuts=by_column(arguments.cuts),
        codes=by_column(arguments.codes),
        increasing=arguments.increasing,
        decreasing=arguments.decreasing,
        bounded_missing=arguments.bounded_missing,
    )
