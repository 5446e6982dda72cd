import base64
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest

from hardlogic import Model, report
from hardlogic.report._drift import drifts

from .random_models import TABLE, random_model, random_regression, text_model

HOSTILE = "</pre><script>alert(1)</script> $\\frac{ \x1b[2J"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.sources, self.texts = set(), [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text)


def test_a_page_is_whole_and_its_text_stays_text():
    quoted = HOSTILE.replace("\\", "\\\\")
    model = Model.from_text(
        f'hardlogic 1\npredict `{quoted}`: "{quoted}" if points > 0, else "no"\nscale 10\nbase -3\n'
        f'`<b>` = "{quoted}" +9\ncolumn `<b>`: category {{"a", "{quoted}"}}'
    )
    table = {"<b>": ["a", HOSTILE, HOSTILE, "<i>"], HOSTILE: ["no", HOSTILE, "no", "no"]}
    model = model.refit(table)
    model.metadata["history"] = {"loss": [0.7, 0.5]}
    page = Page(report.to_html(model, table))
    assert not page.tags & {"script", "i", "link"}
    assert "\x1b" not in "".join(page.texts)
    assert page.texts.count("50.0%") >= 2
    assert Model.from_text(max(page.texts, key=lambda text: "hardlogic 1\n" in text)) == model
    assert len(page.sources) == 6
    for source in page.sources:
        svg = base64.b64decode(re.fullmatch(r"data:image/svg\+xml;base64,(.*)", source)[1])
        assert not [node for node in ElementTree.fromstring(svg).iter() if "script" in node.tag]


@pytest.mark.slow
@pytest.mark.parametrize(
    "model", [random_model(2), random_model(4, graded=True), random_regression(1), text_model()]
)
@pytest.mark.parametrize("labelled", [True, False])
def test_every_kind_of_model_has_a_page(model, labelled):
    model = replace(model, metadata={"history": 3, "profile": {"x": {"missing": "?"}}})
    text = report.to_html(model, TABLE, model.predict(TABLE) if labelled else None)
    assert ("<th>precision" in text) == labelled
    assert text.count("<tr>") == model.n_rules + 2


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


def test_drift_names_the_column_that_moved():
    rows = {"age": [30, 50] * 100, "job": list("aabb") * 50, "y": ["no", "yes"] * 100}
    model = text_model("age > 40 +1", 'job = "a" +1').refit(rows)
    moved, still = drifts(model, model.circuit.read(rows | {"age": [30, 30, 30, 50] * 50})[0])
    assert moved == ("age", 0.25, True, "up to 40", 0.5, 0.75)
    assert (still.moved, still.beyond_chance) == (0, False)
