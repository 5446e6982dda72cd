"""Which families a fit trains, on which inputs, and their networks as circuits."""

import importlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..._errors import InputError
from ...model.circuit import Builder, Circuit, joined
from ...model.lowering import lower_onto
from ..constraints import Constraints
from ..data.bins import BinnedColumn, sample_rows
from ..data.dataset import Dataset
from ..family import Family, Proposal, Task
from ..options import Options
from ..problem import Problem
from .inputs import network_inputs, ramp_inputs
from .runners import runner

_CLASSES = {
    "rns": "rns.RNSFamily",
    "dbnet": "dbnet.DBNetFamily",
    "lnn": "lukasiewicz.LukasiewiczFamily",
}
_THOROUGH_SEEDS = 2
# Thresholds for each number, fewest and most, and the inputs to stay within if the fewest allow.
_THRESHOLDS, _INPUTS = (3, 15), 256
_WIDE_THRESHOLDS, _WIDE_INPUTS = (3, 40), 768
_MOST_ROWS = 131_072


class Network(NamedTuple):
    """A proposal as a circuit. `weights` are its head as scores, `(1 + outputs, scores)`.
    `trained` is its `Proposal.network` and the inputs that this reads, if it has one."""

    circuit: Circuit
    weights: np.ndarray | None
    details: dict[str, Any]
    trained: tuple[Callable[[], tuple[Any, Any]], Circuit] | None = None


def families_of(options: Options, data: Dataset) -> list[Family]:
    """Each is imported only here, so that a default fit does without JAX."""
    if not isinstance(options.family, str):
        return [options.family]
    if options.family != "auto":
        return [_family(options.family)]
    if options.effort == "thorough":
        return list(map(_family, _CLASSES if data.classes else ["rns"]))
    return [] if options.compact else [_family("rns")]


def _family(name: str) -> Family:
    module, _, kind = _CLASSES[name].partition(".")
    return getattr(importlib.import_module(f".{module}", __package__), kind)()


def propose_rules(problem: Problem, families: Sequence[Family], stage: str) -> list[Network]:
    """Train every family. They read the rules to keep and to start from as inputs too.

    Args:
        stage: Names these runs' checkpoints, since a fit may train twice on different rows.
    """
    if not (families and problem.bins):
        return []
    constraints, options = problem.constraints, problem.options
    data, given = sample_rows(problem.data, options.seed), given_rules(constraints, problem.start)
    inputs, networks = _inputs(data, problem.bins, given, options), list[Network]()
    # Weights are met by repeating rows, and too few rows would blur them.
    n_rows = min(_MOST_ROWS, data.n_cases)
    n_rows = n_rows if data.case_weights is None else max(n_rows, min(4 * n_rows, 2000))
    several = options.effort == "thorough" and options.compact and not options.wide
    for restart in range(_THOROUGH_SEEDS if several else 1):
        seed = (options.seed + restart * 0x9E3779B9) % 2**32
        rows = data.resample(n_rows, seed)
        for number, family in enumerate(families):
            if networks and constraints.late:
                break
            run = runner(options, f"{stage}-{number}-{restart}")
            task = Task(
                inputs=inputs, seed=seed, wide=options.wide, _data=data, _rows=rows, _run=run
            )
            networks += lower_proposals(family.propose(task), task)
    return networks


def given_rules(constraints: Constraints, start: Circuit) -> Circuit:
    return start if constraints.keep is None else joined(constraints.keep, start)


def lower_proposals(found: Proposal | Sequence[Proposal], task: Task) -> list[Network]:
    proposals = found if isinstance(found, Sequence) else [found]
    if not all(isinstance(proposal, Proposal) for proposal in proposals):
        raise InputError("a family's propose must return a Proposal, or a list of them")
    return [_lower(proposal, proposal.task or task) for proposal in proposals]


def _inputs(data: Dataset, bins: list[BinnedColumn], given: Circuit, options: Options) -> Circuit:
    wide = options.wide and data.n_cases > 2000
    (fewest, most), room = (_WIDE_THRESHOLDS, _WIDE_INPUTS) if wide else (_THRESHOLDS, _INPUTS)
    room -= len(network_inputs(data, bins, 0)) + len(given.outputs)
    counts = np.array([len(each.thresholds) for each in bins])
    per_number = max([fewest, *(n for n in range(most + 1) if np.minimum(counts, n).sum() <= room)])
    # Of the families, only Łukasiewicz gates can read graded truth.
    reads_ramps = options.graded and options.family_name == "lnn"
    conditions = (ramp_inputs if reads_ramps else network_inputs)(data, bins, per_number)
    builder = Builder(data.columns)
    return builder.finish([*map(builder.condition, conditions), *builder.adopt(given)])


def _lower(proposal: Proposal, task: Task) -> Network:
    data, builder = task._data, Builder(task.inputs.columns)
    circuit = lower_onto(builder, builder.adopt(task.inputs), proposal.gates)
    trained = None if proposal.network is None else (proposal.network, task.inputs)
    # A regression's head is in the target's units, which a log link has no use for.
    if proposal.head is None or data.loss.link == "log":
        return Network(circuit, None, dict(proposal.details), trained)
    head, shape = np.array(proposal.head, float), (1 + len(circuit.outputs), len(data.classes) or 1)
    if head.shape != shape or not np.isfinite(head).all():
        raise InputError(f"a proposal's head must be finite, of shape {shape}, not {head.shape}")
    if len(data.classes) == 2:
        head = np.diff(head, axis=1) * (1 if data.positive == data.classes[1] else -1)
    return Network(circuit, head, dict(proposal.details), trained)
