"""Bringing the README, the manual's pages of results and their plots up to the records."""

import sys

from ..versions import ROOT
from . import dbnet_paper, lnn_paper, plot, rns_paper, summaries, tables
from .regions import Unfinished, fill

DOCS = ROOT / "docs"
PAGES = ROOT / "README.md", DOCS / "results.md", DOCS / "papers.md"
WRITERS = {
    region: write
    for module in (tables, summaries, rns_paper, dbnet_paper, lnn_paper)
    for region, write in module.WRITERS.items()
}
PLOTS = {
    "quality.svg": plot.draw,
    "rule-quality.svg": rns_paper.draw_quality,
    "f1-by-size.svg": rns_paper.draw_sizes,
    "crystallization.svg": lnn_paper.draw,
}


def update() -> None:
    unfinished = []
    for page in PAGES:
        text, kept = fill(page.read_text("utf-8"), WRITERS)
        page.write_text(text, "utf-8")
        unfinished += kept
    for name, draw in PLOTS.items():
        try:
            draw(DOCS / name)
        except Unfinished:
            unfinished.append(name)
    if unfinished:
        print(f"not updated, for lack of records: {', '.join(unfinished)}", file=sys.stderr)
