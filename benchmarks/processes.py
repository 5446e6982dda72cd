"""The time and peak memory of a command."""

import os
import subprocess
import sys
import time

from .records import Record

# A small parent, since a child's peak memory starts at that of the process that forked it.
_PARENT = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def usage(folder: str, *command: str, status: int = 0, **environment: object) -> Record:
    """Run it in the folder, which is also its cache. It must end with this status."""
    variables = {"XDG_CACHE_HOME": folder} | {key: str(own) for key, own in environment.items()}
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", _PARENT, *command],
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        check=True,
    )
    seconds = time.perf_counter() - start
    ended, cpu, kib = map(float, done.stdout.split())
    if ended != status:
        raise RuntimeError(f"{command} ended with {ended:.0f}, not {status}:\n{done.stderr}")
    return {"seconds": seconds, "cpu_s": cpu, "gib": kib / 2**20}
