import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def launch():
    """Starts a job of worker.py. None outlives the test."""
    started = []

    def launch(*arguments):
        command = [sys.executable, "-m", "tests.train.worker", *map(str, arguments)]
        # gRPC would send even loopback traffic to a proxy.
        kept = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
        process = subprocess.Popen(
            command, cwd=Path(__file__).parents[2], env=kept | {"JAX_PLATFORMS": "cpu"},
            stdout=subprocess.PIPE, text=True,
        )  # fmt: skip
        started.append(process)
        return process

    yield launch
    for process in started:
        process.kill()
        process.communicate()
