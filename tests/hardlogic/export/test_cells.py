"""Every export gives a cell the value that `predict` does. The right points are written out."""

import datetime
import subprocess
import sys
from decimal import Decimal
from operator import eq, ge, gt, le, lt

import numpy as np
import pandas as pd
import pytest

from hardlogic import InputError, Model

from ...notes import allow_notes
from . import engines
from .engines import SOFTWARE, each


def bits(column, *rules, head='predict y: "yes" if points > 0, else "no"'):
    """A model of one column, `c`, whose points show which rules hold: 1, 2, 4 and so on."""
    lines = "".join(f"{rule} +{2**place}\n" for place, rule in enumerate(rules))
    return Model.from_text(f"hardlogic 2\n{head}\nscale 1\nbase 0\n{lines}column c: {column}")


def points(engine, model, cells, folder, **options):
    return np.ravel(engine(model, [{"c": cell} for cell in cells], folder, **options)[1]).tolist()


def exported(model):
    exec(model.export("python"), module := {})
    return lambda *cells: [module["points"]({"c": cell}) for cell in cells]


@each(*SOFTWARE)
@allow_notes("have no values at all", "that training did not see")
def test_padding_is_no_part_of_a_word(engine, tmp_path):
    model = bits('category {"a", "a b", "à", "b"}', 'c = "a"', 'c in {"a b", "à"}', "c is missing")
    spaces = [chr(code) for code in range(sys.maxunicode) if chr(code).isspace()]
    cases = {f"{space}a{space}{space}": 1 for space in spaces} | {" a b ": 2, "à\xa0": 2}
    cases |= {" ": 4, " NA\t": 4, None: 4, "a  b": 0, "\u200ba": 0, "A": 1, "a\x08": 0, "a\nb": 0}
    assert model.points({"c": list(cases)}).tolist() == list(cases.values())
    assert points(engine, model, cases, tmp_path) == list(cases.values())


@pytest.mark.slow
@each(*SOFTWARE)
def test_the_calendar(engine, tmp_path):
    months = "Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905
    days = "Tue Wed Thu Fri Sat Sun".split()  # noqa: SIM905
    rules = [f'month(c) >= "{name}" +10' for name in months]
    rules += [f'weekday(c) >= "{name}" +1' for name in days]
    model = Model.from_text(
        "\n".join(["hardlogic 2\npredict y: 1 if points > 0, else 0\nscale 1\nbase 0", *rules])
        + "\ncolumn c: date"
    )
    years = (1, 1582, 1900, 1969, 2000, 2024, 2100, 9999)
    dates = [datetime.date(year, month, 1) for year in years for month in range(1, 13)]
    dates += [day - datetime.timedelta(1) for day in dates[1:]] + [datetime.date.max]
    found = points(engine, model, [f"{day} 23:59:59" for day in dates], tmp_path)
    assert found == [10 * (day.month - 1) + day.weekday() for day in dates]


@each(*SOFTWARE)
def test_widened_float32_counts_as_its_decimal_if_the_export_is_told(engine, tmp_path):
    tests = {">": gt, ">=": ge, "<": lt, "<=": le, "=": eq}
    # The first widens upwards, the second downwards, and the third is no float32's decimal.
    rules = [(op, bound) for bound in (1.1, 0.7, 1.10000002) for op in tests]
    model = bits("number, codes {-0.1}", *(f"c {op} {bound}" for op, bound in rules))
    narrow = np.float32([1.1, 0.7])
    narrow = np.concatenate([narrow, np.nextafter(narrow, 9), np.nextafter(narrow, 0)])
    right = [
        sum(tests[op](float(str(x)), bound) << place for place, (op, bound) in enumerate(rules))
        for x in narrow
    ]
    cells = [*map(float, narrow), float(np.float32(-0.1)), 1.1, 0.7]
    assert points(engine, model, cells, tmp_path, float32=["c"]) == [*right, 0, *right[:2]]


def test_onnx_takes_none_for_a_missing_text():
    runtime = pytest.importorskip("onnxruntime")

    def run(words, *cells):
        session = runtime.InferenceSession(bits(f"category {words}", "c is missing").export("onnx"))
        feeds = {session.get_inputs()[0].name: np.array(cells, object)}
        return session.run(["points"], feeds)[0].ravel().tolist()

    assert run('{"a", "b"}', "a", "other", None, np.nan, pd.NA, pd.NaT) == [0, 0, 1, 1, 1, 1]
    assert run('{"None", "Some"}', "None", "") == [0, 1]


def test_python_reads_any_type():
    numbers = exported(bits('number, missing {"refused"}', "c <= 1.1", "c is missing"))
    assert numbers(np.float32(1.1), float(np.float32(1.1)), " 1.1 ", Decimal("1.10")) == [
        1,
        0,
        1,
        1,
    ]
    assert numbers(None, pd.NA, np.float32("nan"), "NA", "-", "refused") == [2] * 6
    words = '"1", "007", "250.1", "True", "1234567890123456789"'
    codes = exported(bits(f"category {{{words}}}", f"c in {{{words}}}", "c is missing"))
    assert (
        codes(1.0, 7, np.float32(250.1), np.True_, 1234567890123456789, Decimal("7.0")) == [1] * 6
    )
    assert codes("7", "1.0", b" 007") == [1] * 3
    assert codes("07", "250.10", False, 1234567890123456700, pd.NaT, pd.NA) == [0] * 4 + [2] * 2
    late = pd.Timestamp("2024-01-31 23:30", tz="America/New_York")
    dates = exported(bits("date", "c > 2024-01-31", "time(c) > 23:00", "c is missing"))
    assert dates(late, late.tz_convert("UTC"), pd.Period("2024-02"), pd.NaT) == [1, 1, 1, 4]
    spans = exported(bits('number, written "1 days 02:30:00"', "c > 86400.25", "c < 0"))
    long = datetime.timedelta(1, 0.5)
    assert spans(long, pd.Timedelta(long), np.timedelta64(long), -long, 5, None) == [
        1,
        1,
        1,
        2,
        0,
        0,
    ]


@pytest.mark.parametrize(
    ("column", "rule", "cell"),
    [
        ("number", "c > 1", "1_000"),
        ('number, written "1.234,5"', "c > 1", "1.234"),
        ("boolean", "c = true", 2),
        ("date", "c > 2024-01-31", 1_700_000_000),
        ("time", "c > 12:00", "1:30 PM"),
    ],
)
def test_python_raises_at_a_cell_that_it_cannot_read(column, rule, cell):
    with pytest.raises(ValueError, match="is not"):
        exported(bits(column, rule))(cell)


@pytest.mark.parametrize("standard", ["c++11", pytest.param("c++20", marks=pytest.mark.slow)])
def test_c_compiled_as_cpp_links_with_c(standard, tmp_path):
    engines.need("c++")
    model = bits('ordered {"low", "high"}', 'c > "low"', "c is missing")
    flags = ("-x", "c++", f"-std={standard}")
    assert points(engines.c, model, ["low", " high", "?"], tmp_path, flags=flags) == [0, 1, 2]
    cells = [0.1, np.nextafter(0.1, 1)]
    assert points(engines.c, bits("number", "c > 0.1"), cells, tmp_path, flags=flags) == [0, 1]


def test_c_does_not_compile_where_a_double_is_too_narrow(tmp_path):
    engines.need("cc")
    # The headers come first, so that only the model sees the narrow type.
    headers = "".join(f"#include <{name}.h>\n" for name in ("math", "stddef", "stdint", "string"))

    def errors(model, **options):
        source = f"{headers}#define double float\n{model.export('c', **options)}"
        command = ["cc", "-fsyntax-only", "-x", "c", "-"]
        return subprocess.run(command, input=source, capture_output=True, text=True).stderr

    assert "needs_a_64_bit_double" in errors(bits("number", "c > 1700000000"))
    assert not errors(bits("number", "c > 21.5"), float32=["c"])
    assert not errors(bits("date", "c > 2024-01-31"))


def test_c_reads_float32_rightly_where_a_double_is_one(tmp_path):
    engines.need("cc")
    # The first widens upwards, and the second downwards.
    rules = [f"c {op} {bound}" for bound in (1.1, 0.7, 1.10000002) for op in (">", ">=", "<", "<=")]
    model, narrow = bits("number, float32", *rules), np.float32([1.1, 0.7])
    narrow = np.concatenate([narrow, np.nextafter(narrow, 9), np.nextafter(narrow, 0)])
    headers = ("math", "stddef", "stdint", "stdio", "string")
    (tmp_path / "main.c").write_text(
        "".join(f"#include <{name}.h>\n" for name in headers)
        + f"""#define double float
        {model.export("c", name="m")}
        int main(void) {{
            m_row rows[] = {{{", ".join(f"{{{float(x).hex()}}}" for x in narrow)}}};
            for (int64_t r = 0, points; r < {len(narrow)}; r++)
                m_predict(rows + r, &points), printf("%d ", (int)points);
        }}"""
    )
    engines.run(tmp_path, "cc", "-fsingle-precision-constant", "main.c", "-o", "main")
    found = list(map(int, engines.run(tmp_path, "./main").split()))
    assert found == model.points({"c": narrow}).tolist()


def test_c_does_not_compile_with_fast_math():
    engines.need("cc")
    source = bits("number", "c is missing").export("c")
    command = ["cc", "-ffast-math", "-fsyntax-only", "-x", "c", "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert done.returncode
    assert "without -ffast-math" in done.stderr


@pytest.mark.slow
def test_a_class_past_int64_stays_itself_or_is_refused(tmp_path):
    def model(other):
        return bits("number", "c > 1", head=f"predict y: {2**63 + 1} if points > 0, else {other}")

    for engine in (engines.python, engines.duckdb, engines.c, engines.onnx):
        classes = engine(model(0), [{"c": 2}, {"c": 0}], tmp_path)[0]
        assert list(map(str, classes)) == ["9223372036854775809", "0"]
    for to in ("sql", "onnx"):
        with pytest.raises(InputError, match="classes text|them text"):  # noqa: RUF043
            model(-1).export(to)


@pytest.mark.slow
@each(engines.sqlite, engines.onnx)
def test_thousands_of_categories(engine, tmp_path):
    words = ", ".join(f'"{code:05}.{code}"' for code in range(3000))
    model = bits(f"category {{{words}}}", f"c in {{{words}}}")
    assert points(engine, model, ["00000.0", " 02999.2999", "00001x1"], tmp_path) == [1, 1, 0]
