"""A process that fits estimators on request.

This file is also that process's script, so it imports nothing from the benchmarks.
"""

import os
import pickle
import subprocess
import sys
import time
import warnings
from importlib import import_module
from pathlib import Path
from typing import Any, Self


class Worker:
    def __init__(self, source: Path, core: int, **environment: str) -> None:
        paths = os.pathsep.join(filter(None, [str(source), os.environ.get("PYTHONPATH")]))
        self._process = subprocess.Popen(
            [sys.executable, "-P", __file__, str(core)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | environment | {"PYTHONPATH": paths},
        )

    def fit(self, *arguments: Any) -> dict[str, Any]:
        """`fit` in the other process. `process_s` is all the CPU time that it has used."""
        requests, answers = self._process.stdin, self._process.stdout
        assert requests
        assert answers
        pickle.dump(arguments, requests)
        requests.flush()
        try:
            return pickle.load(answers)
        except EOFError:
            raise RuntimeError("the fit failed in its own process; see above") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()


def fit(options: dict[str, Any], x: Any, y: Any, x_test: Any) -> dict[str, Any]:
    """The size, CPU seconds and test predictions of `RuleClassifier` or `RuleRegressor`."""
    name = "RuleRegressor" if y.dtype.kind == "f" else "RuleClassifier"
    learner = getattr(import_module("hardlogic"), name)(**options)
    start = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        learner.fit(x, y)
        cpu = time.process_time() - start
        predicted = getattr(learner, "predict_proba", learner.predict)(x_test)
    sizes = {"rules": learner.model_.n_rules, "literals": learner.model_.n_literals}
    return {"cpu_s": round(cpu, 3), **sizes, "predicted": predicted}


def _serve() -> None:
    os.sched_setaffinity(0, {int(sys.argv[1])})
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    while True:
        try:
            request = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        pickle.dump(fit(*request) | {"process_s": round(time.process_time(), 3)}, answers)
        answers.flush()


if __name__ == "__main__":
    _serve()
