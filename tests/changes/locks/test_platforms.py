"""Code and hooks that only some of a release's wheels have."""

import pytest

from support.builders import wheel
from support.locked import MAC, PACKAGE, WINDOWS, one, release

CODE = {"demo/__init__.py": "a = 1\nb = 2\n"}
ENTRY_POINTS = "demo-1.1.dist-info/entry_points.txt"


@pytest.fixture
def read(tmp_path):
    """Reads a pure wheel of `CODE`, and other wheels with these files over it."""

    def read(others, own=None, metadata="", all_wheels=True):
        paths = [wheel(tmp_path, CODE | (own or {}), "1.1")]
        for tags, files in others.items():
            paths.append(wheel(tmp_path, CODE | files, "1.1", metadata=metadata, tags=tags))
        return one(None, release("1.1", *paths), wheels_option=tmp_path, all_wheels=all_wheels)

    return read


def messages(result):
    return [signal.message for signal in result.signals]


def test_what_any_other_machine_would_build_differently_is_quiet(read):
    own = {ENTRY_POINTS: "[x]\na = b\nc = d\n", "demo-1.1.data/scripts/tool": b"\x7fELF\0"}
    windows = {
        "demo/__init__.py": "a = 1\r\nb = 2\r\n",
        "demo/fast.pyd": b"MZ\0",
        "demo-1.1.data/scripts/tool.exe": b"MZ\0",
        ENTRY_POINTS: "[x]\r\nc=d\r\na=b\r\n\r\n",
    }
    result = read({WINDOWS: windows}, own)
    assert (len(result.read), result.unread, result.signals) == (2, (), ())


def test_other_wheels_are_read_only_on_request(read):
    result = read({WINDOWS: {"hook.pth": "import os"}}, all_wheels=False)
    assert (len(result.read), len(result.unread), result.signals) == (1, 1, ())


def test_each_kind_of_difference_names_its_platforms_and_a_wheel_that_has_it(read):
    windows = {
        "demo/__init__.py": "a = 2\n",
        "demo/win.py": "",
        "demo-1.1.data/purelib/hook.pth": "import os",
        "demo-1.1.data/scripts/tool": "#!python\n",
        ENTRY_POINTS: "[pytest11]\nx = demo.win\n",
    }
    result = read({WINDOWS: windows, MAC: {"demo/posix.py": ""}}, {"demo/posix.py": ""})
    assert messages(result) == [
        "Start-up hook only for Windows: demo-1.1.data/purelib/hook.pth",
        f"List of entry points only for Windows: {ENTRY_POINTS} adds [pytest11] x = demo.win",
        "Script only for Windows: demo-1.1.data/scripts/tool",
        "Python code that differs for Windows: demo/__init__.py",
        "Python code only for macOS, pure Python: demo/posix.py",
        "Python code only for Windows: demo/win.py",
    ]
    hook = result.signals[0]
    assert (hook.urgency, hook.package, hook.span) == (0, "demo", PACKAGE)
    assert hook.path == "demo-1.1.data/purelib/hook.pth"
    assert result.wheel_of[hook].name == f"demo-1.1-{WINDOWS}.whl"


def test_a_dependency_of_one_platforms_wheel_is_named(read):
    [message] = messages(read({WINDOWS: {}}, metadata="Requires-Dist: Other_Thing (>=1)\n"))
    assert message.endswith("only for Windows: demo-1.1.dist-info/METADATA adds other-thing>=1")


def test_one_odd_wheel_does_not_hide_among_many_that_are_patched_alike(read):
    others = {f"cp3{n}-none-win_arm64": {"demo/__init__.py": "patched\n"} for n in range(20)}
    others["cp37-none-win_arm64"] = {"demo/__init__.py": "odd\n"}
    assert messages(read(others)) == [
        "Python code that differs for 19 of 20 Windows wheels: demo/__init__.py",
        "Python code that differs for cp37-none-win_arm64: demo/__init__.py",
    ]


def test_many_forms_and_many_files_give_few_lines(read):
    extra = {f"demo/win/{n}.py": "" for n in range(9)}
    others = {f"cp3{n}-none-win_arm64": {"demo/__init__.py": f"{n}"} | extra for n in range(20)}
    forms, files = read(others).signals
    assert forms.message == "Python code that differs for Windows, in 20 forms: demo/__init__.py"
    assert files.message.endswith("demo/win/2.py and 6 more")
    assert files.names == tuple(extra)


def test_a_wheel_that_cannot_be_read_is_a_failure_and_the_rest_are_read(tmp_path):
    paths = [wheel(tmp_path, CODE, "1.1", tags=tags) for tags in ("py3-none-any", WINDOWS)]
    paths[1].write_bytes(b"no zip")
    result = one(None, release("1.1", *paths), wheels_option=tmp_path, all_wheels=True)
    assert result.read == (paths[0],)
    assert result.unread[0].reason == result.failure.message
