"""What a release is asked to write. Add cases, but change none: stored files depend on them."""

import io
from contextlib import redirect_stderr, redirect_stdout
from datetime import date, timedelta
from functools import cache
from pathlib import Path

import numpy as np

import hardlogic
from hardlogic.cli import main

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/api.json"))

# For each model file, the target and more options.
MODELS = {
    "two_classes": ("risk",),
    "several_classes": ("band",),
    "regression": ("amount", "--task", "regress"),
    "graded": ("risk", "--family", "lnn", "--graded"),
    "scorecard": ("risk", "--shape", "scorecard", "--pdo", "20", "--codes", "debt=-7"),
    "score": ("risk", "--shape", "score"),
    "any": ("risk", "--shape", "any", "--tune", "sensitivity=0.9"),
    "list": ("risk", "--shape", "list"),
    "list_of_classes": ("band", "--shape", "list"),
    "ramps": ("cost", "--task", "regress", "--graded"),
    "trends": ("risk", "--increasing", "age", "--codes", "debt=-7", "--effort", "quick"),
    "levels": ("band", "--order", "job=clerk,nurse,cook", "--effort", "quick"),
    "dates": ("late", "--effort", "quick"),
}

# For each checkpoint of `fit`, the number of rows and more options.
FITS = {
    "finished": (300,),
    "stopped": (300,),
    "dbnet": (300, "--family", "dbnet"),
    "lnn": (300, "--family", "lnn"),
    "weights": (300, "--weights", "weight"),
    "knowledge": (300, "--keep-rule", 'job = "cook"', "--cuts", "age=30,50", "--codes", "debt=-7"),
    "large": (12_000,),
    "taught": (300, "--task", "regress"),
    "rns": (300, "--family", "rns"),
    "graded": (300, "--family", "lnn", "--graded"),
    "regression": (300, "--family", "rns", "--task", "regress"),
}

ESTIMATORS = ("RNSClassifier", "RNSRegressor", "DBNetClassifier", "LukasiewiczClassifier")
RULE_ESTIMATORS = {
    "RuleClassifier-fitted": {},
    "RuleClassifier-scorecard": {"shape": "scorecard", "pdo": 20},
    "RuleClassifier-score": {"shape": "score"},
    "RuleClassifier-any": {"shape": "any"},
    "RuleClassifier-list": {"shape": "list"},
    "RuleClassifier-no_family": {"family": None, "effort": "quick"},
    "RuleClassifier-path": {"path": True, "estimate": True, "effort": "quick"},
    "RuleRegressor-fitted": {},
}
FEATURES = ("age", "debt", "job")


def table(n_rows, start=0):
    """Columns as lists. Integers alone make them, so they are the same on every machine."""
    rows = [_row(number) for number in range(start, start + n_rows)]
    return {name: [row[name] for row in rows] for name in rows[0]}


def _row(number):
    state = (number + 1) * 0x9E3779B97F4A7C15 % 2**64
    state = (state ^ state >> 31) * 0xBF58476D1CE4E5B9 % 2**64
    a, b, c, d, e = (state >> 32).to_bytes(4, "big") + bytes([number % 3])
    age, debt, job = 20 + 10 * (a % 5), (-7, 0, 5, None)[b % 4], ("clerk", "cook", "nurse")[c % 3]
    risky = (age > 40 and job == "cook") or debt == 5
    joined = date(2020, 1, 1) + timedelta(days=4 * d)
    return {
        "age": age,
        "debt": debt,
        "job": job,
        "weight": 1 + e,
        "risk": "bad" if risky != (d < 10) else "good",
        "band": "high" if risky else "low" if age > 30 else "mid",
        "amount": 100 + 50 * risky + 20 * (age > 30) + d % 5,
        "income": d,
        "cost": min(max(d, 60), 200) + 30 * risky,
        "joined": joined.isoformat(),
        "late": "yes" if joined.weekday() > 4 or joined.year > 2021 else "no",
    }


def features(n_rows, start=0):
    columns = table(n_rows, start)
    return {name: columns[name] for name in FEATURES}


def examples(estimator, n_rows, start=0):
    target = "amount" if estimator.endswith("Regressor") else "risk"
    return features(n_rows, start), table(n_rows, start)[target]


def command(*arguments):
    """The exit status, and what was written to standard error."""
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors:
        return main([str(argument) for argument in arguments]), errors.getvalue()


def fit_arguments(folder, target, n_rows, *options, start=0):
    """Writes the table into `folder`. The model goes to model.json beside it."""
    names = list(FEATURES)
    if "--weights" in options:
        names.append("weight")
    if target == "late":
        names.append("joined")
    if target == "cost":
        names.append("income")
    names.append(target)
    columns = table(n_rows, start)
    rows = [names, *zip(*(columns[name] for name in names), strict=True)]
    lines = (",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in rows)
    (folder / "table.csv").write_text("".join(lines))
    paths = [str(folder / name) for name in ("table.csv", "model.json")]
    return ["fit", paths[0], "--target", target, "-o", paths[1], *options]


def target_of(name):
    """What a fit of `FITS` predicts. Few rules cannot give the cost, so a teacher is trained."""
    return {"regression": "amount", "taught": "cost"}.get(name, "risk")


def fitted_estimators():
    import rns_jax

    for name in ESTIMATORS:
        kind = getattr(hardlogic, name)
        yield f"{name}-fitted", kind().fit(*examples(name, 200))
        classes = {} if name.endswith("Regressor") else {"classes": ["bad", "good"]}
        partial = kind(max_rules=6).partial_fit(*examples(name, 150), **classes)
        yield f"{name}-partial", partial.partial_fit(*examples(name, 50, 150))
    guided = hardlogic.RNSClassifier(
        knowledge=hardlogic.Knowledge(
            keep=['job = "cook"'], cuts={"age": [30, 40]}, codes={"debt": [-7]}, increasing=["age"]
        ),
        path=True,
        config=rns_jax.Config(widths=(16,), epochs=3),
        class_weight={"bad": 2},
        random_state=3,
    )
    yield "RNSClassifier-guided", guided.fit(*examples("RNSClassifier", 200))
    for name, parameters in RULE_ESTIMATORS.items():
        kind = name.split("-")[0]
        yield name, getattr(hardlogic, kind)(**parameters).fit(*examples(kind, 200))
    for name, classes in ("RuleClassifier", {"classes": ["bad", "good"]}), ("RuleRegressor", {}):
        partial = getattr(hardlogic, name)(effort="quick")
        partial.partial_fit(*examples(name, 150), **classes)
        yield f"{name}-partial", partial.partial_fit(*examples(name, 50, 150))


def outputs(predictor):
    """What a model or an estimator says about some rows that it has not seen."""
    model, columns = getattr(predictor, "model_", predictor), table(40, 50_000)
    rows = {name: columns[name] for name in model.circuit.input_names}
    found = {"points": model.points(rows), "predict": predictor.predict(rows)}
    if model.classes:
        found["predict_proba"] = predictor.predict_proba(rows)
    return {name: values.tolist() for name, values in found.items()}


def networks(estimator):
    """For each of `networks_`, its class, how many inputs it reads, and the sum of its numbers."""
    import jax

    return [
        [
            type(net).__name__,
            len(inputs.outputs),
            sum(float(np.sum(leaf, dtype=float)) for leaf in jax.tree.leaves(variables)),
        ]
        for net, variables, inputs in getattr(estimator, "networks_", ())
    ]


@cache
def _regression():
    """Cached, so that it compiles once."""
    import jax
    import optax

    import train

    def error(weights, batch):
        return ((batch[0] @ weights - batch[1]) ** 2).mean()

    algorithm = train.from_optax(
        lambda key, batch: jax.random.normal(key, (3,)),
        lambda weights, key, batch, hyper: (error(weights, batch), {}),
        lambda hyper: optax.sgd(hyper["rate"], momentum=0.5),
    )
    return algorithm, lambda state, batch: {"loss": error(state.params, batch)}


def run_training(epochs, **options):
    """A linear regression through `train.run`, with two members and a best state."""
    import train

    algorithm, evaluate = _regression()
    inputs = (np.arange(192).reshape(64, 3) ** 2 % 17 - 8).astype(np.float32) / 8
    data = inputs, inputs[:, 0] - 2 * inputs[:, 1]
    usual = {"batch_size": 16, "seed": [0, 1], "hyper": {"rate": 0.02}, "settings": {"depth": 1}}
    return train.run(
        algorithm, data, epochs=epochs, validation=data, evaluate=evaluate, **usual | options
    )
