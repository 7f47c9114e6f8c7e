import contextlib

import pytest

from support.builders import write
from support.fetchers import wheel_of
from support.index import Index, forget_settings, running


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def start():
    """Runs servers until the test ends."""
    with contextlib.ExitStack() as stack:
        yield lambda server: stack.enter_context(running(server))


@pytest.fixture(autouse=True)
def public(start, home, tmp_path, monkeypatch):
    """The main index of pip and of uv, and the only one that is set up."""
    index = start(Index([wheel_of("public", tmp_path)]))
    forget_settings(monkeypatch, home)
    write(home, {".config/uv/uv.toml": f'index-url = "{index.url}"\n'})
    monkeypatch.setenv("PIP_INDEX_URL", index.url)
    monkeypatch.setenv("UV_HTTP_RETRIES", "1")
    # A tool that falls back on its built-in index gets no further than this.
    monkeypatch.setenv("HTTPS_PROXY", index.root)
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return index


@pytest.fixture
def private(start, tmp_path):
    return start(Index([wheel_of("private", tmp_path)]))


@pytest.fixture
def env(monkeypatch):
    """Sets variables. None removes one."""

    def env(**values):
        for name, value in values.items():
            monkeypatch.delenv(name, raising=False)
            if value is not None:
                monkeypatch.setenv(name, str(value))

    return env
