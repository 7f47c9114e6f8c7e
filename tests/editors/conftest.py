import pytest

from support.neovim import Neovim
from support.vscode import Installation


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    with Installation.made_in(tmp_path_factory.mktemp("vscode")) as installation:
        yield installation


@pytest.fixture
def start(tmp_path, tmp_path_factory):
    """Starts editors in `tmp_path`. Each must end without having shown an error."""
    editors = []

    def start(*files, **options):
        editors.append(Neovim(tmp_path_factory.mktemp("home"), tmp_path, *files, **options))
        return editors[-1]

    yield start
    for editor in editors:
        editor.quit()
