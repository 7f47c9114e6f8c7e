"""The signal for removed public modules, names and parameters."""

import pytest

from support.builders import wheels
from support.checks import check, cli, summary

INIT, A, B, IMPL = "demo/__init__.py", "demo/a.py", "demo/b.py", "demo/_impl.py"
F = "def f(x, y=1): ...\n"
C = "class C:\n    def m(self, x): ...\n"
BARE = "class C: ...\n"


def signals(*arguments):
    return [s for s in summary(*arguments)["signals"] if s["kind"] == "public-name-removed"]


@pytest.fixture
def removed(tmp_path):
    def removed(*sides):
        files = ({INIT: ""} | (side if isinstance(side, dict) else {A: side}) for side in sides)
        found = signals(*wheels(tmp_path, *files))
        assert len(found) <= 1
        return [name.removeprefix("demo.") for signal in found for name in signal["names"]]

    return removed


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (F + "LIMIT = 1\n" + C, "", ["a.C", "a.LIMIT", "a.f"]),
        (C, BARE, ["a.C.m"]),
        (C, "class C(Exception): ...\n", ["a.C.m"]),
        (F, "def f(x): ...\n", ["a.f(y)"]),
        (F, "def f(x, z=1): ...\n", ["a.f(y)"]),
        ("def f(x, y, /): ...\n", "def f(x, /): ...\n", ["a.f(y)"]),
        ("def f(x, **more): ...\n", "def f(x): ...\n", ["a.f(**more)"]),
        (C.replace("m(", "__init__("), "class C:\n  def __init__(s): ...\n", ["a.C.__init__(x)"]),
        ("__all__ = ['f', '_g']\n_g = h = 1\n" + F, "", ["a._g", "a.f"]),
        ({A: F}, {}, ["a"]),
        ({A: F}, {B: F}, ["a"]),
        ({"demo/p/__init__.py": F, "demo/p/q.py": F}, {}, ["p"]),
        ({A: F}, {"demo/a/__init__.py": ""}, ["a.f"]),
        ({INIT: "from ._impl import f\n", IMPL: F}, {IMPL: F}, ["f"]),
        ({INIT: "from .a import f\n", A: F}, {A: ""}, ["f"]),
        (
            {INIT: "from ._impl import *\n", IMPL: F},
            {INIT: "from ._impl import *\n", IMPL: ""},
            ["f"],
        ),
        (
            {INIT: "from ._impl import C\n", IMPL: C},
            {INIT: "from ._impl import C\n", IMPL: BARE},
            ["C.m"],
        ),
        ({A: F}, {A: "from .b import f\n", B: "def f(x): ...\n"}, ["a.f(y)"]),
        ({A: F}, {A: "from .b import *\n", B: "__all__ = []\n" + F}, ["a.f"]),
        (C + "class D(C): ...\n", BARE + "class D(C): ...\n", ["a.C.m"]),
        (C + "class D(C): ...\n", C + "class D: ...\n", ["a.D.m"]),
        ({A: F}, {A: "from .b import *\n", B: "from .a import *\n"}, ["a.f"]),
    ],
)
def test_what_is_removed(removed, old, new, expected):
    assert removed(old, new) == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (F, {A: "from ._impl import f\n", IMPL: F}),
        (F, "from elsewhere import f\n"),
        (F, {A: "from .b import *\n", B: F}),
        (F, "from elsewhere import *\n"),
        (F, "def __getattr__(name): ...\n"),
        (F, "globals().update(table)\n"),
        (F, "def setup():\n    global f\n    f = 1\n"),
        (F, "try:\n    from x import f\nexcept ImportError:\n    f = None\n"),
        (F, "def f(x, **more): ...\n"),
        (F, "@renamed(y='z')\ndef f(x, z=1): ...\n"),
        (F, "@overload\ndef f(x, y): ...\n@overload\ndef f(x): ...\n"),
        (F, "def f(x: $): ...\n"),
        (F, {"demo/a/__init__.py": F}),
        (F, {"demo/a.cpython-311-x86_64-linux-gnu.so": b"\0"}),
        (F, {INIT: "import sys\nsys.modules['demo.a'] = other\n"}),
        ("def f(x, /): ...\n", "def f(y, /): ...\n"),
        ("def f(*args): ...\n", "def f(x, y): ...\n"),
        (C, C.replace("self", "this")),
        (C, C.replace("C", "_Base") + "class C(_Base): ...\n"),
        (C, {A: "from . import b\nclass C(b.C[int]): ...\n", B: C}),
        (C, "from elsewhere import Base\nclass C(Base): ...\n"),
        (C, "class C:\n    def __getattr__(self, name): ...\n"),
        (C, "class C:\n    def __init__(self):\n        self.m = 1\n"),
        (C, BARE + "C.m = 1\n"),
        (C, "@adds_members\n" + BARE),
        (C.replace("m(", "get("), "class C(dict): ...\n"),
        ("__all__ = ['g']\ng = 1\n" + F, "__all__ = ['g']\ng = 1\n"),
        ("__all__ = ['f']\n" + F, "__all__ = []\n" + F),
        ("import os\nfrom .b import f\n_x = 1\nT = TypeVar('T')\nfor i in (): pass\n", ""),
        ("if TYPE_CHECKING:\n    X = 1\nif __name__ == '__main__':\n    y = 1\n", ""),
        ("x = 1\ndel x\n", ""),
        ({INIT: "from .a import f\nf(1)\n", A: F}, {A: F}),
        ({IMPL: F, "demo/tests/x.py": F, "demo/test_a.py": F, "tests/b.py": F}, {}),
        ({"demo/test/test_a.py": F, "demo/test/util.py": F, "demo/conftest.py": F}, {}),
    ],
)
def test_what_may_still_be_there_or_was_never_public(removed, old, new):
    assert removed(old, new) == []


def test_one_short_finding_and_only_with_the_wheels(tmp_path):
    many = "".join(f"N{number:02} = 1\n" for number in range(20))
    pair = wheels(tmp_path / "w", {A: many + F, B: "x = 1\n"}, {A: "def f(x): ...\n"})
    cli("diff", *pair, "-o", tmp_path / "up.diff")
    assert signals(tmp_path / "up.diff") == []
    (signal,) = signals(tmp_path / "up.diff", "--wheels", tmp_path / "w")
    assert (signal["subject"], signal["path"], len(signal["names"])) == ("demo.b", B, 22)
    assert signal["message"].startswith(
        "Removes 1 public module, 20 public names and 1 public parameter: demo.b, demo.a.N00"
    )
    assert signal["message"].endswith("demo.a.N10 and 10 more")
    assert check(tmp_path / "up.diff", "--wheels", tmp_path / "w").out.count("public-name-") == 1


def test_a_module_that_only_moved_stays_among_the_moved(tmp_path):
    report = summary(*wheels(tmp_path, {A: F}, {B: F}))
    assert [signal["path"] for signal in report["signals"]] == [A]
    assert next(file["group"] for file in report["files"] if file["path"] == B) == "Moved"
