"""Rows of totals. A label is not enough, since a category or a firm may be called "Total"."""

import re
from collections import defaultdict
from collections.abc import Set
from typing import NamedTuple

import numpy as np

from ..cells import is_gap
from .rows import Batch
from .sums import Sums
from .usual import Usual, is_word, profile_of

_SUMS = (
    "(?:grand |sub-? ?|sous-)?tota(?:ls?|le|ux|al|lt)|total g[eé]n[eé]ral|total geral|sum(?:me|ma)?"
    "|suma|(?:ins)?gesamt(?:summe|ergebnis)?|zwischensumme|ergebnis|razem|toplam|итого|всего"
    "|合計|合计|总计|小計|小计|합계"
)
_MEANS = "average|avg|mean|mittelwert|durchschnitt|moyenne|promedio"
_OTHERS = "all|overall|median|min(?:imum)?|max(?:imum)?|count|std|stdev|sd"
# Arrow and Python both understand this one.
_LABEL = rf"^[ *]*(?:(?:{_SUMS})(?:[ :*(.].*)?|.* (?:{_SUMS}):?|(?:{_MEANS}|{_OTHERS}):?)[ *]*$"
_SUM, _MEAN = (re.compile(words, re.I) for words in (_SUMS, _MEANS))

_LABEL_COLUMNS, _SAMPLE = 8, 40
# So many terms and columns must add up, all told, to rule out chance.
_LEAST_TERMS = 4


class _Label(NamedTuple):
    """Rows with one label are judged together. "East Total" and "West Total" have one."""

    column: int
    word: str
    alone: bool

    @property
    def is_sum(self) -> bool:
        return self.alone and bool(_SUM.fullmatch(self.word))


class Totals:
    """Finds them in one batch after another. The batch before gives the rows that they add up.

    Args:
        known: A model's categories, which are no labels of totals.
    """

    def __init__(self, width: int, known: Set[str]) -> None:
        self._width, self._known = width, known
        self._before, self._from_start = Batch([]), True
        self._found_before: list[int] = []
        self._categories: set[_Label] = set()

    def find(self, batch: Batch, last: bool) -> np.ndarray:
        first, labelled = len(self._before), _labelled(batch, self._width, self._known)
        window = _Window(Batch([*self._before.pieces, *batch.pieces]), self._from_start, last)
        earlier = self._found_before
        doubtful = {
            label: rows + first for label, rows in labelled.items() if label not in self._categories
        }
        found = self._vote(window, doubtful, earlier)
        if last and len(window.rows) > 3:
            marked = {row + first for rows in labelled.values() for row in rows.tolist()}
            window.leave_out([*earlier, *found])
            found |= window.closing_rows(found, marked)
        rows = np.array(sorted(found), np.intp) - first
        self._from_start &= not first
        self._before, self._found_before = batch, rows.tolist()
        return rows

    def _vote(
        self, window: "_Window", labels: dict[_Label, np.ndarray], earlier: list[int]
    ) -> set[int]:
        """A label whose rows are mostly ordinary is a category, and they join the sums."""
        while labels:
            window.leave_out([*earlier, *np.concatenate(list(labels.values())).tolist()])
            passed = {label: window.totals(label, rows) for label, rows in labels.items()}
            failed = [
                label for label, rows in labels.items() if 3 * len(passed[label]) < 2 * len(rows)
            ]
            if not failed:
                return {row for rows in passed.values() for row in rows}
            worst = max(failed, key=lambda label: (not label.is_sum, len(labels[label])))
            if len(labels.pop(worst)) > 5:
                self._categories.add(worst)
        return set()


def _labelled(batch: Batch, width: int, known: Set[str]) -> dict[_Label, np.ndarray]:
    found, seen = defaultdict[_Label, list[int]](list), set[int]()
    for column in range(min(_LABEL_COLUMNS, width)):
        rows = batch.matches(column, _LABEL, f"{_SUMS}|{_MEANS}|{_OTHERS}")
        if not rows.size:
            continue
        words = batch.take(rows).words(column)
        labels = [_label(column, word) for word in words.words]
        for row, code in zip(rows.tolist(), words.codes.tolist(), strict=True):
            if row not in seen and words.words[code] not in known:
                seen.add(row)
                found[labels[code]].append(row)
    return {label: np.array(rows) for label, rows in found.items()}


def _label(column: int, text: str) -> _Label:
    text = text.strip(" :*.").lower()
    word = None if _SUM.fullmatch(text) else _SUM.search(text)
    return _Label(column, word[0] if word else text, word is None)


class _Window:
    """Consecutive rows, and the evidence that some of them are totals of the others."""

    def __init__(self, rows: Batch, from_start: bool, to_end: bool) -> None:
        self.rows, self._to_end = rows, to_end
        self._sums = Sums(rows, from_start, to_end)
        self._ordinary = np.ones(len(rows), bool)
        self._profile: list[Usual] = []

    def leave_out(self, rows: list[int]) -> None:
        """These may be totals, so they are no terms of a sum."""
        self._ordinary = np.ones(len(self.rows), bool)
        self._ordinary[rows] = False
        ordinary = np.flatnonzero(self._ordinary)
        sample = ordinary[:: max(1, len(ordinary) // _SAMPLE)]
        sample = sample[sample < len(self.rows) - 1]
        self._profile = profile_of(row for _, row in self.rows.take(sample).records())
        self._sums.use(self._ordinary, [at for at, c in enumerate(self._profile) if c.is_numeric])

    def totals(self, label: _Label, rows: np.ndarray) -> list[int]:
        """Those of the rows that add up, or have two other marks of a total."""
        if label.column >= len(self._profile):
            return []
        ordinary = np.flatnonzero(self._ordinary)
        terms, found = 0, []
        for row, (_, cells) in zip(rows.tolist(), self.rows.take(rows).records(), strict=True):
            closing = self._to_end and row > ordinary[-1]
            classed, hollow = self._text_beside(cells, label.column)
            marks = 0
            if not classed:
                misplaced = not self._profile[label.column].has_words
                marks = hollow + misplaced + self._sums.is_large(row) + (closing and label.is_sum)
                marks += 2 * (
                    closing and bool(_MEAN.fullmatch(label.word)) and self._sums.is_mean(row)
                )
            count = _LEAST_TERMS if marks >= 2 else self._sums.terms(row)
            terms += count
            found += [row] if count else []
        return found if terms >= _LEAST_TERMS else []

    def closing_rows(self, found: set[int], labelled: set[int]) -> set[int]:
        """The statistics beside a last total, or else a last row of sums with any label or none."""
        end = start = len(self.rows)
        while start > 1 and start - 1 in labelled and not self._is_classed(start - 1):
            start -= 1
        if found.intersection(range(start, end)):
            return set(range(start, end))
        ((_, cells),) = self.rows[end - 1 :].records()
        pairs = zip(map(str.strip, cells), self._profile, strict=False)
        odd = end - 1 in labelled or any(
            usual.complete if is_gap(cell) else is_word(cell) and not usual.has_words
            for cell, usual in pairs
        )
        if end - 1 in found or not odd or self._is_classed(end - 1):
            return set()
        self.leave_out([*np.flatnonzero(~self._ordinary).tolist(), end - 1])
        return {end - 1} if self._sums.is_grand_total(end - 1) else set()

    def _is_classed(self, row: int) -> bool:
        ((_, cells),) = self.rows[row : row + 1].records()
        label = next((at for at, cell in enumerate(cells) if cell.strip()), 0)
        return self._text_beside(cells, label)[0]

    def _text_beside(self, cells: list[str], label: int) -> tuple[bool, bool]:
        """Whether the row has text past its label as data does, and whether it lacks any there."""
        pairs = list(zip(map(str.strip, cells), self._profile, strict=False))[label + 1 :]
        texts = [(cell, usual) for cell, usual in pairs if usual.is_text]
        classed = any(
            not is_gap(cell) and (cell in usual.cells or not re.match(_LABEL, cell, re.I))
            for cell, usual in texts
        )
        return classed, any(usual.complete for _, usual in texts)
