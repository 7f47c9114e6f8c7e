"""A file is collapsed as "Version only" where nothing but the package's own version changes."""

import pytest

from support.builders import wheels, with_modes
from support.checks import cli, summary


def groups_of(folder, pair, path):
    """By the wheels, and by their diff alone."""
    (folder / "x.diff").write_bytes(cli("diff", *pair, "--style", "git").data)
    results = summary(*pair), summary(folder / "x.diff")
    return {file["group"] for result in results for file in result["files"] if file["path"] == path}


@pytest.mark.parametrize(
    ("path", "line", "group"),
    [
        ("demo/a.py", '__version__ = "{}"', "Version only"),
        ("demo/a.py", "__version__: str = '{}'  # Python 1.0", "Version only"),
        ("demo/_version.py", "__version__ = version = '{}'", "Version only"),
        ("demo/version.py", 'VERSION = "{}"', "Version only"),
        ("demo/VERSION", "{}", "Version only"),
        ("demo/package.json", '  "version": "{}",', "Version only"),
        ("demo/a.py", 'AGENT = "Demo/{}"', "Version only"),
        ("demo/a.py", 'HOST = "10.{}.5"', "Modified"),
        ("demo/a.py", "MIN_TLS={}", "Modified"),
        ("demo/version.py", 'MIN_TLS_VERSION = "{}"', "Modified"),
        ("demo/tls.py", 'VERSION = "{}"', "Modified"),
        ("demo/__init__.py", '    version="{}",', "Modified"),
        ("demo/a.py", '__version__ = "{}.5"', "Modified"),
        ("demo/a.py", '__version__ = "{0}"; TIMEOUT = {0}', "Modified"),
        ("demo/needs.txt", "other-demo=={}", "Modified"),
        ("demo/limit.txt", "{}", "Modified"),
    ],
)
def test_only_the_packages_version_is_collapsed(tmp_path, path, line, group):
    old, new = ({path: line.format(version) + "\n"} for version in ("1.0", "1.1"))
    assert groups_of(tmp_path, wheels(tmp_path / "w", old, new), path) == {group}


def test_a_new_mode_is_not_collapsed_with_the_version(tmp_path):
    pair = wheels(tmp_path / "w", *({"a.py": f'__version__ = "{v}"\n'} for v in ("1.0", "1.1")))
    with_modes(pair[1], ["a.py"])
    assert groups_of(tmp_path, pair, "a.py") == {"Modified"}
