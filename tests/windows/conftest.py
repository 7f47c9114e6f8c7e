import pytest

from support.wine import Wine


@pytest.fixture(scope="package")
def wine(tmp_path_factory):
    windows = Wine(tmp_path_factory.mktemp("wine"))
    yield windows
    windows.stop()
