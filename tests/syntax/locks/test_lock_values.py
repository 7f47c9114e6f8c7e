"""The names of lock files, and the values in them."""

import pytest

from hunkwise.syntax.locks import values
from hunkwise.syntax.locks.names import lock_format

FORMATS = {
    "uv": ["uv.lock", "tools/report.py.lock"],
    "poetry": ["api/poetry.lock"],
    "pylock": ["pylock.toml", "pylock.dev.toml"],
    "requirements": [
        *("requirements.txt", "requirements-dev.lock", "test_requirements.txt"),
        *("requirements/base.txt", "ci/constraints-3.11.txt"),
    ],
    None: ["Cargo.lock", "pyproject.toml", "pylock.a.b.toml", "requirements.in", "notes.txt"],
}


@pytest.mark.parametrize(("format", "paths"), FORMATS.items())
def test_a_lock_is_told_by_its_name(format, paths):
    assert [lock_format(path) for path in paths] == [format] * len(paths)


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://me:secret@Example.org:443/a?token=secret#secret", "https://example.org"),
        ("https://me:se/cr#et@example.org/a", "https://example.org"),
        ("https://pypi.org@example.org/a", "https://example.org"),
        ("https://example.org\\@pypi.org/a", "https://example.org"),
        ("https://example.org:8/@pypi.org/a", "https://example.org:8"),
        ("http://[::1]:8/a@b", "http://[::1]:8"),
        ("../wheels/a.whl", None),
    ],
)
def test_a_url_has_its_real_host_and_no_secret(url, host):
    assert values.host_of(url) == host
    assert "cr" not in values.public_url(url)


@pytest.mark.parametrize(
    ("file", "identity"),
    [
        ("Zope.Event-5.0-1-py3-none-any.whl", ("zope-event", "5.0")),
        ("python-dateutil-2.8.2.tar.gz", ("python-dateutil", "2.8.2")),
        ("pytz-2013b.zip", ("pytz", "2013b")),
        ("demo-1.0.linux-x86_64.tar.gz", None),
        ("demo-1.0.win32.exe", None),
        ("main.zip", None),
    ],
)
def test_a_file_name_tells_its_release(file, identity):
    assert values.identity_of(file) == identity
