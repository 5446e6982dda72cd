import base64
import hashlib
import json
import re
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import hardlogic
from hardlogic import InputError, Model, RuleClassifier, report
from hardlogic.cli import main
from hardlogic.report import _blocks

from ..notes import allow_notes
from .random_models import TABLE, random_model, random_regression, text_model

HOSTILE = "</pre><script>alert(1)</script> $\\frac{ \x1b[2J"
HEART = str(Path(__file__).parents[2] / "examples" / "heart.csv")


class Page(HTMLParser):
    """`sections` has the cells of each table row, under its section's heading."""

    def __init__(self, text):
        super().__init__()
        self.tags, self.sources, self.texts, self.sections = set(), [], [], {}
        self.rows = self.cell = None
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [v for name, v in attributes if name in ("src", "href") and v[0] != "#"]
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th", "h2"):
            self.cell = []

    def handle_endtag(self, tag):
        if tag == "h2":
            self.rows = self.sections["".join(self.cell)] = []
        elif tag in ("td", "th"):
            self.rows[-1].append(" ".join(self.cell))

    def handle_data(self, text):
        self.texts.append(text)
        if self.cell is not None and text.strip():
            self.cell.append(text)

    def line(self, section, first):
        return next(row[1:] for row in self.sections[section] if row[0] == first)


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing is most of a page's time."""
    monkeypatch.setattr(_blocks, "rendered", lambda *_: b"")


@allow_notes("that training did not see")
def test_a_page_is_whole_and_its_text_stays_text():
    quoted = HOSTILE.replace("\\", "\\\\")
    model = Model.from_text(
        f'hardlogic 1\npredict `{quoted}`: "{quoted}" if points > 0, else "no"\nscale 10\nbase -3\n'
        f'`<b>` = "{quoted}" +9\ncolumn `<b>`: category {{"a", "{quoted}"}}'
    )
    table = {"<b>": ["a", HOSTILE, HOSTILE, "<i>"], HOSTILE: ["no", HOSTILE, "no", "no"]}
    model = model.refit(table)
    model.metadata["history"] = {"loss": [0.7, 0.5]}
    page = Page(report.to_html(model, table, by="<b>", against=model))
    assert not page.tags & {"script", "i", "link"}
    assert "\x1b" not in "".join(page.texts)
    assert page.sections["Rules"][-1][2:] == ["50.0%", "50.0%"]
    assert Model.from_text(max(page.texts, key=lambda text: "hardlogic 3\n" in text)) == model
    assert len(page.sources) == 5
    for source in page.sources:
        svg = base64.b64decode(re.fullmatch(r"data:image/svg\+xml;base64,(.*)", source)[1])
        assert not [node for node in ElementTree.fromstring(svg).iter() if "script" in node.tag]


@pytest.mark.slow
@pytest.mark.parametrize(
    "model", [random_model(2), random_model(4, graded=True), random_regression(1), text_model()]
)
@pytest.mark.parametrize("labelled", [True, False])
@allow_notes("have no values at all", "that training did not see")
def test_every_kind_of_model_has_a_page(model, labelled, undrawn):
    model = replace(model, metadata={"history": 3, "profile": {"x": {"missing": "?"}}})
    model.metadata.update(estimate={"auc": "?"}, options=[], operating_point={"asked": None})
    page = Page(report.to_html(model, TABLE, model.predict(TABLE) if labelled else None))
    assert (
        ("precision" in page.sections["Rules"][0]) == ("Performance" in page.sections) == labelled
    )
    assert len(page.sections["Rules"]) == model.n_rules + 2


@pytest.mark.parametrize(("rule", "graded"), [("age > 40", False), ("ramp(age, 20, 60)", True)])
def test_a_page_says_how_a_rule_gives_its_points(rule, graded, undrawn):
    page = report.to_html(text_model(f"{rule} +20"), {"age": [10, 30, 50, 60]})
    assert ("each rule times its value" in page) == ("counts as holding" in page) == graded
    assert ("each rule that holds. A row is" in page) != graded


def test_plots_hold_the_right_numbers():
    model = text_model("age > 40 +20")
    table = {"age": [10, 30, 50, 60], "y": ["no", "no", "yes", "no"]}
    assert [t.get_text() for t in report.plot_confusion(model, table).axes[0].texts] == list("2101")
    assert "AUC 0.833" in report.plot_roc(model, table).axes[0].get_legend().texts[0].get_text()
    assert [bar.get_width() for bar in report.plot_effects(model, table).axes[0].patches] == [
        -10,
        10,
    ]
    calibration = report.plot_calibration(model, table).axes[0].lines[1].get_xydata()
    np.testing.assert_allclose(calibration, [[0.5, 0], [1 / (1 + np.exp(-2)), 0.5]])
    path = report.plot_path([text_model(), model], table).axes[0].lines[0].get_xydata()
    np.testing.assert_allclose(path, [[0, 0.5], [1, 5 / 6]])


@pytest.mark.slow
def test_net_benefit_follows_its_definition():
    model, ages = text_model("age > 40 +20", "age > 20 -9"), [10, 30, 30, 50, 50, 60]
    has = np.array([0, 0, 1, 1, 1, 0], bool)
    made = report.plot_decision_curve(model, {"age": ages}, np.where(has, "yes", "no"))
    chance = model.predict_proba({"age": ages})[:, 1]
    for line, stated in zip(made.axes[0].lines, [chance, np.ones(6)], strict=False):
        for t, benefit in line.get_xydata():
            true, false = np.sum((stated >= t) & has), np.sum((stated >= t) & ~has)
            assert benefit == pytest.approx((true - false * t / (1 - t)) / 6)


@pytest.mark.slow
@pytest.mark.parametrize("model", [text_model("age > 2 +8"), random_regression(1), random_model(3)])
def test_a_table_without_rows_gives_the_model_alone(model, undrawn):
    page = Page(report.to_html(model, {name: [] for name in model.circuit.tested} | {"id": []}))
    assert len(page.sections["Rules"]) == model.n_rules + 2
    assert not page.sections.keys() & {"Drift", "Performance"}


@pytest.mark.slow
def test_an_exact_number_has_its_own_effect(undrawn):
    page = Page(report.to_html(text_model("age = 2 +8"), {"age": [0, 1, 2, 3]}))
    effects = [["under 2", "-2.0"], ["2", "+6.0"], ["above 2", "-2.0"]]
    assert page.sections["Each column's effect"] == effects


@pytest.mark.slow
def test_drift_names_the_column_that_moved(undrawn):
    rows = {"age": [30, 50] * 100, "job": list("aabb") * 50, "y": ["no", "yes"] * 100}
    model = replace(text_model("age > 40 +1", 'job = "a" +1').refit(rows), shape="score")
    page = Page(report.to_html(model, {"age": [30, 30, 30, 50] * 50, "job": rows["job"]}))
    psi = f"{0.25 * np.log(0.75 / 0.5) - 0.25 * np.log(0.25 / 0.5):.3f}"
    assert page.line("Drift", "age") == [psi, "large", "up to 40", "50.0%", "75.0%"]
    assert page.line("Drift", "job")[:2] == ["0.000", "small"]
    assert "Performance" not in page.sections


@pytest.mark.parametrize(
    "record",
    [[], {"rows": 3, "folds": [], "notes": []}, {"rows": 3, "folds": [{"fold": "1"}], "notes": []}],
)
def test_other_json_is_no_validation(record):
    with pytest.raises(InputError, match="not the JSON that hardlogic validate"):
        report.to_html(text_model(), TABLE, validation=record)


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["rules", "scorecard", "score", "any", "list"])
def test_each_shape_is_measured_and_counts_are_repeated_rows(shape, undrawn):
    heart = pd.read_csv(HEART)
    model = RuleClassifier(shape=shape, effort="quick", max_rules=4).fit(heart, "class").model_
    counts = np.arange(len(heart)) % 3
    repeated = heart.loc[heart.index.repeat(counts)]
    page = Page(report.to_html(model, heart, by="sex", counts=counts))
    assert page.sections == Page(report.to_html(model, repeated, by="sex")).sections

    header, *lines = next(iter(page.sections.values()))
    at = header.index("share" if shape == "scorecard" else "coverage")
    holds = model.circuit.evaluate(repeated).astype(bool)
    lines = [line for line in lines if line[0] != "base" and line[1:]][: model.n_rules]
    assert [line[at] for line in lines] == [f"{share:.1%}" for share in holds.mean(axis=0)]
    rates = [(repeated["class"][rule] == "present").mean() for rule in holds.T]
    if shape not in ("scorecard", "any"):
        rates = np.where(model.rule_table().favours == "present", rates, 1 - np.array(rates))
    assert [line[at + 1] for line in lines] == [f"{rate:.1%}" for rate in rates]
    if shape == "score":
        for total, risk in model.risk_table().itertuples(index=False):
            rows = np.sum(model.points(repeated) == total)
            assert page.line("Score", str(total))[1:3] == [f"{risk:.1%}", str(rows)]


@pytest.mark.slow
def test_a_review_agrees_with_the_other_commands(tmp_path, monkeypatch, capsys, undrawn):
    def run(command):
        assert main([HEART if word == "TABLE" else word for word in command.split()]) == 0
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    options = "TABLE --target class --effort quick --increasing oldpeak --max-rules"
    run(f"fit {options} 2 -o old.json --tune sensitivity=0.8")
    run(f"fit {options} 5 -o new.json")
    Path("v.json").write_text(run(f"validate {options} 5 --folds 2 --resamples 2 --json"))
    run("report new.json TABLE -o page --by sex --group age --against old.json --validation v.json")
    page = Page(text := Path("page").read_text("utf-8"))
    old, new = map(hardlogic.load, ("old.json", "new.json"))

    def shown(record, key):
        return [f"{record[key]:.3f}", "{:.3f} to {:.3f}".format(*record[f"{key}_interval"])]

    score = json.loads(run("score new.json TABLE --by sex --group age --json"))
    assert page.line("Performance", "AUC") == shown(score, "auc")
    assert " ".join(shown(score["segments"][0], "error_rate")) in page.line("Segments", "female")
    paired = json.loads(run("compare old.json new.json TABLE --group age --json"))
    assert page.line("Comparison", "AUC")[2] == f"{paired['auc_difference']:+.3f}"
    folds = json.loads(Path("v.json").read_text())
    assert page.line("Cross-validation", "AUC") == shown(folds, "auc")
    for rule in folds["stability"]["rules"]:
        assert page.line("Stability", rule["rule"])[0] == f"{rule['returns']:.0%}"
    assert page.line("How it was made", "AUC") == shown(new.metadata["estimate"], "auc")
    assert page.line("Monotone claims", "increasing oldpeak")[-1] == "proved"
    assert hashlib.sha256(run("show new.json").encode()).hexdigest() in text
    assert str(Path(HEART).parent) not in text

    other = report.to_html(old, HEART, validation=folds)
    assert "the cut-off for a sensitivity of 0.8" in other
    assert "not in this model" in other
    with pytest.raises(InputError, match="another task"):
        report.to_html(random_regression(1), TABLE, validation=folds)
    assert main(["report", "new.json", HEART, "-o", "old.json", "--against", "old.json"]) == 2


@pytest.mark.slow
def test_no_name_is_cut_short():
    column, label, new = (f"{word}_" * 20 for word in ("column", "label", "fresh"))
    model = Model.from_text(
        f'hardlogic 1\npredict y: "{label}" if points > 0, else "no"\nscale 10\nbase -3\n'
        f'{column} = "a" +9\ncolumn {column}: category {{"a", "b"}}'
    )
    table = {column: ["a", "b", new] * 2, "y": [label, "no", "no"] * 2}
    page = Page(report.to_html(model.refit(table | {column: list("abb") * 2}), table, by=column))
    drawn = [base64.b64decode(source.partition(",")[2]).decode() for source in page.sources]
    assert not re.search(r"…|\.\.\.", "".join(page.texts + drawn))
    assert f'[1] {column} = "a"' in page.texts
