"""The lines of a text file, decoded and within the limits."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..._errors import InputError, excerpt, note
from ..limits import LONGEST_LINE, check_length

# The first block holds the header. A file that does not fill the second is not worth importing
# Arrow for.
FIRST_BLOCK, BLOCK = 2**15, 2**21
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


@dataclass
class Block:
    """Whole lines, not yet decoded.

    Attributes:
        taken: The number of lines, set by whoever reads them in bulk. They are then passed over.
    """

    data: bytes
    taken: int = 0


class Lines:
    """Without an encoding: UTF-8 or UTF-16, and Windows-1252 for any line that is neither.

    Attributes:
        pause: After this many lines have been handed out, `blocks` may be called.
    """

    def __init__(self, stream: io.BufferedReader, source: str, encoding: str | None) -> None:
        self._stream, self._source = stream, source
        self._encoding = encoding or _wide_encoding(stream.peek(4096)[:4096])
        self._count = self._passed = 0
        self._ahead: bytes | None = None
        self._large = False
        self.pause = -1
        self._lines = self._checked()

    def __iter__(self) -> Iterator[str]:
        return self._lines

    def blocks(self) -> Iterator[Block]:
        """The next blocks of a large file, up to the first that is not taken."""
        while self._ahead is None:
            data = self._ahead = self._read(BLOCK)
            self._large |= len(data) >= BLOCK
            if data and self._large and self._is_whole(data):
                yield (block := Block(data))
                if block.taken:
                    self._count += block.taken
                    self._passed += block.taken
                    self._ahead = None

    def _read(self, size: int) -> bytes:
        return self._stream.read(size) + self._stream.readline(2**20)

    def _is_whole(self, data: bytes) -> bool:
        return data.endswith(b"\n") or not self._stream.peek(1)

    def _parts(self) -> Iterator[Iterable[str]]:
        if self._encoding:
            yield self._decoded(self._stream)
            return
        data = self._read(FIRST_BLOCK)
        while data and self._is_whole(data):
            lines = list(self._decoded(io.BytesIO(data)))
            self.pause = self._count - self._passed + len(lines)
            yield lines
            data, self._ahead = self._read(BLOCK) if self._ahead is None else self._ahead, None
        self.pause = -1
        yield self._decoded(io.BufferedReader(_Resumed(data, self._stream)))

    def _decoded(self, stream: Any) -> Iterator[str]:
        errors = "strict" if self._encoding else "surrogateescape"
        try:
            text = io.TextIOWrapper(stream, self._encoding or "utf-8", errors, newline="")
        except LookupError:
            raise InputError(f"there is no text encoding {excerpt(str(self._encoding))}") from None
        with text:
            while line := text.readline(LONGEST_LINE + 1):
                yield line

    def _checked(self) -> Iterator[str]:
        source, noted = self._source, False
        try:
            for part in self._parts():
                for line in part:
                    self._count = count = self._count + 1
                    if len(line) > LONGEST_LINE:
                        check_length(source, count, len(line))
                    if "\0" in line:
                        raise InputError(
                            f"{source}, line {count}: a NUL byte; it is damaged or not a table"
                        )
                    if not line.isascii() and _ESCAPED_BYTE.search(line):
                        line = line.encode("utf-8", "surrogateescape").decode("cp1252")
                        if not noted:
                            noted = True
                            note(
                                f"{source} is not UTF-8, so it is read as Windows-1252; "
                                "see --encoding"
                            )
                    if line.strip("\x1a"):  # the end-of-file mark of DOS
                        yield line.lstrip("\ufeff") if count == 1 else line
        except UnicodeError:
            raise InputError(
                f"{source}, from line {max(self._count, 1)}: this is not "
                f"{self._encoding or 'UTF-8'} text; give --encoding, or save it as UTF-8"
            ) from None


def _wide_encoding(start: bytes) -> str | None:
    if marked := next((name for mark, name in _MARKS.items() if start.startswith(mark)), None):
        return marked
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 > 8 * min(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


class _Resumed(io.RawIOBase):
    """A stream with some bytes put back."""

    def __init__(self, start: bytes, rest: io.BufferedReader) -> None:
        self._start, self._rest = io.BytesIO(start), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._start.readinto(buffer) or self._rest.readinto(buffer)
