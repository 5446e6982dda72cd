"""Deciding a claim about a circuit, and whether two circuits agree."""

import time
from collections.abc import Sequence
from numbers import Integral

import numpy as np

from ..._errors import InputError, excerpt, listing
from ...model.circuit import Builder
from ...model.ports import PlainCircuit, is_bit
from ...table.columns.quiet import quietly
from ..differences import with_caveats
from ..encoding import Row
from ..solver import OutOfTime
from ..verdict import RunVerdict, Verdict
from ..witnesses import replayed
from .claims import parse_claim
from .monitor import Monitor
from .search import Finding, Search

# Seconds for finding out whether the premise of a proved claim can hold at all.
_PREMISE_LIMIT = 2.0


def prove(circuit: PlainCircuit, text: str, steps: int | None, time_limit: float | None) -> Verdict:
    claim, began = parse_claim(text, circuit), time.monotonic()
    search, finding = _search(Monitor([claim], lambda _, each: each[0][0]), steps, time_limit)
    if finding is None:
        return _undecided(search, "It holds", time_limit)
    if finding.run:
        rows = _complete(finding.run, [claim])
        replayed(_last_outputs(claim, rows)[0])
        if claim.initial:
            return RunVerdict("refuted", f"Refuted: it fails at step {len(rows)} of a run.", rows)
        return Verdict("refuted", "Refuted: it fails for these inputs.", rows)
    summary = f"Proved: it holds {_extent(finding, [claim], steps)}."
    spare = min(_PREMISE_LIMIT, (time_limit or np.inf) - (time.monotonic() - began))
    if spare > 0:
        met = _search(Monitor([claim], lambda _, each: each[0][1]), steps, spare)[1]
        if met is not None and not met.run:
            summary += " But that is only because its condition is never met."
    return Verdict("proved", summary)


def diff(
    first: PlainCircuit, second: PlainCircuit, steps: int | None, time_limit: float | None
) -> Verdict:
    if not isinstance(second, PlainCircuit):
        raise InputError(
            "a circuit can be compared only with a NamedCircuit, or with a specification as text"
        )
    names = first.output_names
    for word, ours, theirs in ("first", first, second), ("second", second, first):
        if alone := [name for name in ours.output_names if name not in theirs.output_names]:
            raise InputError(
                f"outputs are matched by name, but only the {word} circuit has {listing(alone)}"
            )
    twins = [second.output_names.index(name) for name in names]

    def differ(builder: Builder, outputs: list[list[int]]) -> int:
        pairs = zip(outputs[0], twins, strict=True)
        return builder.any_of([builder.parity([own, outputs[1][twin]]) for own, twin in pairs])

    search, finding = _search(Monitor(both := [first, second], differ), steps, time_limit)
    if finding is None:
        return _undecided(search, "They agree", time_limit)
    if not finding.run:
        summary = f"Equivalent: the outputs agree {_extent(finding, both, steps)}."
        return with_caveats(Verdict("proved", summary), search.inputs)
    rows = _complete(finding.run, both)
    found = _last_outputs(first, rows)
    replayed((differs := found != _last_outputs(second, rows)[twins]).any())
    name, value = names[differs.argmax()], bool(found[differs.argmax()])
    what = f"{excerpt(name)} is true only in the {'first' if value else 'second'} circuit"
    if first.initial or second.initial:
        return RunVerdict("refuted", f"Different: at step {len(rows)} of a run, {what}.", rows)
    return Verdict("refuted", f"Different: for these inputs, {what}.", rows)


def _search(
    monitor: Monitor, steps: int | None, time_limit: float | None
) -> tuple[Search, Finding | None]:
    """There is no finding if the time ran out."""
    is_count = isinstance(steps, Integral) and not isinstance(steps, bool) and steps > 0
    if steps is not None and not is_count:
        raise InputError(f"steps must be a whole number of at least 1, or None, not {steps!r}")
    with quietly():
        search = Search(monitor, steps, time_limit)
        try:
            return search, search.finding()
        except OutOfTime:
            return search, None


def _undecided(search: Search, subject: str, time_limit: float | None) -> Verdict:
    known = f" {subject} for the first {search.safe:,} step(s)." if search.safe else ""
    remedy = "Allow more time, or set steps." if search.safe else "Allow more time."
    return Verdict("undecided", f"Undecided in {time_limit:g} s.{known} {remedy}")


def _extent(finding: Finding, circuits: Sequence[PlainCircuit], steps: int | None) -> str:
    if not any(circuit.initial for circuit in circuits):
        return "for all inputs"
    if finding.for_ever:
        return f"at every step of every run, {finding.how}"
    return f"for the first {steps:,} step(s) of every run, and later steps were not checked"


def _complete(run: Sequence[Row], circuits: Sequence[PlainCircuit]) -> tuple[Row, ...]:
    """In the order of the inputs, and with every bit, so that a simulator can take them too."""
    columns = [column for circuit in circuits for column in circuit.input_columns]
    shown = [c.name for c in columns if is_bit(c) or c.name in run[0]]
    return tuple({name: row.get(name, False) for name in shown} for row in run)


def _last_outputs(circuit: PlainCircuit, rows: Sequence[Row]) -> np.ndarray:
    with quietly():
        return circuit.evaluate(list(rows))[-1]
