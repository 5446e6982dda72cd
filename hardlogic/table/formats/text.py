"""Bytes as text, in blocks of whole lines."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import chain

from ..._disk import encoding_of
from ..._errors import InputError, excerpt, note
from ..limits import check_length

# The fewest bytes that end between two characters, in any encoding that can be found.
_TO_BOUNDARY = re.compile(rb"(?s)(?:....)*?..[\0-\x7f]{2}|.*")


def lines_of(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def count_breaks(text: str) -> int:
    returns = text.count("\r") - text.count("\r\n") if "\r" in text else 0
    return text.count("\n") + returns


def decoded(blocks: Iterator[bytes], source: str, encoding: str | None) -> Iterator[str]:
    """At least one block. Each ends with a line break, unless it is empty."""
    line, rest = 1, ""
    try:
        for text in _texts(blocks, source, encoding):
            if "\0" in text:
                line += count_breaks(rest + text.partition("\0")[0])
                raise InputError(f"{source}, line {line}: a NUL byte; it is damaged or not a table")
            check_length(source, line, len(rest) + max(0, text.find("\n")))
            text = rest + text if line > 1 else (rest + text).lstrip("\ufeff")
            # A last carriage return may be half of a line break.
            end = 1 + max(text.rfind("\n"), text.rfind("\r", 0, -1))
            text, rest = text[:end], text[end:]
            if text:
                line += count_breaks(text)
                yield text
    except UnicodeError as error:
        line += getattr(error, "object", b"").count(b"\n", 0, getattr(error, "start", 0))
        raise InputError(
            f"{source}, line {line}: this is not {encoding or 'UTF-8'} text; give --encoding, or "
            "save it as UTF-8"
        ) from None
    rest = rest.rstrip("\x1a")  # the end-of-file mark of DOS
    if rest or line == 1:
        yield rest and rest + "\n"


def _texts(blocks: Iterator[bytes], source: str, encoding: str | None) -> Iterator[str]:
    """The encoding is that of the first block that is not plain ASCII, however late it comes."""
    first = []
    if encoding is None:
        for block in blocks:
            if block.isascii() and b"\0" not in block:
                yield block.decode()
                continue
            first = [block, next(blocks, b"")]
            encoding = encoding_of(block + _TO_BOUNDARY.findall(first[1][:4096])[0])
            if encoding == "cp1252":
                note(f"{source} is not UTF-8, so it is read as Windows-1252; see --encoding")
            break
    try:
        "".encode(encoding or "utf-8")  # it refuses codecs that are not for text, too
    except LookupError:
        raise InputError(f"there is no text encoding {excerpt(str(encoding))}") from None
    yield from codecs.iterdecode(chain(first, blocks), encoding or "utf-8")
