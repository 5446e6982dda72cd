import pytest

from .cases import RELEASES


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    """The folder of files that a release wrote; see write.py."""
    return request.param
