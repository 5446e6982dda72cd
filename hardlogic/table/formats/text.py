"""A text of any encoding as UTF-8, in blocks of whole lines."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from ..._disk import encoding_of
from ..._errors import InputError, excerpt, note
from ..limits import check_length

# The fewest bytes that end between two characters, in any encoding that can be found.
_TO_BOUNDARY = re.compile(rb"(?s)(?:....)*?..[\0-\x7f]{2}|.*")


def lines_of(data: bytes) -> list[str]:
    return io.StringIO(data.decode(), newline="").readlines()


def count_breaks(data: bytes) -> int:
    codes = np.frombuffer(data, np.uint8)
    breaks = codes == ord("\n")
    if b"\r" in data:
        breaks |= (codes == ord("\r")) & ~np.append(breaks[1:], False)
    return int(np.count_nonzero(breaks))


def as_utf8(blocks: Iterator[bytes], source: str, encoding: str | None) -> Iterator[bytes]:
    """Blocks that each end with a line break."""
    line, rest = 1, b""
    try:
        for data in _recoded(blocks, source, encoding):
            if b"\0" in data:
                line += count_breaks(rest + data.partition(b"\0")[0])
                raise InputError(f"{source}, line {line}: a NUL byte; it is damaged or not a table")
            check_length(source, line, len(rest) + max(0, data.find(b"\n")))
            # A last carriage return may be half of a line break.
            if end := 1 + max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)):
                block, rest = rest + memoryview(data)[:end], b""
                yield block if line > 1 else block.removeprefix(codecs.BOM_UTF8)
                line += count_breaks(block)
            rest += data[end:]
    except UnicodeError as error:
        line += getattr(error, "object", b"").count(b"\n", 0, getattr(error, "start", 0))
        raise InputError(
            f"{source}, line {line}: this is not {encoding or 'UTF-8'} text; give --encoding, or "
            "save it as UTF-8"
        ) from None
    if rest := rest.rstrip(b"\x1a").removeprefix(codecs.BOM_UTF8):  # DOS ends a file with \x1a
        yield rest + b"\n"


def _recoded(blocks: Iterator[bytes], source: str, encoding: str | None) -> Iterator[bytes]:
    """The encoding is that of the first block that is not plain ASCII, however late it comes."""
    first = []
    if encoding is None:
        for block in blocks:
            if block.isascii() and b"\0" not in block:
                yield block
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
    decoder = codecs.getincrementaldecoder(encoding or "utf_8")()
    for block in chain(filter(None, first), blocks, [b""]):
        text = decoder.decode(block, final=not block)
        yield block if encoding == "utf_8" else text.encode()
