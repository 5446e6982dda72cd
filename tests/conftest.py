import os
import tempfile

from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    if hasattr(config, "workerinput"):
        return  # a worker inherits what follows
    # Fits keep compiled code in the user's cache folder. Tests get one of their own.
    folder = tempfile.TemporaryDirectory()
    config.add_cleanup(folder.cleanup)
    os.environ["XDG_CACHE_HOME"] = folder.name
