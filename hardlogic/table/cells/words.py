"""One column's cells: an array of numbers, or text as its distinct words."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from .dates import usual_stamps
from .numbers import parse_numbers
from .values import Typed, word_of

MISSING_WORDS = frozenset(
    ["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"]
)
# These might be categories, but among numbers, dates or Booleans they can only be gaps.
GAP_WORDS = frozenset(word.casefold() for word in MISSING_WORDS) | {
    "none", "nil", "nat", "missing", "n.a.", "n.a", "-", "--", "---", "\u2013", "\u2014", ".",
    "\\n", "#na", "#null!", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#nv",
    "(blank)", "(null)",
}  # fmt: skip
# So many words are tried first, to spare a pass over a column of other text.
_PROBE = 16


@dataclass(frozen=True)
class Words:
    """A column of text: each distinct word once, and which of them each row holds.

    Attributes:
        declared: The source says that these are categories, even if they look like numbers.
        order: All its categories, lowest first, if the source says that they have an order.
        narrow: The type of the floats that they were, as `arrays.narrow_type` gives it.
    """

    words: Sequence[str]
    codes: np.ndarray
    declared: bool = False
    order: tuple[str, ...] = ()
    narrow: str = ""

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Words":
        texts = list(texts)
        index: dict[str, int] = {}
        code = {
            text: index.setdefault(text if type(text) is Typed else text.strip(), len(index))
            for text in dict.fromkeys(texts)
        }
        return Words(list(index), np.fromiter(map(code.__getitem__, texts), np.intp, len(texts)))

    @staticmethod
    def joined(parts: "Sequence[Words]") -> "Words":
        """One after another, with only the words that occur, in the order in which they do."""
        for part in parts:
            if (whole := part._joined(parts)) is not None:
                return whole
        index, codes = dict[str, int](), []
        for part in parts:
            n_rows, renamed = len(part.codes), np.zeros(len(part.words), np.intp)
            first = np.full(len(part.words), n_rows)
            np.minimum.at(first, part.codes, np.arange(n_rows))
            used = part.codes[np.sort(first[first < n_rows])]
            renamed[used] = [index.setdefault(part.words[at], len(index)) for at in used.tolist()]
            codes.append(renamed[part.codes])
        declared, orders = any(part.declared for part in parts), [part.order for part in parts]
        narrow = max(part.narrow for part in parts)
        return Words(list(index), np.concatenate(codes), declared, _common_order(orders), narrow)

    def _joined(self, parts: "Sequence[Words]") -> "Words | None":
        """A subclass's faster way to join parts of which this is one."""
        return None

    def take(self, rows: np.ndarray) -> "Words":
        return Words(self.words, self.codes[rows], self.declared, self.order, self.narrow)

    def numbers(self) -> np.ndarray | None:
        """Each row's number or NaN, if all the words are plain numbers and gaps. If even one that
        no row holds is neither, it may give None."""
        values = parse_numbers(self.words)
        if values is not None:
            return np.array(values, np.float64)[self.codes]
        filled = [not is_gap(word) for word in self.words]
        if (values := parse_numbers(list(compress(self.words, filled)))) is None:
            return None
        numbers = np.full(len(filled), np.nan)
        numbers[np.array(filled, bool)] = values
        return numbers[self.codes]

    @property
    def zone(self) -> str:
        """The IANA name of the zone that its type has, if it has one."""
        return ""

    def stamps(self) -> np.ndarray | None:
        """`(3, rows)`: each row's day, second and offset or NaN, if all the words are gaps and
        dates as programs write them."""
        if usual_stamps([word for word in self.words[:_PROBE] if not is_gap(word)]) is None:
            return None
        filled = [not is_gap(word) for word in self.words]
        if (values := usual_stamps(list(compress(self.words, filled)))) is None:
            return None
        stamps = np.full((3, len(filled)), np.nan)
        stamps[:, np.array(filled, bool)] = values
        return stamps[:, self.codes]

    def counts(self) -> Counter[str]:
        rows = np.bincount(self.codes, minlength=len(self.words)).tolist()
        return +Counter(dict(zip(self.words, rows, strict=True)))

    def first_row(self, word: str) -> int:
        return int(np.argmax(self.codes == self.words.index(word)))


class Recoded(Words):
    """Cells in another form, whose words and codes are found only if they are asked for."""

    @cached_property
    def _coded(self) -> Words:
        raise NotImplementedError

    @property
    def words(self) -> Sequence[str]:
        return self._coded.words

    @property
    def codes(self) -> np.ndarray:
        return self._coded.codes


def _common_order(orders: Sequence[tuple[str, ...]]) -> tuple[str, ...]:
    """The longest, if the others agree with it."""
    longest = max(orders, key=len)
    agree = (order == tuple(filter(set(order).__contains__, longest)) for order in set(orders))
    return longest if all(agree) else ()


# A NumPy array of numbers, with NaN for missing, or text.
Cells = np.ndarray | Words


def is_gap(word: str) -> bool:
    """Whether a cell in a column of numbers, dates or Booleans means "missing"."""
    return word.casefold() in GAP_WORDS


def filled_counts(cells: Words) -> Counter[str]:
    """Rows per word, without the words that mean "missing"."""
    counts = cells.counts()
    filled = Counter({word: rows for word, rows in counts.items() if word not in MISSING_WORDS})
    # Among codes such as DE and US, NA is Namibia or North America.
    if "NA" in counts and filled and all(re.fullmatch("[A-Z]{2,5}", word) for word in filled):
        filled["NA"] = counts["NA"] if any(len(word) == 2 for word in filled) else 0
    return +filled


def is_exact_as_float(numbers: np.ndarray) -> bool:
    """Whether it is evident that a float64 keeps all their digits."""
    return numbers.dtype.kind == "f" or not np.any((numbers > 2**53) | (numbers < -(2**53)))


def as_words(cells: Cells) -> Words:
    if isinstance(cells, Words):
        return cells
    if cells.dtype.kind == "b":
        return Words([word_of(False), word_of(True)], cells.astype(np.intp))
    distinct, codes = np.unique(cells, return_inverse=True)
    if cells.dtype.kind in "iu":  # as `word_of` would, but ids come by the million
        return Words(list(map(Typed, distinct.tolist())), codes)
    return Words([word_of(value) for value in distinct], codes)
