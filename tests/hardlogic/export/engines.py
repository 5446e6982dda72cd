"""Each export run by the real thing. Every runner gives (classes, points) for rows of values."""

import datetime
import importlib
import math
import os
import re
import shutil
import sqlite3
import subprocess
import sys

import numpy as np
import pytest

from hardlogic import Model
from hardlogic._literals import unquote


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            lacking(program)


def library(module):
    try:
        return importlib.import_module(module)
    except ImportError:
        lacking(module)


def on_java(module):
    """A library that needs Java."""
    need("java")
    # The tests are too short for the optimising compiler to pay.
    os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
    return library(module)


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stderr[-2000:] + done.stdout[-2000:]
    return done.stdout


def python(model, rows, folder, **options):
    model.export("python", folder / "exported.py", **options)
    (folder / "main.py").write_text(
        f"from math import inf, nan\nimport exported\nrows = {rows!r}\n"
        "print(ascii([[exported.predict(r) for r in rows], [exported.points(r) for r in rows]]))",
        "utf-8",
    )
    # -S leaves out every installed package.
    return eval(run(folder, sys.executable, "-S", "main.py"))


def sql_type(column):
    if column.is_date or column.is_time:
        return "TIMESTAMP" if column.is_date else "TIME"
    types = {"number": "DOUBLE PRECISION", "category": "TEXT", "boolean": "BOOLEAN"}
    return "TEXT" if column.levels else types[column.kind]


def store(connection, model, rows, mark="?"):
    """As the table `data`, with a `row_id`."""
    columns = [c for c in model.circuit.columns if c.kind != "ignored" and not c.part]
    fields = ['"' + c.name.replace('"', '""') + f'" {sql_type(c)}' for c in columns]
    connection.execute(f"CREATE TEMP TABLE data (row_id INTEGER, {', '.join(fields)})")
    one = f"({', '.join([mark] * (1 + len(columns)))})"
    for start in range(0, len(rows), 200):
        part = list(enumerate(rows))[start : start + 200]
        values = [v for i, row in part for v in (i, *(row[column.name] for column in columns))]
        connection.execute(f"INSERT INTO data VALUES {', '.join([one] * len(part))}", values)


def _in_database(connection, dialect, model, rows, options, mark="?"):
    store(connection, model, rows, mark)
    query = model.export("sql", dialect=dialect, keep=["row_id"], **options)
    found = sorted(connection.execute(query).fetchall())
    connection.close()
    return [row[1] for row in found], [row[2:] for row in found]


def sqlite(model, rows, folder, **options):
    return _in_database(sqlite3.connect(":memory:"), "sqlite", model, rows, options)


def duckdb(model, rows, folder, **options):
    return _in_database(pytest.importorskip("duckdb").connect(), "duckdb", model, rows, options)


def postgres(model, rows, folder, address, **options):
    connection = pytest.importorskip("psycopg").connect(**address)
    return _in_database(connection, "postgres", model, rows, options, "%s")


def onnx(model, rows, folder, **options):
    runtime, package = pytest.importorskip("onnxruntime"), pytest.importorskip("onnx")
    content = model.export("onnx", **options)
    package.checker.check_model(graph := package.load_from_string(content), full_check=True)
    feeds = {}
    for port in graph.graph.input:
        cells = given(model, port.doc_string, rows)
        text = port.type.tensor_type.elem_type == package.TensorProto.STRING
        feeds[port.name] = (
            np.array([c or "" for c in cells], object) if text else np.array(cells, float)
        )
    return runtime.InferenceSession(content).run(["prediction", "points"], feeds)


def given(model, about, rows):
    """The cells of an input, in the unit that its description names."""
    name, unit = re.fullmatch("(.*?)(?:, in (days|seconds) since \\w+)?", about, re.S).groups()
    column = next(column for column in model.circuit.columns if column.name == name)
    cells = [row[column.input_name] for row in rows]
    return [cell if unit is None or cell is None else _since(cell, unit) for cell in cells]


def _since(text, unit):
    at = datetime.datetime.fromisoformat(f"1970-01-01 {text}" if ":" in text[:3] else text)
    since = at - datetime.datetime(1970, 1, 1)
    # The fraction of a day must do no harm.
    return since.days + since.seconds / 86_400 if unit == "days" else since.seconds


def _c_value(kind, value):
    if kind == "const char *":
        return (
            "NULL" if value is None else '"' + "".join(f"\\{b:03o}" for b in value.encode()) + '"'
        )
    if kind == "int ":
        return "-1" if value is None else str(int(value))
    value = math.nan if value is None else float(value)
    return value.hex().replace("nan", "NAN").replace("inf", "INFINITY")


def c(model, rows, folder, flags=("-O1",), **options):
    need("cc")
    source = model.export("c", folder / "model.c", name="m", **options)
    fields = re.findall(r'^    (double |int |const char \*)\w+; /\* (".*")(.*) \*/$', source, re.M)
    columns = [
        [_c_value(kind, cell) for cell in given(model, unquote(name) + unit, rows)]
        for kind, name, unit in fields
    ]
    table = (", ".join(cells[index] for cells in columns) for index in range(len(rows)))
    packed = bool(model.classes) and not model.circuit.graded
    answer = 'for (const char *s = m_classes[best]; *s; s++) printf("%02x", (unsigned char)*s);'
    (folder / "main.c").write_text(
        f"""#define M_DECLARATIONS_ONLY
        #include "model.c"
        #include <stdio.h>
        static const m_row rows[] = {{{", ".join(f"{{{cells or 0}}}" for cells in table)}}};
        int main(void) {{
            {"double" if model.circuit.graded else "int64_t"} points[M_SCORES];
            {f"int classes[{len(rows)}]; m_predict_rows(rows, {len(rows)}, classes);" * packed}
            for (int r = 0; r < {len(rows)}; r++) {{
                {"int" if model.classes else "double"} best = m_predict(rows + r, points);
                {"if (classes[r] != best) return 1;" * packed}
                {answer if model.classes else 'printf("%.17g", best);'}
                for (int i = 0; i < M_SCORES; i++) printf(",%.17g", (double)points[i]);
                puts("");
            }}
        }}"""
    )
    strict = ["-pedantic", "-Wall", "-Wextra", "-Werror"]
    language = [] if "c++" in flags else ["-std=c99"]
    libraries = ["-lm"] if "Link with -lm" in source else []
    run(folder, "cc", *language, *strict, *flags, "-c", "model.c")
    run(folder, "cc", "-std=c99", *strict, "main.c", "model.o", "-o", "main", *libraries)
    found = [line.split(",") for line in run(folder, "./main").splitlines()]
    labels = {str(label).encode().hex(): label for label in model.classes}
    answers = [labels[row[0]] if labels else float(row[0]) for row in found]
    return answers, [list(map(float, row[1:])) for row in found]


def _simulate(model, rows, folder, source, notes):
    """The bits come from the list in the file itself, read back through the text form."""
    texts = re.findall(r"condition \d+: (.*)", notes)
    columns = str(model)[str(model).index("\ncolumn ") :].replace(", peak", "")
    rules = "".join(f"{text} +1\n" for text in texts)
    listed = Model.from_text(
        f"hardlogic 2\npredict y: 1 if points > 0, else 0\nscale 1\nbase 0\n{rules}{columns}"
    )
    bits = listed.circuit.evaluate(rows)[:, ::-1].astype(int)
    width, count = int(re.search(r"takes (\d+) bits", notes)[1]), len(model.base)
    steps = (f'c = \'b0{"".join(map(str, row))}; #1 $display("%0d %b", p, s);' for row in bits)
    class_bits = (len(model.classes) - 1).bit_length()
    buses = [("conditions", "c", len(texts)), ("prediction", "p", class_bits)]
    buses = buses if model.classes else buses[:1]
    buses.append(("points", "s", width * count))
    if "\\points[0]" in (folder / source).read_text():
        ports = [f".\\{port}[{i}] ({bus}[{i}])" for port, bus, size in buses for i in range(size)]
    else:
        ports = [f".{port}({bus})" for port, bus, _ in buses]
    (folder / "bench.v").write_text(
        f"""module bench;
        reg [{max(len(texts), 1) - 1}:0] c;
        wire [{class_bits - 1}:0] p;
        wire [{width * count - 1}:0] s;
        hardlogic_model model({", ".join(ports)});
        initial begin {" ".join(steps)} end
        endmodule"""
    )
    run(folder, "iverilog", "-g2005", "-o", "bench", "bench.v", source)
    found = [line.split() for line in run(folder, "vvp", "-n", "bench").splitlines()]
    points = [[int(s, 2) >> width * i & 2**width - 1 for i in range(count)] for _, s in found]
    signed = [[value - (value >> width - 1 << width) for value in row] for row in points]
    if not model.classes:
        return [row[0] / model.scale for row in signed], signed
    return [model.classes[int(p)] for p, _ in found], signed


def verilog(model, rows, folder):
    need("iverilog")
    return _simulate(model, rows, folder, "model.v", model.export("verilog", folder / "model.v"))


def _through_yosys(model, rows, folder, name, read, notes):
    need("iverilog", "yosys")
    run(
        folder,
        "yosys",
        "-q",
        "-p",
        f"{read} {name}; proc; opt_clean; write_verilog -noattr gates.v",
    )
    return _simulate(model, rows, folder, "gates.v", notes)


def yosys_verilog(model, rows, folder):
    notes = model.export("verilog", folder / "model.v")
    return _through_yosys(model, rows, folder, "model.v", "read_verilog", notes)


def aiger(model, rows, folder, name="model.aag"):
    notes = model.export("aiger")
    model.export("aiger", folder / name)
    read = "read_aiger -module_name hardlogic_model"
    return _through_yosys(model, rows, folder, name, read, notes)


def binary_aiger(model, rows, folder):
    return aiger(model, rows, folder, "model.aig")


def each(*engines):
    """Runs a test on each of these, through the fixture `engine`."""
    cases = [pytest.param(e, marks=[pytest.mark.slow] * (e is postgres)) for e in engines]
    return pytest.mark.parametrize("engine", cases, indirect=True)


SOFTWARE = [python, sqlite, duckdb, postgres, c, onnx]
HARDWARE = [verilog, yosys_verilog, aiger, binary_aiger]
