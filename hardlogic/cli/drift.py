"""hardlogic drift"""

import json
from argparse import Namespace
from collections.abc import Iterator

from .._errors import InputError, listing
from .._literals import literal
from .._model import load
from ..validate.drift import Drift, Shift, drift_chunks
from ..validate.source import Roles, expected_by_all
from .inputs import chunks_of
from .output import emit, say
from .text_tables import aligned, shown


def run(arguments: Namespace) -> int:
    model, limit = load(arguments.model), arguments.max_psi
    roles = Roles(counts=arguments.counts, weights=arguments.weights)
    with chunks_of(arguments, expected_by_all([model], roles)) as chunks:
        drift = drift_chunks(model, chunks(), roles)
    shifts = [*drift.columns.items(), *drift.scores.items()]
    indices = [(name, shift.psi) for name, shift in shifts if shift.psi is not None]
    if limit is not None and not indices:
        raise InputError("--max-psi has nothing to check, since the model has no training counts")
    exceeded = [name for name, psi in indices if limit is not None and psi > limit]
    if arguments.json:
        emit(json.dumps(drift.record() | ({} if limit is None else {"exceeded": exceeded})) + "\n")
    else:
        emit(f"{drift.rows:,} rows, against those of training\n" + "".join(_tables(drift)))
    if exceeded:
        say(f"hardlogic: the PSI of {listing(exceeded)} is above {limit:g}")
    return int(bool(exceeded))


def _tables(drift: Drift) -> Iterator[str]:
    header = ["PSI", "shift", "the bin that changed most"]
    columns = sorted(drift.columns.items(), key=lambda pair: -(pair[1].psi or 0))
    for heading, shifts in (("The score", drift.scores.items()), ("Tested columns", columns)):
        yield aligned(heading, ["name", *header], ([literal(k), *_cells(s)] for k, s in shifts))
    rules = sorted(drift.rules, key=lambda rule: -abs(rule["change"] or 0))
    yield aligned(
        "The coverage of each rule",
        ["before", "now", "change", "rule"],
        (
            [_share(r["before"]), _share(r["now"]), _share(r["change"], "+"), r["rule"]]
            for r in rules
        ),
    )
    yield aligned(
        "New categories",
        ["column", "rows", "share", "the commonest"],
        (
            [
                literal(name),
                shown(new["rows"]),
                _share(new["rows"] / drift.rows),
                listing(new["values"], len(new["values"])),
            ]
            for name, new in drift.new_categories.items()
        ),
    )


def _cells(shift: Shift) -> list[str]:
    if (psi := shift.psi) is None:
        return ["unknown", "-", "-"]
    most = shift.most_changed()
    change = f"{most['bin']}: from {_share(most['before'])} to {_share(most['now'])}"
    return [f"{psi:.4f}", shift.size, change if psi else "-"]


def _share(share: float | None, sign: str = "") -> str:
    return "unknown" if share is None else format(share, f"{sign}.1%")
