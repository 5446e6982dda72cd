"""Rules of which any one flags a row, in an order in which the first few make a good set too."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...model.circuit import Circuit
from ...model.plain import PlainModel, offsets_above
from ..data.dataset import Dataset
from ..options import Options
from ..points.calibration import calibrated, class_weights
from ..points.decision import log_costs
from ..points.operating import Choice, OperatingPoint
from ..points.rounding import with_whole_points
from ..problem import Problem
from ..search.branch_losses import Curve
from ..search.ordered import OrderedSearch, branch_counts
from .rule_list import conditions_of, first_rules
from .soft_targets import taught_objective

# The curve's worth is counted in thousandths, of which each literal must gain so many.
_SCALE, _PENALTY = 1000, 0.5
# The weight of the whole curve, where the user has said what matters. It only leads the way.
_GUIDE = 0.2


def learn_any(problem: Problem) -> PlainModel:
    """With an operating point, every rule that might serve it. `cut_any` then chooses."""
    data, options = problem.data, problem.options
    objective = taught_objective(problem, _PENALTY)
    targets = class_weights(objective.table.data)
    search = OrderedSearch(objective, targets, _curve(targets.sum(axis=1), data, options))
    circuit = conditions_of(search, search.run(first_rules(objective, problem)), data)
    if isinstance(options.tune, Mapping):
        circuit = _without_idle(circuit, data, problem.constraints.n_kept)
    return _model(circuit, objective.table.data if options.teacher else data)


def cut_any(
    model: PlainModel, point: OperatingPoint, held_out: Dataset, data: Dataset, n_kept: int
) -> tuple[PlainModel, Choice]:
    """The first so many rules, as the held-out rows decide."""
    circuit = model.circuit
    truth = circuit.truth(held_out.values, held_out.n_rows)
    counts = branch_counts(truth, class_weights(held_out))
    choice = point.choose(counts[:-1], counts[-1], held_out, least=n_kept)
    first = circuit.only(circuit.outputs[: choice.size])
    return _model(_without_idle(first, data, n_kept), data), choice


def refit_any(model: PlainModel, data: Dataset) -> PlainModel:
    return calibrated(model, data)


def _curve(totals: np.ndarray, data: Dataset, options: Options) -> Curve:
    """`totals` are the weights of the other class and of the positive one."""
    others, cases = totals.tolist()
    if point := options.operating_point:
        return Curve(_SCALE, _GUIDE, anywhere=point.goals(totals))
    if not isinstance(options.tune, Mapping):
        return Curve(_SCALE, 1, final=[lambda rows, hits: 2 * hits / (rows + cases)])
    costs = np.exp(log_costs(data, options.tune))
    miss = costs[data.classes.index(data.positive)] / costs.sum()
    # As a share of what the better constant decision costs.
    unit = min(miss * cases, (1 - miss) * others) + 1e-9
    return Curve(_SCALE, _GUIDE, final=[lambda rows, hits: (hits - (1 - miss) * rows) / unit])


def _without_idle(circuit: Circuit, data: Dataset, n_kept: int) -> Circuit:
    """An early rule may set apart a later one's surest rows, but once it is settled where the
    rules end, the later one alone will do."""
    truth, stays = circuit.truth(data.values, data.n_rows), np.ones(len(circuit.outputs), bool)
    for at in range(n_kept, len(stays)):
        stays[at] = False
        stays[at] = np.any(truth[at] & ~truth[stays].any(axis=0))
    return circuit.only(np.array(circuit.outputs, int)[stays].tolist())


def _model(circuit: Circuit, data: Dataset) -> PlainModel:
    model = calibrated(with_whole_points(data, circuit, [1] * len(circuit.outputs)), data)
    return replace(model, offsets=offsets_above(model, 0), shape="any")
