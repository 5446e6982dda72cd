"""A run's checkpoint folder, which may hold the user's files too. We delete only what we made."""

import errno
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import filelock

from ._errors import CheckpointError

_ITEMS = {"arrays", "record"}
_INDEX = "_CHECKPOINT_METADATA"
_PARTS = {*_ITEMS, _INDEX, "commit_success.txt"}

# pathlib turns gs://bucket into gs:/bucket, and orbax takes /gs/bucket for the same.
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:(/|$)|/(gs|s3|az|hf)(/|$)")
_NO_FOLDER = (errno.EEXIST, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG, errno.EINVAL)


class Folder:
    """Checkpoints in subfolders named after the epochs done. Each comes and goes in one step."""

    def __init__(self, name: str | os.PathLike[str]) -> None:
        self.path = Path(os.path.realpath(os.path.expanduser(name)))
        if _URL.match(Path(name).as_posix()) or _URL.match(self.path.as_posix()):
            raise CheckpointError(
                f"cannot use {name} for checkpoints: give a local folder, not a URL"
            )
        self._scratch = self.path / ".train.tmp"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep other runs out. A folder that cannot be written is reported by the first save."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            if error.errno in _NO_FOLDER:
                message = f"cannot use {self.path} for checkpoints: {error.strerror}"
                raise CheckpointError(message) from None
        with _locked(self.path):
            shutil.rmtree(self._scratch, ignore_errors=True)  # that of a killed run
            yield

    def saved(self) -> list[int]:
        """The epochs of our checkpoints, newest first."""
        try:
            names = os.listdir(self.path)
        except OSError:
            return []
        numbers = (int(name) for name in names if re.fullmatch("[1-9][0-9]*", name))
        return sorted((n for n in numbers if _is_ours(self.place(n))), reverse=True)

    def place(self, epochs: int) -> Path:
        return self.path / str(epochs)

    @contextmanager
    def adding(self, epochs: int) -> Iterator[Path]:
        """A path to write to, which then becomes the checkpoint of that epoch."""
        if os.path.lexists(self.place(epochs)):
            raise FileExistsError(f"the name {epochs} is taken")
        with self._in_scratch(epochs) as path:
            yield path
            path.rename(self.place(epochs))

    def remove(self, epochs: int) -> None:
        place = self.place(epochs)
        with suppress(OSError), self._in_scratch(epochs) as discarded:
            if (names := set(os.listdir(place))) <= _PARTS:
                place.rename(discarded)
            else:  # what the user has put there stays
                for name in names & _PARTS:
                    (place / name).rename(discarded.with_name(name))

    @contextmanager
    def _in_scratch(self, epochs: int) -> Iterator[Path]:
        self._scratch.mkdir(exist_ok=True)
        try:
            yield self._scratch / str(epochs)
        finally:
            shutil.rmtree(self._scratch, ignore_errors=True)


def _is_ours(place: Path) -> bool:
    """By orbax's list of its items or, since that may be damaged, by the items themselves."""
    if os.path.islink(place):
        return False
    with suppress(OSError, ValueError, LookupError, TypeError):
        return set(json.loads((place / _INDEX).read_bytes())["item_handlers"]) == _ITEMS
    return os.path.isdir(place / "arrays") and os.path.isfile(place / "record" / "metadata")


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Hold the system's lock on a file, which ends with the process, if there is one to be had."""
    with ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(folder / ".train.lock", blocking=False))
        except filelock.Timeout:
            raise CheckpointError(
                f"another run is using the checkpoint in {folder}; use another folder"
            ) from None
        except (OSError, NotImplementedError):
            pass  # a folder that cannot be written, or a file system without locks
        yield
