import pytest

from support.vscode import Installation


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    with Installation.made_in(tmp_path_factory.mktemp("vscode")) as installation:
        yield installation
