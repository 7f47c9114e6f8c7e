import pytest

from support.client import Client
from support.needs import IN_CI


def pytest_addoption(parser):
    parser.addoption("--network", action="store_true", help="run tests that download wheels")


def pytest_collection_modifyitems(items):
    """Editors and Wine fail now and then on a busy machine. CI tries again, and lists reruns."""
    for item in items:
        if IN_CI and any(map(item.get_closest_marker, ("editor", "windows"))):
            item.add_marker(pytest.mark.flaky(reruns=2))


def pytest_runtest_setup(item):
    if item.get_closest_marker("network") and not (IN_CI or item.config.getoption("--network")):
        pytest.skip("downloads from the package index; pass --network")


@pytest.fixture(autouse=True)
def own_folders(tmp_path_factory, monkeypatch):
    """No test sees the user's cache or reviews, or another test's."""
    folder = tmp_path_factory.mktemp("hunkwise")
    monkeypatch.setenv("HUNKWISE_CACHE_DIR", str(folder / "cache"))
    monkeypatch.setenv("HUNKWISE_STATE_DIR", str(folder / "state"))
    for name in ("FORCE_COLOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def launch():
    """Starts servers that have not been initialized."""
    clients = []

    def launch(*arguments, **options):
        clients.append(Client(*arguments, **options))
        return clients[-1]

    yield launch
    for client in clients:
        client.stop()


@pytest.fixture
def server(launch, tmp_path):
    return launch().start(tmp_path)
