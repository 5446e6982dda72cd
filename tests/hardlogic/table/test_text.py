"""Encodings and quotes, wherever in a file they first show."""

import pytest
from xopen import xopen

from hardlogic import InputError, read_table
from hardlogic.table.formats import sources

from ...notes import allow_notes

PLAIN = "a,b\n" + "x,1\n" * 300


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(sources, "FIRST_BLOCK", 512)
    monkeypatch.setattr(sources, "BLOCK", 64)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"])
@pytest.mark.parametrize("word", ["£5", "½", "€"])
@allow_notes("Windows-1252")
def test_a_late_accent_at_any_offset(tmp_path, encoding, word):
    for shift in range(42, 54):
        cell = "x" * shift + word
        (tmp_path / "t").write_bytes(f"{PLAIN}{cell},2\n{cell},3".encode(encoding))
        assert read_table(tmp_path / "t").texts("a")[-2:] == [cell, cell]


def test_a_change_of_encoding_names_its_line_and_the_option(tmp_path):
    (tmp_path / "t").write_bytes(f"é{PLAIN}".encode() + "é,2\n".encode("cp1252"))
    with pytest.raises(InputError, match=r"line 302: .*--encoding"):
        read_table(tmp_path / "t")


@pytest.mark.parametrize("slip", ['y,"2', '"y,2', '"y,2\nx,"1"', '"y"z,2'])
@pytest.mark.parametrize("after", [0, 200])
def test_a_slip_in_the_quotes_swallows_no_row(tmp_path, slip, after):
    (tmp_path / "t").write_text(f"{PLAIN}{slip}\n" + "x,1\n" * after)
    with pytest.raises(InputError, match="line 302: not valid CSV"):
        read_table(tmp_path / "t")


def test_a_cell_may_span_blocks(tmp_path):
    cell = "a,b\r\n" * 50 + "end"
    (tmp_path / "t").write_bytes(f'{PLAIN}"{cell}",2\n\n5" nail,3\n'.encode())
    table = read_table(tmp_path / "t")
    assert table.texts("a")[-3:] == [cell, "", '5" nail']
    assert list(table.lines[-3:]) == [302, 353, 354]


@pytest.mark.parametrize("kind", ["gz", "bz2", "xz", "zst"])
def test_the_content_says_how_a_file_is_packed(tmp_path, kind):
    with xopen(tmp_path / "t.gz", "w", threads=0, format=kind) as file:
        file.write(PLAIN)
    assert read_table(tmp_path / "t.gz").n_rows == 300
