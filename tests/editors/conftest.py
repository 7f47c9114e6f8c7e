import contextlib

import pytest

from support.neovim import Neovim
from support.vscode import Installation


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    with Installation.made_in(tmp_path_factory.mktemp("vscode")) as installation:
        yield installation


@pytest.fixture
def vscode(installation, tmp_path, folder):
    """Starts VS Code on `folder`. A second call quits the first and keeps its state."""
    with contextlib.ExitStack() as windows:

        def start(file=None, **options):
            windows.close()
            home = tmp_path / "home"
            return windows.enter_context(installation.window(home, folder, file, **options))

        yield start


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
