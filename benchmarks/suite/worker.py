"""A process that fits estimators on request, with the `hardlogic` of any source folder.

This file is also that process's script, so it imports nothing from the benchmarks.
"""

import os
import pickle
import subprocess
import sys
import time
import warnings
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any, Self


class Worker:
    def __init__(self, source: Path, core: int | None = None, **environment: str) -> None:
        paths = os.pathsep.join(filter(None, [str(source), os.environ.get("PYTHONPATH")]))
        self._process = subprocess.Popen(
            [sys.executable, "-P", __file__, *([] if core is None else [str(core)])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | environment | {"PYTHONPATH": paths},
        )

    def fit(self, *arguments: Any) -> dict[str, Any]:
        """The function `fit`, in the other process."""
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


def fit(
    prefix: str,
    options: dict[str, Any],
    x: Any,
    y: Any,
    x_test: Any,
    imports: Iterable[str] = (),
    details: bool = False,
) -> dict[str, Any]:
    """The size, CPU seconds and test predictions of `{prefix}Classifier` or `{prefix}Regressor`.

    `imports` are made before the clock starts. `details` adds the model's text, and the whole
    process's CPU seconds and peak memory.
    """
    for module in imports:
        import_module(module)
    name = prefix + ("Regressor" if y.dtype.kind == "f" else "Classifier")
    learner = getattr(import_module("hardlogic"), name)(**options)
    start = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        learner.fit(x, y)
        cpu = time.process_time() - start
        predicted = getattr(learner, "predict_proba", learner.predict)(x_test)
    sizes = {"rules": learner.model_.n_rules, "literals": learner.model_.n_literals}
    found = {"cpu_s": round(cpu, 3), **sizes, "jax": "jax" in sys.modules, "predicted": predicted}
    if details:
        found |= {"process_s": round(start + cpu, 3), "peak_mib": _peak_mib()}
        found["text"] = str(learner.model_)
    return found


def _peak_mib() -> int:
    """Linux's own figure. That of `getrusage` would include the parent's."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) // 1024


def _serve() -> None:
    if sys.argv[1:]:
        os.sched_setaffinity(0, {int(sys.argv[1])})
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    while True:
        try:
            request = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        pickle.dump(fit(*request), answers)
        answers.flush()


if __name__ == "__main__":
    _serve()
