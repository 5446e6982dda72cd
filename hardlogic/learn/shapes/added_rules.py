"""The default shape: rules whose points add up."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...model.circuit import Circuit
from ..data.distillation import DistillationSet
from ..networks.ramps.moves import Softener
from ..networks.runners import runner
from ..problem import Problem
from ..search.path import Path
from ..search.stages import (
    distil,
    missed_rules,
    resume_search,
    significant_rules,
    strict_objective,
    weak_rules,
)
from ..search.stopping import leaves_signal
from ..teachers.soft_targets import Taught, ask_boosted_teacher, ask_oracle, suits_boosted_teacher


def find_rules(problem: Problem, proposals: Sequence[Circuit], earlier: Path | None = None) -> Path:
    """significant rules → [teacher] → weak rules → [ramps]

    Args:
        proposals: Networks' rules.
        earlier: A search of nearly the same rows.
    """
    options, starts = problem.options, [problem.start, *proposals]
    ramps = Softener(runner(options, "ramps"), options.seed) if options.graded else None
    if earlier and not earlier.objective.is_distilled:
        path = resume_search(problem.sample, problem.bins, earlier)
    elif options.teacher and problem.bins:
        path = _follow_oracle(problem, starts, ramps)
    else:
        path = _follow_labels(problem, starts, ramps)
    return ramps.polish(path) if ramps else path


def boosted_teacher(problem: Problem, significant: Path) -> Taught | None:
    """Our own teacher, where it can pay."""
    options, limits = problem.options, problem.constraints
    if options.family != "auto" or options.effort == "quick" or limits.late:
        return None
    if not suits_boosted_teacher(problem.sample):
        return None
    correct = partial(missed_rules, significant)
    return ask_boosted_teacher(problem.sample, problem.bins, correct, options.seed, limits.deadline)


def search_oracle(problem: Problem, starts: Sequence[Circuit]) -> tuple[Path, Taught]:
    """The user's teacher's soft targets, and the rules that are significant on the real rows'."""
    data, options = problem.sample, problem.options
    assert options.teacher
    taught = ask_oracle(data, problem.bins, options.teacher, options.seed)
    targets = taught.rows.targets[:, np.arange(data.n_rows)]
    real = DistillationSet.from_rows(data, targets, data.weights, taught.rows.noise)
    strict = strict_objective(real, problem.bins, problem.constraints)
    return significant_rules(strict, starts), taught


def _follow_oracle(problem: Problem, starts: Sequence[Circuit], ramps: Softener | None) -> Path:
    significant, taught = search_oracle(problem, starts)
    return distil(significant, *taught, is_shrunk=False, move=ramps.soften if ramps else None)


def _follow_labels(problem: Problem, starts: Sequence[Circuit], ramps: Softener | None) -> Path:
    strict = strict_objective(problem.sample, problem.bins, problem.constraints)
    path = significant = significant_rules(strict, starts)
    if leaves_signal(significant.objective, significant.state):
        if taught := boosted_teacher(problem, significant):
            path = distil(
                significant, *taught, is_shrunk=True, move=ramps.soften if ramps else None
            )
        else:
            path = weak_rules(significant, starts)
    if not ramps:
        return path
    if not path.objective.is_distilled:
        path = ramps.regrow(path)
    return ramps.prefer_significant(path, significant.objective)
