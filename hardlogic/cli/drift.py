"""hardlogic drift"""

import json
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from .._errors import InputError, listing
from .._literals import literal
from .._model import load_model
from ..validate.drift import Drift, Shift, drift_chunks
from ..validate.scoring import MISSING_SEGMENT
from ..validate.source import expected_by_all
from .inputs import chunks_of, roles_of
from .output import emit, say
from .text_tables import aligned, shown

_MOST_COLUMNS = 3


def run(arguments: Namespace) -> int:
    model, limit = load_model(arguments.model), arguments.max_psi
    roles = roles_of(arguments)
    with chunks_of(arguments, expected_by_all([model], roles)) as chunks:
        drift = drift_chunks(model, chunks(), roles, arguments.period)
    shifts = (*drift.columns.values(), *drift.scores.values())
    if limit is not None and all(shift.psi is None for shift in shifts):
        raise InputError("--max-psi has nothing to check, since the model has no training counts")
    if arguments.json:
        record = _record(drift, limit)
        if arguments.by is not None:
            record["periods"] = [
                {"period": k} | _record(x, limit) for k, x in drift.periods.items()
            ]
        emit(json.dumps(record) + "\n")
    else:
        heading = f"{drift.rows:,} rows, against those of training\n"
        emit(heading + "".join(_tables(drift)) + _periods(drift, arguments.by))
    places = {"": drift} | {f" in {_period(name)}": own for name, own in drift.periods.items()}
    failed = {} if limit is None else {k: x.exceeding(limit) for k, x in places.items()}
    for place, names in failed.items():
        if names:
            say(f"hardlogic: the PSI of {listing(names)} is above {limit:g}{place}")
    return int(any(failed.values()))


def _record(drift: Drift, limit: float | None) -> dict[str, Any]:
    return drift.record() | ({} if limit is None else {"exceeded": drift.exceeding(limit)})


def _period(name: str | None) -> str:
    return MISSING_SEGMENT if name is None else literal(name)


def _periods(drift: Drift, by: str | None) -> str:
    lines = []
    for name, own in drift.periods.items():
        known = {k: shift.psi for k, shift in own.columns.items() if shift.psi is not None}
        largest = sorted(known, key=lambda k: -known[k])[:_MOST_COLUMNS]
        columns = ", ".join(f"{literal(k)} {known[k]:.4f}" for k in largest)
        score = "unknown" if own.score_psi is None else f"{own.score_psi:.4f}"
        lines.append([_period(name), shown(own.rows), score, columns or "-"])
    header = ["period", "rows", "the score's PSI", "the columns that moved most"]
    return aligned(f"By {literal(by or '')}", header, lines)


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
