"""Dates and timestamps that stay numbers, so that a million of them never become text."""

from collections.abc import Sequence
from datetime import tzinfo
from functools import cached_property
from typing import Any

import numpy as np

from .dates import stamps_of
from .values import Typed, word_of
from .words import Recoded, Words
from .zones import find_zone, name_of, offset_text, offsets_at


class Timestamps(Recoded):
    """The same as the `Words` of these cells.

    Args:
        instants: Of type datetime64. With a zone, they are in UTC.
        zone: Their zone, or its name.
    """

    def __init__(self, instants: np.ndarray, zone: tzinfo | str | None = None) -> None:
        self._instants = instants
        self._zone = find_zone(zone) if isinstance(zone, str) else zone

    def __reduce__(self) -> tuple[Any, ...]:
        return Timestamps, (self._instants, self._zone)

    def take(self, rows: np.ndarray) -> Words:
        return Timestamps(self._instants[rows], self._zone)

    def numbers(self) -> np.ndarray | None:
        return np.full(len(self._instants), np.nan) if np.isnat(self._instants).all() else None

    @property
    def zone(self) -> str:
        return name_of(self._zone)

    def stamps(self) -> np.ndarray | None:
        local, offsets = self._on_clock(self._instants)
        if (stamps := stamps_of(local)) is not None:
            stamps[2] = offsets
        return stamps

    def _joined(self, parts: Sequence[Words]) -> Words | None:
        alike = [
            part._instants
            for part in parts
            if isinstance(part, Timestamps)
            and (part._zone, part._instants.dtype) == (self._zone, self._instants.dtype)
        ]
        return Timestamps(np.concatenate(alike), self._zone) if len(alike) == len(parts) else None

    def _on_clock(self, instants: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What its own zone's clocks show, and their offsets or NaN."""
        offsets = np.full(len(instants), np.nan)
        if self._zone is None:
            return instants, offsets
        known = ~np.isnat(instants)
        offsets[known] = offsets_at(instants[known].astype("M8[s]").astype(np.int64), self._zone)
        return instants + np.nan_to_num(offsets).astype(np.int64).astype("m8[s]"), offsets

    @cached_property
    def _coded(self) -> Words:
        distinct, codes = np.unique(self._instants, return_inverse=True)
        local, offsets = self._on_clock(distinct)
        words = list(map(word_of, local))
        if self._zone is not None:
            pairs = zip(words, offsets.tolist(), strict=True)
            words = [word and Typed(word + offset_text(offset)) for word, offset in pairs]
        return Words(words, codes)
