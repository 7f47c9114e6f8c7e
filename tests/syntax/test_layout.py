"""Where the members of a wheel are installed."""

import pytest

from hunkwise.syntax import layout

DATA = "demo-1.0.data"


@pytest.mark.parametrize(
    ("member", "expected"),
    [
        ("demo/a.py", "demo/a.py"),
        ("demo-1.0.dist-info/METADATA", "demo-1.0.dist-info/METADATA"),
        ("demo/x.data/purelib/a.py", "demo/x.data/purelib/a.py"),
        ("./demo//b/../a.py", "demo/a.py"),
        ("demo\\a.py", "demo/a.py"),
        ("x.pth/.", "x.pth"),
        ("../a.py", "../a.py"),
        (f"{DATA}/purelib/demo/a.py", "demo/a.py"),
        (f"{DATA}/./platlib/demo/a.py", "demo/a.py"),
        ("other.data/purelib/a.py", "a.py"),
        (f"{DATA}/data/lib/python3.11/site-packages/x.pth", "x.pth"),
        (f"{DATA}/data/lib64/python3.13t/site-packages/x.pth", "x.pth"),
        (f"{DATA}/data/Lib/site-packages/x.pth", "x.pth"),
        (f"{DATA}/purelib/x.data/purelib/a.py", "x.data/purelib/a.py"),
        (f"{DATA}/scripts/tool", "../../../bin/tool"),
        (f"{DATA}/purelib/../scripts/tool", "../../../bin/tool"),
        (f"{DATA}/data/bin/tool", "../../../bin/tool"),
        (f"{DATA}/data/Scripts/tool", "../../../bin/tool"),
        (f"{DATA}/data/share/x.pth", "../../../share/x.pth"),
        (f"{DATA}/headers/a.h", "../../../include/site/python/demo/a.h"),
        (f"{DATA}/data/include/site/python3.11/demo/a.h", "../../../include/site/python/demo/a.h"),
        (f"{DATA}/unknown/a", "demo.data/unknown/a"),
    ],
)
def test_the_installed_path(member, expected):
    assert layout.installed_path(member) == expected
    assert layout.installed_path(member.replace(DATA, "demo-2.0.data")) == expected
