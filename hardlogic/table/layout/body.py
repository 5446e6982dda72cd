"""The records below a header, brought to its width."""

from collections.abc import Iterable, Iterator

from ..._errors import InputError, note
from ..limits import LONGEST_LINE, check_empty_lines, check_implied_cells
from .rows import Record, Rows, extent, filled, is_lone

_LONGEST_TITLE, _LONGEST_FOOTER = 5, 1000


class Body:
    """Empty records count only if data follows, and a record of another width ends the rows.

    Attributes:
        rest: Once it has been read, the records from the first of another width. They must be
            a footer.
        n_empty: Once it has been read, the empty records at the end.
    """

    def __init__(self, source: str, top: list[str], titled: bool, ragged: bool) -> None:
        self.source, self.top, self.titled, self._ragged = source, top, titled, ragged
        self._named = extent(top) if titled else len(top)
        self._blank, self._n_blank = [""] * len(top), 0
        self.rest: list[Record] = []
        self.n_empty = 0

    def fits(self, row: list[str]) -> bool:
        return (len(row) >= self._named or self._ragged) and not filled(row[len(self.top) :])

    def padded(self, row: list[str]) -> list[str]:
        return (row + self._blank)[: len(self.top)]

    def refusal(self, record: Record) -> InputError:
        line, row = record
        return InputError(
            f"{self.source}, line {line}: {len(row)} cell(s), but the "
            f"{'header' if self.titled else 'first row'} has {len(self.top)}; check for a lost "
            "or an unquoted separator, or remove the line if it is not data"
        )

    def read(self, records: Iterable[Record | Rows]) -> Iterator[Record | Rows]:
        try:
            yield from self._rows(records)
        except InputError:
            if self.rest:  # the earlier fault comes first
                raise self.refusal(self.rest[0]) from None
            raise

    def _rows(self, records: Iterable[Record | Rows]) -> Iterator[Record | Rows]:
        source, top, rest, width = self.source, self.top, self.rest, len(self.top)
        # Empty records, and a few that may be the title of a second table.
        held: list[Record | range] = []
        skipped = repeats = titles = rest_size = 0
        for record in self._singly(records):
            if not isinstance(record, tuple):
                yield from self._released(held)
                yield record
                continue
            line, row = record
            if not any(map(str.strip, row)):
                check_empty_lines(source, line, skipped := skipped + 1)
                if rest:
                    continue
                if held and isinstance(run := held[-1], range):
                    held[-1] = range(run.start, line + 1)
                else:
                    held.append(range(line, line + 1))
            elif (
                self.titled
                and len(row) > 1 < width
                and row[1].strip() == top[1].strip()
                and self._is_header(row)
                and all(filled(cells) == 1 for _, cells in rest)
            ):
                check_empty_lines(source, line, skipped := skipped + 1)
                repeats += 1
                titles += len(rest) + sum(isinstance(each, tuple) for each in held)
                held.clear()
                rest.clear()
            elif rest or (len(row) != width and not self.fits(row)):
                rest.append(record)
                rest_size += len(row) + sum(map(len, row))
                if len(rest) > _LONGEST_FOOTER or rest_size > LONGEST_LINE:
                    raise self.refusal(rest[0])
            else:
                row = row if len(row) == width else self.padded(row)
                lone = is_lone(row) and any(map(str.isalpha, "".join(row)))
                if held and (not lone or len(held) > _LONGEST_TITLE):
                    yield from self._released(held)
                if lone:
                    held.append((line, row))
                else:
                    yield line, row
        if held and not rest and isinstance(last := held[-1], range):
            self.n_empty = len(last)
            held.pop()
        yield from self._released(held)
        if repeats:
            above = f", and {titles:,} title line(s) above them" * bool(titles)
            note(f"{source}: left out {repeats:,} repeat(s) of the header{above}")

    def _singly(self, records: Iterable[Record | Rows]) -> Iterator[Record | Rows]:
        """Rows stay together if none of them needs a look."""
        for each in records:
            if isinstance(each, tuple) or (not self.rest and each.are_ordinary(self.top)):
                yield each
            else:
                yield from each.records()

    def _is_header(self, row: list[str]) -> bool:
        if len(row) != len(self.top) and not self.fits(row):
            return False
        cells = [cell.lstrip("\ufeff").strip() for cell in self.padded(row)]
        return cells == list(map(str.strip, self.top))

    def _released(self, held: list[Record | range]) -> Iterator[Record]:
        for each in held:
            if isinstance(each, range):
                self._n_blank += len(each)
                check_implied_cells(self.source, self._n_blank * len(self._blank))
                yield from ((line, self._blank) for line in each)
            else:
                yield each
        held.clear()
