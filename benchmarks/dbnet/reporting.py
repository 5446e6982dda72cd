"""What the suites' records and tables share."""

import time
from collections.abc import Callable, Sequence

import numpy as np
from scipy import stats

from ..runner import Record, table

_TITLES = {"paper": "the paper's net, as it configures it", "ours": "our recipe"}


def timed(measure: Callable[..., Record], *arguments: object) -> Record:
    wall, cpu = time.perf_counter(), time.process_time()
    record = measure(*arguments)
    seconds = {"wall_s": time.perf_counter() - wall, "cpu_s": time.process_time() - cpu}
    return record | {name: round(value, 1) for name, value in seconds.items()}


def comparison(records: Sequence[Record], published: Sequence[Sequence[object]]) -> str:
    """Each recipe's runs beside the published rows."""
    runs = {name: accuracies(records, name) for name in _TITLES}
    rows = [(_TITLES[name], *_spread(values)) for name, values in runs.items() if len(values) > 1]
    header = ("net", "runs", "mean, with its 95% interval", "5%, 95%", "worst", "best")
    return "\n\n".join([table(header, [*rows, *published]), changed_note(records)])


def accuracies(records: Sequence[Record], recipe: str) -> list[float]:
    return [value for r in records if r["recipe"] == recipe for value in r["accuracy"]]


def with_interval(values: Sequence[float]) -> str:
    """The mean, and half its 95% confidence interval."""
    half = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return f"{np.mean(values):.2f} ± {half:.2f}"


def _spread(values: Sequence[float]) -> tuple[object, ...]:
    low, high = np.percentile(values, [5, 95])
    mean = with_interval(values)
    return len(values), mean, f"{low:.1f}, {high:.1f}", f"{min(values):.1f}", f"{max(values):.1f}"


def changed_note(records: Sequence[Record]) -> str:
    changed = sum(record["changed"] for record in records)
    return f"Hardening changed {changed:,} test predictions in all these runs."
