"""hardlogic fit, with --max-luts, --max-ands or --image-shape"""

from argparse import ArgumentParser, Namespace

from .._errors import InputError
from .._model import public
from ..budgeted.budget import Budget
from ..budgeted.fit import fit_within
from ..budgeted.images import Image, image_of
from ..learn.data.dataset import Dataset
from ..learn.data.examples import default_weights
from ..learn.options import Options
from ..table.cells import Table
from .learning import dataset_of
from .learning_arguments import learning_options
from .output import emit

_FLAGS = ("max_luts", "max_ands", "image_shape")
# The other options of `fit` steer the search for rules, which is only one of a circuit's learners.
_SHARED = {
    "target",
    "seed",
    "ignore",
    "positive",
    "type",
    "order",
    "weights",
    "counts",
    "group",
    "time",
}


def budget_of(arguments: Namespace) -> Budget | None:
    """None if no circuit is asked for. It refuses the options that a circuit would ignore."""
    given = [_flag(name) for name in _FLAGS if getattr(arguments, name) is not None]
    if not given:
        return None
    if arguments.task == "regress":
        raise InputError(f"{given[0]} is for classes, and not for a regression")
    plain = ArgumentParser()
    learning_options(plain.add_argument)
    defaults = vars(plain.parse_args(["--target", ""])) | {"checkpoint": None}
    for name, default in defaults.items():
        if name not in _SHARED and getattr(arguments, name) not in (default, "classify"):
            raise InputError(f"{_flag(name)} cannot go with {given[0]}; leave it out")
    if arguments.image_shape and (arguments.type or arguments.order):
        raise InputError("pixels are numbers, so --image-shape cannot go with --type or --order")
    return Budget(arguments.max_luts, arguments.max_ands)


def images_of(table: Table, arguments: Namespace, options: Options) -> tuple[Dataset, Image]:
    """Every column that has no other role is a pixel."""
    weights = default_weights(table, arguments.weights, dict.fromkeys(arguments.ignore))
    others = {arguments.target, weights, arguments.counts, arguments.group, arguments.time}
    names = [name for name in table.names if name not in others.union(arguments.ignore)]
    typed = Namespace(**vars(arguments) | {"type": [(name, "number") for name in names]})
    return dataset_of(table, typed, options.knowledge), image_of(names, arguments.image_shape)


def run(data: Dataset, budget: Budget, options: Options, image: Image | None, output: str) -> None:
    model = public(fit_within(data, budget, options, image))
    model.save(output)
    record = model.metadata["circuit"]
    sizes = [
        f"{record[key]:,} {unit}"
        for key, unit in (("luts", "LUTs"), ("ands", "AND nodes"))
        if record[key] is not None
    ]
    emit(f"Saved a circuit{' of ' * bool(sizes)}{' or '.join(sizes)} to {output}\n")
    if accuracies := record["validation_accuracy"]:
        figures = ", ".join(f"{name} {accuracy:.3f}" for name, accuracy in accuracies.items())
        emit(
            f"Accuracy on {record['validation_rows']:,} validation rows: {figures}\n"
            f"The choice is {record['learner']}. Its figure on those rows is optimistic.\n"
        )


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
