import contextlib

import pytest

from support.vscode import Installation


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    with Installation.made_in(tmp_path_factory.mktemp("vscode")) as installation:
        yield installation


@pytest.fixture
def start(installation, tmp_path, folder):
    """Starts VS Code on `folder`. A second call quits the first and keeps its state."""
    with contextlib.ExitStack() as windows:

        def start(file=None, **options):
            windows.close()
            home = tmp_path / "home"
            return windows.enter_context(installation.window(home, folder, file, **options))

        yield start
