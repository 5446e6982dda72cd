"""The lines about a table's rows that are no data: units above, totals among, a footer below."""

import re
from collections.abc import Iterable, Iterator, Set

import numpy as np

from ..._errors import excerpt, note
from ..cells import is_gap
from ..cells.numbers import looks_like_number
from .body import Body
from .footers import footer_start
from .rows import Record, Rows, filled, parts_of
from .totals import KEEP, Totals
from .usual import profile_of

# Rows are judged in batches of their own, so that the reader and the chunks make no difference.
_BATCH_ROWS, _BATCH_CELLS, _LEAST_ROWS = 20_000, 400_000, 100
_SAMPLE, _MOST_UNIT_ROWS, _LAST_ROWS = 40, 3, 200
_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[%‰°²³µμΩ$€£¥].*|\w{1,5}(\^\d+)?(/\w{1,5})+|[kcmdn]?[mglst][23]?|[kmg]?wh?"
    r"|[hkm]?pa|m?bar|mmhg|[cfkvah]|k?hz|db|deg.*|pp[mb]|[br]pm|mph|psi|k?cal|lbs?|oz|ft|ha|pcs"
    r"|usd|eur|gbp|chf|pct|percent|(unit|year|yr|month|week|day|hour|hr|min|minute|sec|second)s?",
    re.I,
)
_RULE = re.compile(r":?[-=\u2013\u2014]+:?")


def data_rows(
    body: Body, records: Iterable[Record | Rows], categories: Set[str], keep: bool
) -> Iterator[Rows]:
    """With `keep`, no line is left out. `categories` are known to be data."""
    source, width = body.source, len(body.top)
    totals, left_out, n_totals = Totals(source, width, categories), list[Record](), 0
    size = max(_LEAST_ROWS, min(_BATCH_ROWS, _BATCH_CELLS // width))
    for index, (batch, last) in enumerate(_batches(body.read(records), size)):
        if not index and body.titled and not keep and (units := _unit_rows(batch)):
            _note(source, "a row of units", batch[:units].records(), units)
            batch = batch[units:]
        footer: list[Record] = []
        if last:
            batch, footer = _without_footer(batch, body, keep)
        if not keep and (found := totals.find(batch, last)).size:
            left_out += batch.take(found[: 8 - len(left_out)]).records()
            n_totals += len(found)
            batch = batch.take(np.delete(np.arange(len(batch)), found))
        yield _trimmed(batch) if last else batch
    if n_totals:
        _note(source, f"{n_totals:,} row(s) of totals", left_out, n_totals)
    if footer:
        _note(source, f"a footer of {len(footer):,} line(s)", footer[:8], len(footer))


def _batches(rows: Iterable[Record | Rows], size: int) -> Iterator[tuple[Rows, bool]]:
    """Each, and whether it is the last. A short one at the end joins the one before."""
    batches = parts_of(rows, size)
    held = next(batches)
    for batch in batches:
        if len(batch) < size:
            held = Rows.joined([held, batch])
        else:
            yield held, False
            held = batch
    yield held, True


def _unit_rows(batch: Rows) -> int:
    """How many of the first rows describe the columns."""
    rows = [row for _, row in batch[:_SAMPLE].records()]
    return next(
        at
        for at in range(_MOST_UNIT_ROWS + 1)
        if at == _MOST_UNIT_ROWS or at >= len(rows) - 1 or not _are_units(rows[at], rows[at + 1 :])
    )


def _are_units(row: list[str], below: list[list[str]]) -> bool:
    if any(looks_like_number(cell.strip()) for cell in row):
        return False
    over_numbers = set()
    for cell, usual in zip(map(str.strip, row), profile_of(below), strict=False):
        if cell in usual.cells or (_RULE.fullmatch(cell) and cell in usual.gaps):
            return False
        if cell and usual.is_numeric:
            over_numbers.add(cell)
    words = [cell for cell in over_numbers if not is_gap(cell)]
    if any(map(_UNIT.fullmatch, words)) or sum(not word[0].isdigit() for word in words) > 1:
        return True
    return bool(over_numbers) and all(_RULE.fullmatch(cell.strip() or "-") for cell in row)


def _without_footer(batch: Rows, body: Body, keep: bool) -> tuple[Rows, list[Record]]:
    first = max(0, len(batch) - _LAST_ROWS)
    last = batch[first:].records()
    records = [*last, *body.rest]
    start = footer_start(records, len(last), body.fits)
    if start > len(last):
        raise body.refusal(body.rest[0])
    if not keep:
        return batch[: first + start], [each for each in records[start:] if filled(each[1])]
    for record in body.rest:
        if filled(body.padded(record[1])) < filled(record[1]):
            raise body.refusal(record)
    padded = Rows([(line, body.padded(row)) for line, row in body.rest])
    return Rows.joined([batch, padded]), []


def _trimmed(batch: Rows) -> Rows:
    """Without the empty rows that stood before a total or a footer."""
    last = batch[max(0, len(batch) - _LAST_ROWS) :].records()
    empty = next((at for at, (_, row) in enumerate(reversed(last)) if filled(row)), len(last))
    return batch[: len(batch) - empty]


def _note(source: str, what: str, first: list[Record], count: int) -> None:
    numbers = ", ".join(str(line) for line, _ in first)
    more = f" and {count - len(first):,} more" if count > len(first) else ""
    sample = ", ".join(filter(None, map(str.strip, first[0][1])))
    note(
        f"{source}: left out {what}, on line{'s' * (count > 1)} {numbers}{more} "
        f"({excerpt(sample)}); {KEEP}"
    )
