import os

import pytest

from support.places import history


@pytest.fixture(autouse=True)
def nobody(monkeypatch):
    """git knows no user, unless a test names one."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture
def repo(tmp_path):
    return history(tmp_path / "repo")
