"""The body of a CSV file, which Arrow splits, is read as its head is."""

import pickle
import random
import subprocess
import sys
import warnings
from itertools import product

import numpy as np
import pyarrow as pa
import pytest

from hardlogic import InputError, read_table
from hardlogic.table.cells import Words, joined
from hardlogic.table.cells.arrow_words import ArrowWords, strings_of
from hardlogic.table.cells.numbers import evident_decimal, parse_number, read_number
from hardlogic.table.cells.series import as_cells
from hardlogic.table.columns import Column
from hardlogic.table.columns.inference import infer_column
from hardlogic.table.files import Reading, read_chunks
from hardlogic.table.formats import arrow_rows, sources
from hardlogic.table.layout import header as layout

from ...notes import allow_notes

KINDS = [
    lambda rng: repr(rng.gauss(0, 1) * 10 ** rng.randint(-30, 30)),
    lambda rng: f"{rng.uniform(1, 9):.3f}",
    lambda rng: str(rng.randrange(10**6)),
    lambda rng: rng.choice(["1", "1.0", "-0", "+2", ".5", "5.", "1E3", "inf", "NA", "", "-", "?"]),
    lambda rng: rng.choice([" 1", " 2.5", "3 ", "  "]),
    lambda rng: rng.choice(["a", "b", " b", "Köln", "x y", "DE", ""]),
    lambda rng: rng.choice(['"a,b;c"', '"say ""no"""', '""', '" a"', '"7"', '""""']),
    lambda rng: f'"{rng.randrange(9)},{rng.randrange(99)}"',
    lambda rng: f"2024-01-{rng.randint(1, 28):02}",
    lambda rng: rng.choice(["true", "False"]),
]
ODD_CELLS = [
    '"a\nb"', '"a\r\nb"', '"a\rb"', '"a\n\n1,2\n"', '5" nail', ' "a,b"', '"a" ', '"a"b', '"open',
    'a""', "\x1a", "\ufeff1", "\u00a01", "1\x1f", "\t2", "\u2028", "\x85",
    "1_000", "0x10", "1e", "1e999", "1e-999", "nan(1)", "-nan", "+-1", "Infinity", "\u0661", "1d5",
    "12%", "$3", "refused", "9" * 400, "a\rb", "x" * 140_000,
]  # fmt: skip


def awkward_file(rng):
    separator, end = rng.choice(",,,;\t|"), rng.choice(["\n", "\n", "\r\n"])
    kinds = rng.choices(KINDS, k=rng.randint(1, 4))
    header = rng.choices(["a", "id", " b", "Ort"], k=1) + [f"x{at}" for at in range(1, len(kinds))]
    rows = [[kind(rng) for kind in kinds] for _ in range(rng.randint(20, 90))]
    for _ in range(rng.choice([0, 1, 1, 2, 4])):
        at, blank = rng.randrange(len(rows)), rng.choice(["", " ", '""', "\u3000", "\x1c"])
        if rng.random() < 0.6 and rows[at]:
            rows[at][rng.randrange(len(rows[at]))] = rng.choice(ODD_CELLS)
        else:
            odd = [[], [blank] * len(kinds), header[:], rows[at][1:], [*rows[at], blank]]
            rows.insert(at, rng.choice(odd))
    top = rng.choice([[header]] * 4 + [[], [["Title"], [], header], [[f"sep={separator}"], header]])
    text = end.join(map(separator.join, top + rows)) + rng.choice([end, "", end * 3, "\r", "\x1a"])
    return text.encode("utf-8")


def seen_in(table):
    yield table.names, list(table.lines), table.evident_decimal()
    for name in table.names:
        cells = table.cells(name)
        yield [cells.words[code] for code in cells.codes]
        yield [text.lstrip(" ") for text in table.texts(name)]
        for kind in (None, "number", "given"):
            try:
                given = kind == "given"
                column = Column(name, "number") if given else infer_column(table, name, kind)
                yield column, column.kind != "ignored" and column.read(table).tobytes()
            except InputError as error:
                yield str(error)


def everything(path, reading, cells):
    seen, samples = [], []
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always")
        try:
            for table in read_chunks(path, "t", reading, cells=cells):
                samples.append(joined([table.take(np.arange(1, table.n_rows, 2))]))
                seen += [*seen_in(table), *seen_in(samples[-1]), len(notes)]
            seen += seen_in(joined(samples))
        except InputError as error:
            seen.append(str(error))
    return seen, [str(note.message) for note in notes]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(layout, "HEAD", 5)
    monkeypatch.setattr("hardlogic.table.formats.delimited.HEAD", 5)
    monkeypatch.setattr(sources, "FIRST_BLOCK", 20)
    monkeypatch.setattr(sources, "BLOCK", 100)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_awkward_files_are_read_alike(tmp_path, monkeypatch, seed):
    rng, path, taken, split = random.Random(seed), tmp_path / "t", [], arrow_rows.split

    def counted(*arguments):
        taken.append(split(*arguments))
        return taken[-1]

    monkeypatch.setattr(arrow_rows, "split", counted)
    for _ in range(400 if seed else 50):
        path.write_bytes(content := awkward_file(rng))
        options = rng.choice([{}] * 6 + [{"decimal": "."}, {"missing": ["1"]}, {"header": 0}])
        arguments = path, Reading(**options), rng.choice([None, 40, 100])
        with_arrow = everything(*arguments)
        with monkeypatch.context() as slowly:
            # One block, and every number read on its own.
            slowly.setattr(sources, "FIRST_BLOCK", 2**20)
            slowly.setattr(Words, "numbers", lambda self: None)
            assert with_arrow == everything(*arguments), content[:5000]
    assert len(taken) > 100


def test_short_words_are_the_same_numbers():
    for word in map("".join, product(["", *"10.eE+- "], repeat=3)):
        for text in (word + "1", "1" + word):
            found = ArrowWords(pa.chunked_array([strings_of(["1"] * 16 + [text])])).numbers()
            assert (found if found is None else found[-1]) == parse_number(text.strip()), text


def test_plain_numbers_show_a_point_unless_it_might_group_thousands():
    parts = ["", "-", "+"], ["", "0", "1", "012", "123", "1234"], [".", ".5", ".500", ".5000"]
    for word in map("".join, product(*parts, ["", "e5", "E-0005", "e00005"])):
        shown = parse_number(word) is not None and read_number(word, "1.234,5") is None
        assert evident_decimal([word]) == ("." if shown else None), word


@pytest.mark.usefixtures("small_blocks")
@allow_notes("same value in every row")
def test_a_pickle_holds_no_objects_of_arrow(tmp_path):
    (path := tmp_path / "t").write_text("x,y\n" + "".join(f"{n},a\n" for n in range(200)))
    table = joined([read_table(path)])
    assert isinstance(table.cells("x"), ArrowWords)
    assert b"arrow" not in (pickled := pickle.dumps(table))
    assert list(seen_in(pickle.loads(pickled))) == list(seen_in(table))


IMPORTS = """
import sys
from hardlogic import read_table
from hardlogic.table.cells import joined
from hardlogic.table.columns.inference import infer_column

for path in sys.argv[1:]:
    table = read_table(path)
    table = joined([table.take(range(table.n_rows))])
    [infer_column(table, name).read(table) for name in table.names]
    print("pyarrow" in sys.modules, "pandas" in sys.modules)
"""


def test_only_a_large_file_imports_arrow_and_none_imports_pandas(tmp_path):
    rows = f'1.5,"{"a" * 200}"\n 2,b\nNA,c\n'
    for name, count in (("small", 1000), ("large", 12_000)):
        (tmp_path / name).write_text("x,y\n" + rows * count)
    command = [sys.executable, "-c", IMPORTS, tmp_path / "small", tmp_path / "large"]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert printed.splitlines() == ["False False", "True False"]


@pytest.mark.parametrize(
    "cells", [[" a", None, "b", "a"], ["1.5", None, "2", "NA"], [True, True, False], [True, None]]
)
def test_a_column_of_an_arrow_frame_is_read_as_its_list_is(cells):
    column = pa.chunked_array([cells, cells])[1:]
    found, expected = as_cells(column), as_cells(column.to_pylist())
    assert [found.words[at] for at in found.codes] == [expected.words[at] for at in expected.codes]
    np.testing.assert_equal(found.numbers(), expected.numbers())
    assert as_cells(column[:0]).codes.size == 0
