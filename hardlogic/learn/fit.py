"""Learning, which the command and every estimator call:

    table → loss → bins → [network] → search → [teacher] → [ramps] → points → decision → Model

Only networks and ramps import JAX.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from .._errors import InputError
from ..model.circuit import Circuit
from ..model.plain import PlainModel
from ..model.privacy import without_untested_values
from ..model.shapes import check_classes_suit
from .constraints import Constraints
from .data.codes import with_found_codes
from .data.dataset import Dataset
from .data.knowledge import monotonic_constraints, parse_rules, with_codes_and_cuts
from .data.outliers import note_strays, without_strays
from .data.splits import held_out_share, hold_out
from .data_warnings import (
    note_constant_decision,
    note_copies,
    note_doubtful_columns,
    note_scale_direction,
)
from .loss_choice import with_loss
from .metadata import describe_fit
from .migrations import resume_checkpoint
from .networks.lock import holding_checkpoint
from .networks.proposals import Network, families_of, propose_rules
from .options import Options
from .points.baseline import with_baseline
from .points.decision import log_costs
from .points.operating import Unreachable
from .points.rounding import rounded_model
from .points.trends import with_trends
from .problem import Problem
from .search.path import Path, smaller_states
from .search.stages import finish, path_ending_in, strict_objective
from .shapes import LEARNERS
from .shapes.added_rules import find_rules
from .shapes.wide import is_wide, whole_network, wide_rules
from .thresholding import Reserved, reserve_rows, with_decision

# From this many distinct rows on, the held-out ones change too little to be worth a new search.
_PLENTY = 20_000
_LONGEST_PATH = 200


class Trial(NamedTuple):
    """A model, and rows that it has not seen."""

    model: PlainModel
    held_out: Dataset


class Fit(NamedTuple):
    """A model and, if the options ask for them, its path and a trial for an estimate.
    `networks` are those that it started from."""

    model: PlainModel
    path: list[PlainModel] | None
    trial: Trial | None
    networks: Sequence[Network]


class _Draft(NamedTuple):
    """A model that has no decision yet, and the path that led to it, if a search did."""

    problem: Problem
    model: PlainModel
    path: Path | None = None
    networks: Sequence[Network] = ()


# One thread is as fast on these thin matrices, and makes sums independent of the core count.
@threadpool_limits.wrap(1, "blas")
@holding_checkpoint
def fit(rows: Dataset, options: Options) -> Fit:
    """The model of all rows, but for any that set its operating point. It is the same whether or
    not an estimate is made."""
    rows = with_codes_and_cuts(rows, options.knowledge)
    note_doubtful_columns(rows)
    if options.card_scale and rows.classes:
        note_scale_direction(rows)
    resumed = resume_checkpoint(rows, *_read_options(rows, options), options)
    rows = with_loss(with_found_codes(rows, options.knowledge, options.shape), options)
    constraints, start = _read_options(rows, options)
    data = rows.merge_duplicates()
    note_strays(rows)
    note_copies(rows, data)
    data, reserved = reserve_rows(data, options)
    fitting, held_out = hold_out(data, held_out_share(data), options.seed)
    whole, part = (Problem(without_strays(x), constraints, start, options) for x in (data, fitting))
    decide = partial(_decide, reserved=reserved)

    # Work that has not seen the held-out rows can serve both the model and its estimate: networks
    # that only propose rules and, where rows are plenty, all but the end of the search.
    networks, earlier = None, None
    if options.compact and not options.wide and options.shape == "rules":
        networks = propose_rules(part, families_of(options, data), "shared")
        if data.n_rows >= _PLENTY and not (resumed or options.teacher):
            earlier = _learn(part, networks)
    draft = _learn(whole, resumed or networks, earlier=earlier)
    model = decide(data, draft)
    note_constant_decision(model, data)

    trial = None
    if options.estimate and held_out.n_rows and (earlier or not constraints.late):
        earlier = earlier or _learn(part, networks, stage="estimate")
        with suppress(Unreachable):
            trial = Trial(decide(fitting, earlier), held_out)
    path: dict[int, PlainModel] = {}
    for smaller in _smaller_drafts(draft) if options.path else ():
        with suppress(Unreachable):
            other = decide(data, smaller)
            if max(path, default=0) < other.n_rules < model.n_rules:
                path[other.n_rules] = other
    return Fit(model, [*path.values(), model] if options.path else None, trial, draft.networks)


def _learn(
    problem: Problem,
    networks: Sequence[Network] | None,
    stage: str = "model",
    earlier: _Draft | None = None,
) -> _Draft:
    """Rules and their points. Networks are trained unless they are given."""
    data, options = problem.data, problem.options
    if options.shape != "rules":
        return _Draft(problem, LEARNERS[options.shape](problem))
    rounded = partial(rounded_model, data, kept=problem.constraints.n_kept)
    if networks is None:
        networks = propose_rules(problem, families_of(options, data), stage)
    if not options.compact:
        circuit, weights = whole_network(data, networks)
        kept = [each for each in networks if each.circuit is circuit]
        return _Draft(problem, rounded(circuit, weights), None, kept)
    if is_wide(problem.constraints, options) and (rules := wide_rules(problem, networks)):
        return _Draft(problem, rounded(*rules), None, networks)
    proposals = [each.circuit for each in networks]
    path = find_rules(problem, proposals, earlier.path if earlier else None)
    return _Draft(problem, rounded(*finish(path.objective, path.state, data)), path, networks)


def _decide(data: Dataset, draft: _Draft, reserved: Reserved) -> PlainModel:
    constraints, options = draft.problem.constraints, draft.problem.options
    model = with_decision(draft.model, data, reserved, options, constraints.n_kept)
    model = with_trends(with_baseline(model, data), model.trends | dict(constraints.monotonic))
    model = without_untested_values(model, options.knowledge.codes)
    details: dict[str, Any] = dict(draft.networks[0].details) if draft.networks else {}
    if draft.path:
        objective = draft.path.objective
        details |= {"penalty": objective.penalty, "ridge": objective.ridge}
        if objective.is_distilled:
            details["teacher"] = getattr(options.teacher, "name", "boosted ensemble")
            del details["ridge"]  # too light for a refit, which is on labels
    return replace(model, metadata=describe_fit(model, data, options, details | model.metadata))


def _smaller_drafts(draft: _Draft) -> Iterator[_Draft]:
    """From the smallest. A shape is learned anew at each size."""
    problem, limits = draft.problem, draft.problem.constraints
    if problem.options.shape != "rules":
        for size in range(max(1, limits.n_kept), min(draft.model.n_rules, _LONGEST_PATH)):
            yield _learn(replace(problem, constraints=replace(limits, rules=size)), ())
        return
    path = draft.path or path_ending_in(
        strict_objective(problem.sample, problem.bins, limits), draft.model.circuit
    )
    for state in smaller_states(path, _LONGEST_PATH):
        rules = finish(path.objective, state, problem.data)
        yield draft._replace(model=rounded_model(problem.data, *rules, kept=limits.n_kept))


def _read_options(data: Dataset, options: Options) -> tuple[Constraints, Circuit]:
    """Check the options against the table. Returns the constraints and the rules to start from."""
    if not data.classes and options.family_name in ("dbnet", "lnn"):
        raise InputError("only the families auto and rns learn regressions")
    if options.tune is not None and not data.classes:
        raise InputError("a regression makes no decision, so there is nothing to tune")
    check_classes_suit(options.shape, len(data.classes), data.events is not None)
    if options.card_scale and not data.classes:
        raise InputError("pdo, base_score and base_odds are for a scorecard of two classes")
    if options.operating_point and len(data.classes) > 2:
        raise InputError(f"an operating point needs two classes; there are {len(data.classes)}")
    if isinstance(options.tune, Mapping):
        log_costs(data, options.tune)
    knowledge, limits = options.knowledge, options.constraints
    if options.max_rules == "auto":
        # Each class may need a rule of its own.
        limits = replace(limits, rules=max(limits.rules, len(data.classes)))
    monotonic = monotonic_constraints(data, knowledge)
    keep = parse_rules(data, knowledge.keep, "the rule to keep")
    lengths = [keep.only([rule]).n_literals for rule in keep.outputs]
    if max(lengths, default=0) > limits.length:
        raise InputError("a rule to keep is longer than max_rule_length")
    if len(lengths) > limits.rules or sum(lengths) > limits.literals:
        raise InputError(
            f"the {len(lengths)} rules to keep, with {sum(lengths)} literals, exceed the budget; "
            "raise max_rules or max_literals"
        )
    start = parse_rules(data, knowledge.start, "the rule to start from")
    return replace(limits, keep=keep, monotonic=monotonic), start
