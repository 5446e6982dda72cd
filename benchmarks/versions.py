"""Which version of our code a record measured."""

import os
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parent.parent
PRODUCT = ("hardlogic", "rns_jax", "dbnets", "lnn", "train")
RELEASE = "3bdd0fa"
# What `current` gives at the release, which stands for records that name no version.
RELEASE_STAMP = {"commit": RELEASE, "source": "d13105928aee"}


def git(*arguments: str, **environment: str) -> bytes:
    return subprocess.check_output(["git", *arguments], cwd=ROOT, env=os.environ | environment)


@cache
def current() -> dict[str, str]:
    """The commit, and the hash of a git tree that holds just the product's source as it is now.

    The hash stays the same through commits that touch only docs, tests or results.
    """
    if not (ROOT / ".git").exists():
        return {"commit": "unknown", "source": "unknown"}
    with TemporaryDirectory() as folder:
        index = str(Path(folder, "index"))
        git("add", "--", *PRODUCT, GIT_INDEX_FILE=index)
        source = git("write-tree", GIT_INDEX_FILE=index).decode()[:12]
    commit = git("rev-parse", "--short=7", "HEAD").decode().strip()
    edited = git("--no-optional-locks", "status", "--porcelain", "--", *PRODUCT)
    return {"commit": commit + " with edits" * bool(edited), "source": source}
