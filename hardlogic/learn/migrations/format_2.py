"""Format 2. Its default fit trained a light RNS network, and its wide networks did not see all the
rows. Its other networks are those of today's format."""

from typing import Any

from ...model.circuit import Circuit
from ..constraints import Constraints
from ..data.dataset import Dataset
from ..data.splits import hold_out
from ..networks.proposals import Network, families_of, propose_rules
from ..options import Options
from ..problem import Problem

_FIELDS = (
    *("format", "family", "target", "positive", "data", "weights", "counts", "seed", "config"),
    *("max_rules", "max_literals", "max_rule_length", "graded", "compact", "effort"),
)


def translate(identity: dict[str, Any]) -> dict[str, Any]:
    """Today's identity of a fit, as format 2 has it."""
    return {name: identity[name] for name in _FIELDS} | {"format": 2}


def resume(
    rows: Dataset, constraints: Constraints, start: Circuit, options: Options
) -> list[Network]:
    assert options.checkpoint
    stage = "model" if options.wide else "shared"
    if not (options.compact and (options.checkpoint / f"{stage}-0-0").is_dir()):
        return []
    data = rows.merge_duplicates()
    if options.operating_point:
        data = hold_out(data, min(0.25, 50_000 / data.n_cases), options.seed + 1)[0]
    if not options.wide:
        if options.family != "auto" or options.effort != "normal":
            return []
        from ..networks.rns import RNSFamily  # it imports JAX

        data = hold_out(data, min(0.2, 4000 / data.n_cases), options.seed)[0]
        families = [RNSFamily(light=True)]
        return propose_rules(Problem(data, constraints, start, options), families, stage)
    was_blended = not (constraints.monotonic or options.ands_only is True or options.teacher)
    if options.family == "auto" or data.n_cases < 3000 or not was_blended:
        return []
    rest, validation = hold_out(data, min(0.05, 1000 / data.n_cases), options.seed + 1)
    problem = Problem(rest if validation.n_rows else data, constraints, start, options)
    return propose_rules(problem, families_of(options, data), stage)
