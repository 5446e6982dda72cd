"""The files of results, and which of their records are current.

A peer's record names its `library`. One of ours names its `commit` and the hash of its `source`.
A record of the release as a baseline has a commit and no source, and never goes stale.
"""

import fcntl
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from typing import IO, Any

from .versions import RELEASE_STAMP

FOLDER = Path(__file__).parent / "results"

Record = dict[str, Any]


@contextmanager
def _locked(name: str) -> Iterator[IO[str]]:
    """Several runs may share a suite's file."""
    with (FOLDER / f"{name}.jsonl").open("a+", encoding="utf-8") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        yield file


def read(name: str) -> list[Record]:
    if not (FOLDER / f"{name}.jsonl").exists():
        return []
    with _locked(name) as file:
        records = list(map(json.loads, file))
    return [record if is_stamped(record) else record | RELEASE_STAMP for record in records]


def add(name: str, record: Record) -> None:
    """Append it, in place of any earlier record of its case."""
    forget(name, rf"^{re.escape(record['case'])}\Z")
    with _locked(name) as file:
        print(json.dumps(record), file=file)


def forget(name: str, pattern: str) -> None:
    with _locked(name) as file:
        lines = list(file)
        kept = [line for line in lines if not re.search(pattern, json.loads(line)["case"])]
        if kept != lines:
            file.truncate(0)
            file.writelines(kept)


def is_stamped(record: Record) -> bool:
    return "library" in record or "commit" in record


def of_source(records: list[Record], source: str | None = None) -> list[Record]:
    """Without our records of any other source than this, which by default is the newest's."""
    source = source or next((r["source"] for r in reversed(records) if "source" in r), None)
    return [record for record in records if record.get("source", source) == source]


def matching(records: Iterable[Record], **wanted: object) -> list[Record]:
    return [r for r in records if all(r.get(key) == value for key, value in wanted.items())]


def mean_of(records: Iterable[Record], key: str) -> float:
    return mean(record[key] for record in records)


def mean_over_tables(records: Sequence[Record], key: str) -> float:
    """Each table counts once, however many folds it has."""
    names = {record["set"] for record in records}
    return mean(mean_of(matching(records, set=name), key) for name in names)
