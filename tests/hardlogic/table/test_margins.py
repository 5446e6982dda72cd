"""Row names, units, totals and footers are left out with a note, and real rows never are."""

import io
import random
import warnings

import openpyxl
import pandas as pd
import pytest

from hardlogic import DataWarning, InputError, load, read_table
from hardlogic.cli import main
from hardlogic.table.columns.inference import infer_column
from hardlogic.table.files import read_chunks
from hardlogic.table.formats import arrow_rows, sources
from hardlogic.table.layout import margins

from ...notes import allow_notes
from ..random_models import text_model

HEADER = ["region", "units", "price", "y"]


def sales(count=30, seed=0):
    rng = random.Random(seed)
    return [
        [
            rng.choice(["East", "West"]),
            rng.randint(1, 90),
            rng.randint(100, 9999) / 100,
            "ab"[at % 2],
        ]
        for at in range(count)
    ]


def total(rows, label="Total", y=""):
    return [label, sum(row[1] for row in rows), round(sum(row[2] for row in rows), 2), y]


def text_of(rows):
    return "".join(
        (row if isinstance(row, str) else ",".join(map(str, row))) + "\n" for row in rows
    )


@pytest.fixture
def write(tmp_path):
    def write(rows):
        (tmp_path / "t").write_text(rows if isinstance(rows, str) else text_of(rows), "utf-8")
        return tmp_path / "t"

    return write


def rows_of(table):
    return [list(row) for row in zip(*map(table.texts, table.names), strict=True)]


def texts(rows):
    return [list(map(str, row)) for row in rows]


def read_silently(path, **options):
    with warnings.catch_warnings(action="error", category=DataWarning):
        return read_table(path, **options)


ROWS = sales()
SUMS = total(ROWS)[1:3]


@pytest.mark.parametrize(
    "below",
    [
        *([total(ROWS, label)] for label in ("Total", "GRAND TOTAL:", "Summe", "合计", "All", "")),
        [total(ROWS, y="a")],
        [total(ROWS, y="-")],
        ["", total(ROWS), ""],
        [["Total", SUMS[0], "", ""]],
        [["Total", SUMS[0]]],
        [["Total", "", "", ""]],
        [["Average", round(SUMS[0] / 30, 1), round(SUMS[1] / 30, 2), ""]],
        [total(ROWS), ["Average", 40, 50, ""], ["Max", 90, 99, ""]],
        [total(ROWS), "", "Source: own figures"],
        ["Rows exported: 30"],
        ["Rows exported: 30,,,"],
        ["Rows exported,30"],
        ["Rows exported,30,,"],
        ["", "(30 rows affected)"],
        ["30 rows selected."],
        ["TRAILER,30"],
        ["```"],
        ["# end"],
        ["", "Figures for the north are not yet known"],
        ["* provisional,,,", "Ask Ann,,,"],
        ["Source: the office, its staff, the press, and others"],
        ['"---"', '"Notes:"', "1. One, two, three, four, five", "2. As of May, 2024"],
    ],
    ids=str,
)
@allow_notes("left out")
def test_what_follows_the_rows_is_left_out(write, below):
    with pytest.warns(DataWarning, match=r"left out .* on lines? 3[23].*--all-rows"):
        table = read_table(write([HEADER, *ROWS, *below]))
    assert rows_of(table) == texts(ROWS)
    assert list(table.lines) == list(range(2, 32))


@pytest.mark.parametrize(
    "last",
    [
        ["Total", 5, 9.5, "a"],
        ["Total", 500, 900.5, "a"],
        ["Total", "", 9.5, "a"],
        ["Total Foods", 5, 9.5, ""],
        ["Max", 5, 9.5, ""],
        ["Average", 5, 9.5, "b"],
        ["North", "", "", ""],
        ["Far North", "", "", ""],
        ["North", 5, "", ""],
        ["", "", "", "a"],
        ["", 5000, "", "a"],
        ["Note: new", 5, 9.5, "a"],
    ],
    ids=str,
)
def test_a_real_last_row_stays(write, last):
    assert rows_of(read_silently(write([HEADER, *ROWS, last]))) == texts([*ROWS, last])


@pytest.mark.parametrize("below", ["West,5", "West", "West,5,9.5,a,b", "Note: x\nWest,5,9.5,a"])
def test_a_damaged_row_is_no_footer(write, below):
    with pytest.raises(InputError, match=r"line 32: \d cell"):
        read_table(write([HEADER, *ROWS, below]))


@pytest.mark.parametrize("label", ["Total", "All", "Total loss", "Average"])
def test_a_category_called_total_is_data(write, label):
    # Small whole numbers add up by chance, and there is no other text to go by.
    for seed in range(15):
        rng = random.Random(seed)
        rows = [
            [rng.choice([label, "Part"]), rng.randint(0, 3)] for _ in range(rng.randint(15, 60))
        ]
        assert rows_of(read_silently(write([["loss", "y"], *rows]))) == texts(rows)


def test_a_total_below_a_category_of_that_name(write):
    rows = [["Total" if at % 3 else row[0], *row[1:]] for at, row in enumerate(ROWS)]
    with pytest.warns(DataWarning, match="1 row.s. of totals, on line 32"):
        assert rows_of(read_table(write([HEADER, *rows, total(rows)]))) == texts(rows)


def test_a_category_that_the_model_knows_is_data(write):
    model = text_model('region = "Total" +1', 'column region: category {"East", "Total"}')
    rows = [["East", 1, 2, "a"], ["East", 2, 2, "b"], ["Total", 3, 4, ""]]
    assert model.points(write([HEADER, *rows])).tolist() == [0, 0, 1]


def test_a_count_below_two_columns(write):
    rows = [row[:2] for row in ROWS]
    with pytest.warns(DataWarning, match="footer"):
        assert rows_of(read_table(write([HEADER[:2], *rows, "Rows exported,30"]))) == texts(rows)


def test_a_total_above_its_terms(write):
    with pytest.warns(DataWarning, match="totals, on line 2 "):
        assert rows_of(read_table(write([HEADER, total(ROWS), *ROWS]))) == texts(ROWS)


@allow_notes("left out")
def test_totals_with_decimal_commas_and_no_other_text(write):
    rows = [[f"shop {at}", f"{at},5", at % 2] for at in range(10)]
    text = "".join(
        ";".join(map(str, row)) + "\n" for row in [HEADER[:3], *rows, ["Gesamt", "50,0", 5]]
    )
    assert rows_of(read_table(write(text))) == texts(rows)


def with_subtotals(rows, size, label):
    groups = [rows[at : at + size] for at in range(0, len(rows), size)]
    return [
        row for at, group in enumerate(groups) for row in [*group, total(group, label.format(at))]
    ]


@pytest.mark.parametrize("label", ["Subtotal", "Area {} Total", "Total for {}"])
@pytest.mark.parametrize("size", [1, 7, 450])
@pytest.mark.parametrize("arrow", [False, True])
def test_subtotals_across_batches_chunks_and_readers(write, monkeypatch, label, size, arrow):
    taken, split = [], arrow_rows.split
    monkeypatch.setattr(arrow_rows, "split", lambda *given: taken.append(1) or split(*given))
    monkeypatch.setattr(margins, "_BATCH_ROWS", 100)
    if arrow:
        monkeypatch.setattr(sources, "FIRST_BLOCK", 3000)
        monkeypatch.setattr(sources, "BLOCK", 1500)
    rows = sales(900 if size > 1 else 300)
    whole = [HEADER, *with_subtotals(rows, size, label), total(rows), "Rows exported: 900,,,"]
    with pytest.warns(DataWarning, match="left out"):
        chunks = list(read_chunks(write(whole), "t", cells=4 * 130))
    assert [row for chunk in chunks for row in rows_of(chunk)] == texts(rows)
    assert [whole[line - 1] for chunk in chunks for line in chunk.lines] == rows
    assert bool(taken) == arrow


@pytest.mark.parametrize(
    "above",
    [["", "pcs", "EUR", ""], ["", "[-]", "($)", ""], ["", "-", "-", ""], ["---"] * 4,
     ["Where is it?", "How many?", "How dear?", "Bought?"]],
)  # fmt: skip
def test_a_row_of_units(write, above):
    with pytest.warns(DataWarning, match="row of units, on line 2 .*--all-rows"):
        assert rows_of(read_table(write([HEADER, above, *ROWS]))) == texts(ROWS)


@pytest.mark.parametrize(
    "first", [["East", "-", "-", "a"], ["", "NA", "NA", ""], ["North", "refused", "refused", ""]]
)
def test_a_first_row_with_gaps_stays(write, first):
    assert read_silently(write([HEADER, first, *ROWS])).n_rows == 31


def test_all_rows_overrules_every_guess(write):
    path = write([HEADER, ["", "pcs", "EUR", ""], *ROWS, total(ROWS), "Rows exported: 30"])
    assert list(read_silently(path, all_rows=True).lines) == list(range(2, 35))


@pytest.mark.parametrize("title", ["In the south", "In the south,,,"])
def test_stacked_tables(write, title):
    with pytest.warns(DataWarning, match="1 repeat.* 1 title"):
        table = read_table(write([HEADER, *ROWS[:9], "", title, HEADER, *ROWS[9:]]))
    assert rows_of(table) == texts(ROWS)


@allow_notes("left out")
def test_a_workbook_with_units_a_total_and_notes(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Sales"], HEADER, [None, "pcs", "EUR"], *ROWS, total(ROWS), [], ["Source: us"]]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert list(read_table(tmp_path / "t.xlsx").lines) == list(range(4, 34))


def test_predict_says_which_lines_have_no_output(write, tmp_path, capsys):
    text_model("units > 40 +1", "column units: number").save(tmp_path / "m.json")
    path = write([HEADER, *with_subtotals(ROWS, 10, "Subtotal")])
    assert main(["predict", str(tmp_path / "m.json"), str(path), "--keep", "units"]) == 0
    out, err = capsys.readouterr()
    got = pd.read_csv(io.StringIO(out))
    assert got.units.tolist() == [row[1] for row in ROWS]
    assert got.points.tolist() == [row[1] > 40 for row in ROWS]
    assert "on lines 12, 23, 34" in err
    main(["predict", str(tmp_path / "m.json"), str(path), "--all-rows"])
    assert capsys.readouterr().out.count("\n") == 34


FRAME = pd.DataFrame({"x": [row[2] for row in sales(60)], "y": ["a"] * 30 + ["b"] * 30})


def as_r(header, separator):
    rows = (f'"{at + 1}"{separator}{x}{separator}"{y}"\n' for at, x, y in FRAME.itertuples())
    return separator.join(header) + "\n" + "".join(rows)


@pytest.mark.parametrize(
    "save",
    [
        lambda path: path.write_text(as_r(['""', '"x"', '"y"'], ",")),
        *(lambda path, s=s: path.write_text(as_r(['"x"', '"y"'], s)) for s in " ,\t"),
        FRAME.to_csv,
        pd.concat([FRAME[:5]] * 9).to_csv,
        FRAME.set_index([FRAME.index // 9, FRAME.index % 9]).to_csv,
        FRAME.set_index(pd.date_range("2024", periods=60)).to_csv,
        FRAME.reset_index(names="Unnamed: 0").to_csv,
        FRAME.set_index(pd.Index(range(60, 0, -1)).to_numpy() ** 2).rename_axis("case").to_parquet,
        lambda path: FRAME.to_excel(path, engine="openpyxl"),
    ],
)
@allow_notes("same value in every row", "one cell short")
def test_row_names_are_left_out(tmp_path, save):
    save(path := tmp_path / "t.xlsx")
    table = read_table(path)
    with pytest.warns(DataWarning, match="row names.*--type"):
        used = [name for name in table.names if infer_column(table, name).kind != "ignored"]
    assert used in (["x", "y"], ["x"])
    assert float(table.texts("x")[1]) == FRAME.x[1]


def test_an_index_beside_numbered_columns(write):
    table = read_table(write(pd.DataFrame([[5, 6, 7], [8, 9, 4]]).to_csv()))
    assert (table.names, table.n_rows) == (("c1", "0", "1", "2"), 2)


def test_a_file_in_which_no_line_is_a_full_row(write):
    with pytest.raises(InputError, match="line 2: 2 cell"):
        read_table(write(";;h\n1;0\n"))


def test_row_names_do_not_take_the_name_of_a_column(write):
    assert read_table(write(",c1,c2\n0,5,6\n1,7,8\n")).names == ("c1_", "c1", "c2")


@pytest.mark.parametrize("first", [FRAME.x, ["u", "v", "v"] * 20])
def test_a_column_that_only_lacks_its_name_is_data(write, first):
    table = read_table(write(FRAME.set_index(pd.Index(list(first))).to_csv()))
    assert infer_column(table, "c1").kind != "ignored"
    with pytest.raises(InputError, match="line 2: 3 cell"):
        read_table(write(FRAME.set_index(pd.Index(list(first))).to_csv()[1:]), header=1)


@pytest.mark.slow
def test_fit_leaves_row_names_out_unless_they_get_a_type(write, tmp_path):
    path, model = write(as_r(['""', '"x"', '"y"'], ",")), tmp_path / "m.json"
    command = ["fit", str(path), "--target", "y", "--effort", "quick", "-o", str(model)]
    assert main(command) == 0
    assert "c1" not in load(model).circuit.tested
    assert main([*command, "--type", "c1=number"]) == 0
    assert load(model).predict(path).tolist() == FRAME.y.tolist()
