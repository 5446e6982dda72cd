"""Rows of totals. A label is not enough, since a category, a firm or a person may be so called."""

import re
from collections import defaultdict
from collections.abc import Set

import numpy as np

from ..._errors import InputError, excerpt
from ..cells import is_gap
from .rows import Rows
from .sums import Sums
from .usual import is_word, profile_of

KEEP = "--all-rows (in Python, an option of read_table) keeps such lines"
_SUMS = (
    "(?:grand |sub-? ?|sous-)?tota(?:ls?|le|ux|al|lt)|total g[eé]n[eé]ral|total geral|sum(?:me|ma)?"
    "|suma|(?:ins)?gesamt(?:summe|ergebnis)?|zwischensumme|ergebnis|razem|toplam|итого|всего"
    "|合計|合计|总计|小計|小计|합계"
)
_MEANS = "average|avg|mean|mittelwert|durchschnitt|moyenne|promedio"
# Arrow and Python both understand this one.
_LABEL = rf"^[ *]*(?:(?:{_SUMS})(?:[ :*(.].*)?|.* (?:{_SUMS}):?)[ *]*$"
_SUM, _MEAN = (re.compile(rf"\**({words})[ :*.]*", re.I) for words in (_SUMS, _MEANS))
_STATISTIC = re.compile(
    rf"({_MEANS}|all|overall|median|min(imum)?|max(imum)?|count|std|stdev|sd):?", re.I
)
_LABEL_COLUMNS, _SAMPLE, _MOST_STATISTICS = 8, 40, 10
# So many terms and columns must add up, all told, to rule out chance.
_LEAST_TERMS = 4

# A column, the word in it, and whether that stands alone. "East Total" and "West Total" share one.
_Label = tuple[int, str, bool]


class Totals:
    """Finds them in one batch after another. The batch before gives the rows that they add up.

    Args:
        known: A model's categories, which are no labels of totals.
    """

    def __init__(self, source: str, width: int, known: Set[str]) -> None:
        self._source, self._width, self._known = source, width, known
        self._before, self._earlier, self._from_start = Rows([]), list[int](), True
        self._categories: set[_Label] = set()

    def find(self, batch: Rows, last: bool) -> np.ndarray:
        first, found = len(self._before), set[int]()
        if (labels := self._labelled(batch, first)) or last:
            self._rows = Rows.joined([self._before, batch])
            self._sums = Sums(self._rows, self._from_start, last)
            found = self._vote(labels)
            if last and len(self._rows) > 3:
                found |= self._closing_rows(found)
        rows = np.array(sorted(found), np.intp) - first
        self._from_start &= not first
        self._before, self._earlier = batch, rows.tolist()
        return rows

    def _labelled(self, batch: Rows, first: int) -> dict[_Label, list[int]]:
        found, seen = defaultdict[_Label, list[int]](list), set[int]()
        for column in range(min(_LABEL_COLUMNS, self._width)):
            rows = batch.matches(column, _LABEL, _SUMS)
            words = batch.take(rows).words(column) if rows.size else None
            for row, code in zip(rows.tolist(), words.codes if words else (), strict=True):
                text = words.words[code]  # type: ignore[union-attr]
                word = _SUM.fullmatch(text) or _SUM.search(text)
                label = column, word[1].lower() if word else text, bool(_SUM.fullmatch(text))
                if row not in seen and text not in self._known and label not in self._categories:
                    seen.add(row)
                    found[label].append(first + row)
        return found

    def _vote(self, labels: dict[_Label, list[int]]) -> set[int]:
        """A label whose rows are mostly no totals is a category, and they join the sums."""
        while labels:
            self._leave_out([row for rows in labels.values() for row in rows])
            passed = {label: self._totals(label[0], rows) for label, rows in labels.items()}
            failed = [each for each in labels if 3 * len(passed[each]) < 2 * len(labels[each])]
            if not failed:
                return {row for rows in passed.values() for row in rows}
            worst = max(failed, key=lambda label: (not label[2], len(labels[label])))
            if len(labels.pop(worst)) > 5:
                self._categories.add(worst)
        return set()

    def _leave_out(self, rows: list[int]) -> None:
        """These may be totals, so they are no terms of a sum."""
        ordinary = np.ones(len(self._rows), bool)
        ordinary[self._earlier + rows] = False
        sample = np.flatnonzero(ordinary[:-1])
        sample = sample[:: max(1, len(sample) // _SAMPLE)]
        self._profile = profile_of(row for _, row in self._rows.take(sample).records())
        self._sums.use(ordinary, [at for at, usual in enumerate(self._profile) if usual.is_numeric])

    def _totals(self, column: int, rows: list[int]) -> list[int]:
        """Those that add up, or whose only text is a label where no other row has a word."""
        if column >= len(self._profile):
            return []
        terms = {row: self._sums.terms(row) for row in rows}
        if not self._profile[column].has_words:
            terms |= {row: _LEAST_TERMS for row in rows if not self._is_classed(row, column)}
        return [row for row in rows if terms[row]] if sum(terms.values()) >= _LEAST_TERMS else []

    def _closing_rows(self, found: set[int]) -> set[int]:
        """The statistics below a total, or else a last row that sums or averages all the others."""
        end = start = len(self._rows)
        self._leave_out([*found, end - 1])
        least = max(1, end - _MOST_STATISTICS)
        while start > least and _STATISTIC.fullmatch(self._name(start - 1)):
            start -= 1
        if start - 1 in found:
            return set(range(start, end))
        label, cells = self._name(end - 1), self._cells(end - 1)
        odd = start < end or any(
            usual.complete if is_gap(cell) else is_word(cell) and not usual.has_words
            for cell, usual in zip(cells, self._profile, strict=False)
        )
        is_sum = _SUM.fullmatch(label)
        if label and (odd or is_sum):
            mean = _MEAN.fullmatch(label) and self._sums.is_mean(end - 1)
            if mean or self._sums.is_grand_total(end - 1):
                return {end - 1}
        if is_sum and not any(label in usual.cells for usual in self._profile):
            raise InputError(
                f"{self._source}, line {self._rows.lines()[-1]}: the row {excerpt(label)} may be a "
                f"total, but does not add up the others. Remove it if it is no data; {KEEP}"
            )
        return set()

    def _cells(self, row: int) -> list[str]:
        return [cell.strip() for cell in self._rows[row : row + 1].records()[0][1]]

    def _name(self, row: int) -> str:
        """A row's first cell that is filled, unless the row is evidently data."""
        at, cell = next((pair for pair in enumerate(self._cells(row)) if pair[1]), (0, ""))
        return "" if cell in self._known or self._is_classed(row, at) else cell

    def _is_classed(self, row: int, label: int) -> bool:
        """Whether the row has text past its label, as data does."""
        pairs = list(zip(self._cells(row), self._profile, strict=False))[label + 1 :]
        return any(
            usual.is_text
            and not is_gap(cell)
            and (cell in usual.cells or not re.match(_LABEL, cell, re.I))
            for cell, usual in pairs
        )
