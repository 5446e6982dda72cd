"""A workbook's formulas that have no saved value, which the library reads as empty cells or 0."""

import re
import zipfile
from collections import Counter, defaultdict
from functools import reduce
from pathlib import PurePosixPath
from typing import IO
from xml.etree import ElementTree

# A formula's column, and its saved value if it has one. An empty text is a value.
_FORMULA = re.compile(
    rb'<c\b(?![^>]*"str")(?:[^>]*?\br="([A-Z]+))?[^>]*><f\b[^<]*(?:</f>)?(?:<v>([^<]+))?'
)


def unsaved_formulas(file: IO[bytes], sheet: str) -> Counter[int]:
    """How many each column of the sheet has. Columns count from 0, and -1 is an unnamed one."""
    found = defaultdict[bytes, Counter[int]](Counter)
    with zipfile.ZipFile(file) as archive:
        book, rest = _parsed(archive, "workbook.xml"), b""
        with archive.open(_part_of(archive, book, sheet)) as xml:
            while block := xml.read(2**20):
                text, _, rest = (rest[-(2**20) :] + block).rpartition(b"</c>")
                cells = Counter(_FORMULA.findall(text) if b"<f" in text else [])
                for (letters, value), count in cells.items():
                    column = reduce(lambda n, letter: 26 * n + letter - ord("A") + 1, letters, 0)
                    found[value if value in (b"", b"0") else b"other"][column - 1] += count
    # XlsxWriter, and pandas through it, saves 0 for every formula and asks for a recalculation.
    is_stale = any(own.get("fullCalcOnLoad") in ("1", "true") for own in book.iter())
    only_zeros = found.keys() == {b"0"} and found[b"0"].total() > 1
    return found[b"0" if is_stale and only_zeros else b""]


def _parsed(archive: zipfile.ZipFile, name: str) -> ElementTree.Element:
    return ElementTree.fromstring(archive.read(_member(archive, name)))


def _member(archive: zipfile.ZipFile, ending: str) -> str:
    return next(name for name in archive.namelist() if name.lower().endswith(f"/{ending.lower()}"))


def _part_of(archive: zipfile.ZipFile, book: ElementTree.Element, sheet: str) -> str:
    entry = next(own for own in book.iterfind(".//{*}sheet") if own.get("name") == sheet)
    link = next(value for key, value in entry.attrib.items() if key.endswith("}id"))
    target = next(own for own in _parsed(archive, "workbook.xml.rels") if own.get("Id") == link)
    return _member(archive, "/".join(PurePosixPath(target.attrib["Target"]).parts[-2:]))
