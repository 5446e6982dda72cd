"""Learning, which the command and every estimator call:

table → bins → [proposals] → search → [teacher] → [soften] → points → decision → Model

The steps in brackets are gradient descent, and the only ones that import JAX.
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
from ..model.shapes import check_classes_suit
from .data.bins import BinnedColumn, sample_and_bin
from .data.dataset import Dataset
from .data.knowledge import monotonic_constraints, parse_rules, with_codes_and_cuts
from .data.splits import hold_out
from .deciding import reserve_rows, with_decision
from .doubts import note_constant_decision, note_copies, note_doubtful_columns, note_scale_direction
from .families.checkpoint_lock import holding_checkpoint
from .families.checkpoints import open_checkpoint
from .families.proposals import Network, propose_rules, runner
from .families.wide import is_blended, whole_network, wide_rules
from .finding import find_rules
from .metadata import describe_fit
from .options import Options
from .points.decision import log_costs
from .points.operating import Unreachable
from .points.rounding import rounded_model
from .points.trends import with_trends
from .search.constraints import Constraints
from .search.path import Path, finish, path_ending_in, smaller_states
from .shapes import LEARNERS
from .shapes.problem import Problem
from .teaching.teacher import Taught, teach

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.2, 4000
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

    model: PlainModel
    path: Path | None
    details: dict[str, Any]
    networks: Sequence[Network] = ()


# One thread is as fast on these thin matrices, and makes sums independent of the core count.
@threadpool_limits.wrap(1, "blas")
@holding_checkpoint
def fit(rows: Dataset, options: Options) -> Fit:
    """The model of all rows, but for any that set its operating point. It is the same whether or
    not an estimate is made."""
    rows = with_codes_and_cuts(rows, options.knowledge)
    constraints, start = _read_options(rows, options)
    note_doubtful_columns(rows)
    if options.card_scale:
        note_scale_direction(rows)
    resumed = open_checkpoint(rows, constraints, start, options)
    data = rows.merge_duplicates()
    if options.estimate or options.operating_point:
        note_copies(rows, data)
    data, reserved = reserve_rows(data, options)
    held_out_share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / data.n_cases)
    fitting, held_out = hold_out(data, held_out_share, options.seed)
    learn = partial(_learn, constraints=constraints, start=start, options=options)
    decide = partial(_decide, reserved=reserved, constraints=constraints, options=options)

    # Work that has not seen the held-out rows can serve both the model and its estimate: networks
    # that only propose rules and, where rows are plenty, all but the end of the search.
    networks, earlier, binned = None, None, None
    if options.compact and not options.wide and options.shape == "rules":
        if options.effort != "quick":
            binned = sample_and_bin(fitting, options.seed)
            networks = propose_rules(*binned, constraints, start, options, "shared")
        if data.n_rows >= _PLENTY and not (resumed or options.teacher):
            earlier = learn(fitting, networks, binned=binned)
    draft = learn(data, resumed or networks, earlier=earlier)
    model = decide(data, draft)
    note_constant_decision(model, data)

    trial = None
    if options.estimate and held_out.n_rows and (earlier or not constraints.late):
        earlier = earlier or learn(fitting, networks, stage="estimate", binned=binned)
        with suppress(Unreachable):
            trial = Trial(decide(fitting, earlier), held_out)
    path: dict[int, PlainModel] = {}
    for smaller in (
        _smaller_drafts(data, draft, constraints, start, options) if options.path else ()
    ):
        with suppress(Unreachable):
            if max(path, default=0) < (other := decide(data, smaller)).n_rules < model.n_rules:
                path[other.n_rules] = other
    return Fit(model, [*path.values(), model] if options.path else None, trial, draft.networks)


def _learn(
    data: Dataset,
    networks: Sequence[Network] | None,
    *,
    constraints: Constraints,
    start: Circuit,
    options: Options,
    stage: str = "model",
    earlier: _Draft | None = None,
    binned: tuple[Dataset, list[BinnedColumn]] | None = None,
) -> _Draft:
    """Rules for these rows. Networks are trained, and bins made, unless they are given."""
    rounded = partial(rounded_model, data, kept=constraints.n_kept)
    if is_blended(constraints, options):
        rules, networks = wide_rules(data, constraints, start, options, stage, networks)
        return _Draft(rounded(*rules), None, _details(networks), networks)
    sample, bins = binned or sample_and_bin(data, options.seed)
    problem = Problem(
        data,
        sample,
        bins,
        constraints,
        start,
        options,
        partial(_teach, sample, bins, options, stage),
    )
    if options.shape != "rules":
        return _Draft(LEARNERS[options.shape](problem), None, {})
    if networks is None:
        networks = propose_rules(sample, bins, constraints, start, options, stage)
    if not options.compact:
        circuit, weights = whole_network(data, networks)
        kept = [each for each in networks if each.circuit is circuit]
        return _Draft(rounded(circuit, weights), None, _details(networks), kept)
    path, details = find_rules(problem, networks, earlier.path if earlier else None)
    rules = finish(path.objective, path.state, data)
    return _Draft(rounded(*rules), path, _details(networks) | details, networks)


def _teach(
    sample: Dataset, bins: list[BinnedColumn], options: Options, stage: str
) -> Taught | None:
    if not options.teaches or (options.constraints.late and not options.teacher):
        return None
    return teach(sample, bins, options.teacher, options.seed, runner(options, f"{stage}-teacher"))


def _details(networks: Sequence[Network]) -> dict[str, Any]:
    return networks[0].details if networks else {}


def _decide(
    data: Dataset, draft: _Draft, *, reserved: Dataset, constraints: Constraints, options: Options
) -> PlainModel:
    model = with_decision(draft.model, data, reserved, options, constraints.n_kept)
    model = with_trends(model, model.trends | dict(constraints.monotonic))
    return replace(
        model, metadata=describe_fit(model, data, options, draft.details | model.metadata)
    )


def _smaller_drafts(
    data: Dataset, draft: _Draft, constraints: Constraints, start: Circuit, options: Options
) -> Iterator[_Draft]:
    """From the smallest. A shape is learned anew at each size."""
    if options.shape != "rules":
        binned = sample_and_bin(data, options.seed)
        for size in range(max(1, constraints.n_kept), min(draft.model.n_rules, _LONGEST_PATH)):
            limits = replace(constraints, rules=size)
            yield _learn(data, (), constraints=limits, start=start, options=options, binned=binned)
        return
    path = draft.path or path_ending_in(
        *sample_and_bin(data, options.seed), constraints, draft.model.circuit
    )
    for state in smaller_states(path, _LONGEST_PATH):
        rules = finish(path.objective, state, data)
        yield draft._replace(model=rounded_model(data, *rules, kept=constraints.n_kept))


def _read_options(data: Dataset, options: Options) -> tuple[Constraints, Circuit]:
    """Check the options against the table. Returns the constraints and the rules to start from."""
    if not data.classes and options.family_name in ("dbnet", "lnn"):
        raise InputError("only the families auto and rns learn regressions")
    if options.tune is not None and not data.classes:
        raise InputError("a regression makes no decision, so there is nothing to tune")
    check_classes_suit(options.shape, len(data.classes))
    if options.operating_point and len(data.classes) > 2:
        raise InputError(f"an operating point needs two classes; there are {len(data.classes)}")
    if isinstance(options.tune, Mapping):
        log_costs(data, options.tune)
    knowledge, limits = options.knowledge, options.constraints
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
