"""Every limit applies while reading: an endless input is refused, and soon."""

import bz2
import gzip
import io
import itertools
import lzma
import sys
import tempfile
import zipfile
from types import SimpleNamespace

import openpyxl
import pandas as pd
import pytest

from hardlogic import InputError, read_table
from hardlogic.cli import main
from hardlogic.table import files, limits
from hardlogic.table.formats import sources as pipes

from ..random_models import text_model


class Endless(io.RawIOBase):
    def __init__(self, start, pieces, most):
        self.pending, self.pieces, self.left = io.BytesIO(start), pieces, most

    def readable(self):
        return True

    def readinto(self, buffer):
        while not (count := self.pending.readinto(buffer)):
            self.pending = io.BytesIO(next(self.pieces))
        self.left -= count
        assert self.left > 0, "it read far past the limit"
        return count


@pytest.fixture
def pipe(monkeypatch):
    def pipe(raw):
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BufferedReader(raw)))
        return "-"

    return pipe


@pytest.fixture
def low_limits(monkeypatch):
    monkeypatch.setattr(limits, "MOST_EMPTY_LINES", 2000)
    monkeypatch.setattr(limits, "MOST_COLUMNS", 2000)
    monkeypatch.setattr(limits, "MOST_IMPLIED_CELLS", 10**5)
    monkeypatch.setattr("hardlogic.table.formats.sources.BLOCK", 2**14)


ARFF = b"@relation r\n" + b"".join(b"@attribute a%d real\n" % at for at in range(1000))
CELL = b"x" * 10**5


@pytest.mark.slow
@pytest.mark.usefixtures("low_limits")
@pytest.mark.parametrize(
    ("start", "again", "message"),
    [
        (b"", b"1", "bytes"),
        (b"", b"a,", "bytes"),
        (b"a,b\n1,2\n", b"1", "bytes"),
        (b"\xff\xfe", b"1\0", "bytes"),
        (b'a,b\n1,"', b"x\n", "a cell is over"),
        (b"a,b\n", b'"%s\n",' % CELL, "bytes"),
        (b"", b"\n", "empty"),
        (b"", b",,\n", "empty"),
        (b"a,b\n1,2\n", b" \r\n", "empty"),
        (b"a,b\n1,2\n", b"\n" * 99 + b"1,2\n", "empty"),
        (b"", b"a,b\n", "no data"),
        (b"a,b\n" + b"1,2\n" * 200, b"Note: more\n", "line 202: 1 cell"),
        (b"@relation r\n", b"% so\n", "empty"),
        (b"@relation r\n", b"@attribute a real\n", "columns"),
        (ARFF + b"@data\n", b"{}\n", "sparse"),
        (b'{"a": 1}\n', b"\n", "empty"),
        (b'[{"a": [\n', b'"%s",\n' % CELL, "bytes"),
        (b"", gzip.compress(b"1,2\n" * 2**20, mtime=0), "500 times"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_an_endless_pipe_is_refused(pipe, start, again, message):
    pieces = itertools.repeat(again * (1 + 2**14 // len(again)))
    with pytest.raises(InputError, match=message):
        read_table(pipe(Endless(start, pieces, most=2**26)))


@pytest.mark.usefixtures("low_limits")
def test_ever_new_json_keys(pipe):
    pieces = (b'{"k%d": 1}\n' % at for at in itertools.count())
    with pytest.raises(InputError, match="sparse"):
        read_table(pipe(Endless(b"", pieces, most=2**20)))


@pytest.mark.usefixtures("low_limits")
def test_the_lines_of_a_json_array_are_not_empty(pipe):
    content = b"[\r\n" + b",\r\n".join([b'{"a": 1}'] * 5000) + b"\r\n]"
    assert read_table(pipe(io.BytesIO(content))).n_rows == 5000


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_a_packed_file_is_refused_before_it_is_parsed(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(files, "delimited", None)
    (tmp_path / "t").write_bytes(pack(b"x,z\n") + pack(b"\n" * 2**20) * 60)
    with pytest.raises(InputError, match="500 times"):
        read_table(tmp_path / "t")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ('<row r="2000000000"><c><v>1</v></c></row>', "row number"),
        ('<row r="1000000"><c r="XFD1000000"><v>1</v></c></row>', "limit"),
        ('<row r="9000">' + "<c><v>1</v></c>" * 20_000 + "</row>", "limit"),
        ('<row><c t="inlineStr"><is><t>' + "x" * 200_000 + "</t></is></c></row>", "a cell is over"),
    ],
    ids=lambda value: value[:20],
)
def test_a_vast_sheet(tmp_path, cells, message):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["a", "b"])
    book.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(tmp_path / "t", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</row>", b"</row>" + cells.encode()))
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "t")


FRAME = pd.DataFrame({"x": range(3000), "y": ["a"] * 1500 + ["b"] * 1500})


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.csv.zip", "t.parquet"])
def test_fit_reads_a_pipe_twice_and_leaves_no_file(tmp_path, pipe, monkeypatch, name):
    (FRAME.to_parquet if name == "t.parquet" else FRAME.to_csv)(tmp_path / name, index=False)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setattr(pipes, "_IN_MEMORY", 100)
    with pipes.opened(pipe(io.BytesIO((tmp_path / name).read_bytes())), again=True) as piped:
        for _ in range(2):
            assert sum(table.n_rows for table in files.read_chunks(piped, "t", cells=900)) == 3000
            assert not list(scratch.iterdir())


def test_predict_keeps_no_copy_of_a_pipe(tmp_path, pipe, monkeypatch, capsys):
    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "write", None)
    text_model("x > 1 +1", "column x: number").save(tmp_path / "m.json")
    content = io.BytesIO(b"x,z\n" + b"2,%s\n" % (b"z" * 999) * 500)
    assert main(["predict", str(tmp_path / "m.json"), pipe(content)]) == 0
    assert capsys.readouterr().out.count("\n") == 501
