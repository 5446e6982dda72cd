"""The README and the manual show what the records say."""

import pytest

from benchmarks import records
from benchmarks.data import PUBLISHED_SEED
from benchmarks.manual import pages, plot
from benchmarks.manual.pages import WRITERS
from benchmarks.manual.regions import Unfinished, fill


@pytest.mark.parametrize("page", pages.PAGES, ids=lambda page: page.name)
def test_a_page_has_the_figures_of_the_records(page):
    text = page.read_text("utf-8")
    assert "<!-- end -->" in text
    assert fill(text, WRITERS) == (text, [])


@pytest.mark.parametrize("suite", ["suite", "shapes", "fit-speed", "rns-readable", "losses"])
def test_no_record_is_from_the_folds_for_development(suite):
    # The survival tables have their publishers' splits.
    found = [r for r in records.read(suite) if not r["case"].startswith("survival/")]
    assert {record.get("seed") for record in found} == {PUBLISHED_SEED}


def test_the_plot_names_each_learner(tmp_path):
    plot.draw(path := tmp_path / "plot.svg")
    for picture in (path, pages.DOCS / "quality.svg"):
        assert all(name in picture.read_text("utf-8") for name in ("hardlogic", *plot.SIZED))


@pytest.mark.parametrize("peer", ["EBM", "fastogb"])
def test_a_table_waits_for_a_peer_that_is_being_run_again(peer, monkeypatch):
    others = [record for record in records.read("suite") if record["learner"] != peer]
    monkeypatch.setattr(records, "read", lambda _: others)
    page = "".join(f"<!-- {n} -->\nold\n<!-- end -->\n" for n in ("headline", "suite"))
    assert "suite" in fill(page, WRITERS)[1]


def test_a_region_without_records_stays_as_it_is():
    def unfinished():
        raise Unfinished

    page = "<!-- a -->\nold\n<!-- end -->\nbetween\n<!-- b -->\nold\n<!-- end -->\n"
    text, kept = fill(page, {"a": lambda: "new", "b": unfinished})
    assert text == page.replace("old\n", "\nnew\n\n", 1)
    assert kept == ["b"]
