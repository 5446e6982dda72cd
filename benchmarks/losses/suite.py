"""The suite `losses`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..runner import Case, Record, table
from ..suite.comparison import with_error
from . import motor, skewed, survival

NEEDS_DATA = True
PARTS = ("motor", "skewed", "survival")


def cases(data: Path) -> Iterator[Case]:
    for name in motor.LEARNERS:
        yield f"motor/{name}", partial(motor.measure, data, name)
    for name in skewed.TABLES:
        yield f"skewed/{name}", partial(skewed.measure, data, name)
    for name in survival.TABLES:
        yield f"survival/{name}", partial(survival.measure, data, name)


def section(records: list[Record]) -> str:
    parts = ["## Counts, costs and survival"]
    for name, write in zip(PARTS, (motor_section, _skewed, _survival), strict=True):
        if own := part(records, name):
            parts += write(own)
    return "\n\n".join(parts)


def part(records: list[Record], name: str) -> list[Record]:
    return [record for record in records if record["case"].startswith(f"{name}/")]


def gains(records: list[Record], ours: str, peer: str) -> dict[str, float]:
    return {record["set"]: record[ours] - record[peer] for record in records}


def motor_section(records: list[Record]) -> list[str]:
    deviances = {r["learner"]: r["deviance"] for r in records}
    glm, trees = deviances.get("GLM"), deviances.get("LightGBM, tuned")

    def closed(deviance: float) -> str:
        return f"{(glm - deviance) / (glm - trees):.0%}" if glm and trees else ""

    rows = (
        (
            r["learner"],
            r.get("terms", ""),
            f"{r['deviance']:.3f}",
            closed(r["deviance"]),
            r["cpu_s"],
            r["peak_mib"],
        )
        for r in sorted(records, key=lambda r: -r["deviance"])
    )
    method = (
        "French motor claims (fremtpl2, 678,007 policies), on one of five folds, with equal "
        "policies on one side. The Poisson deviance is the mean for a policy, times 100. The gap "
        "is that from the GLM to LightGBM, which is tuned as on the suite, with larger leaves. "
        "CPU seconds include the tuning, and peak memory includes the table."
    )
    return [method, table(("learner", "terms", "deviance", "gap closed", "CPU s", "MiB"), rows)]


def _skewed(records: list[Record]) -> list[str]:
    rows = [(r["set"], r["loss"], r["rules"], r["ours"], r["glm"], r["worst"]) for r in records]
    method = (
        "The share of the deviance that is explained, times 100, as the mean of two of five folds. "
        "It is Poisson's deviance for counts and Tweedie's with a power of 1.5 for costs, and 0 is "
        "the training mean. The GLM has that deviance, a log link and every column. The default "
        f"regression leads the GLM by {with_error(gains(records, 'ours', 'glm'))}."
    )
    return [method, table(("table", "chosen loss", "rules", "ours", "GLM", "our worse fold"), rows)]


def _survival(records: list[Record]) -> list[str]:
    names = ["Cox", *survival.OURS]
    rows = [[r["set"], *(f"{r[name]:.1f}" for name in names)] for r in records]
    means = [with_error(gains(records, name, "Cox")) for name in survival.OURS]
    method = (
        "Harrell's concordance, times 100, on each table's published test rows. gbsg is trained on "
        "the Rotterdam cohort. Cox's model is that of lifelines, with every column."
    )
    return [method, table(("table", *names), [*rows, ["Δ vs. Cox", "", *means]])]
