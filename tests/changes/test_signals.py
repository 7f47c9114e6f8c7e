"""Signals and the reading order."""

import pytest

from support.builders import hunk, package_diff, row, wheel, wheels, write
from support.checks import cli, findings, summary


@pytest.fixture(params=["wheels", "diff alone"])
def signals(request, tmp_path):
    def signals(old=None, new=None, was="", now=""):
        base = {"demo/__init__.py": ""}
        pair = (
            wheel(tmp_path / "w", base | (old or {}), metadata=was),
            wheel(tmp_path / "w", base | (new or {}), "1.1", metadata=now),
        )
        cli("diff", *pair, "-o", tmp_path / "up.diff")
        found = summary(*pair if request.param == "wheels" else [tmp_path / "up.diff"])["signals"]
        return [tuple(filter(None, (s["kind"], s["subject"], s["extra"]))) for s in found]

    return signals


def requires(*lines):
    return "".join(f"Requires-Dist: {line}\n" for line in lines)


def test_a_routine_release_has_none(signals):
    same = {
        "demo/x.so": b"\0",
        "old.pth": "",
        "DATA/scripts/run": "x",
        "INFO/entry_points.txt": "[a]\nb = c\n",
    }
    assert (
        signals(same | {"demo/a.py": "1\n"}, same | {"demo/a.py": "2\n", "demo/b/__init__.py": ""})
        == []
    )


def test_a_changed_program_is_native_code_and_no_new_script(signals):
    old, new = ({"DATA/scripts/tool": b"\x7fELF\0" + end} for end in (b"1", b"2"))
    assert signals(old, new) == [("native-code", "demo-1.1.data/scripts/tool")]


def test_reordering_and_respelling_are_no_change(signals):
    was = requires(
        "Foo_Bar (>=1.0,<2)",
        "x[b,a]; os_name=='nt' and extra=='A_b'",
        "y; (os_name=='a' or os_name=='b') and extra=='e'",
    )
    now = requires(
        'y; extra == "e" and (os_name == "a" or os_name == "b")',
        'x[a,b] ; extra == "a-b" and os_name == "nt"',
        "foo.bar<2,>=1",
    )
    assert (
        signals(
            was=was + "Requires-Python: >=3.9, <4\nLicense: MIT License\n",
            now=now + "Requires-Python: <4,>=3.9\nLicense-Expression: MIT\n",
        )
        == []
    )


def test_dependencies_with_extras_kept_apart(signals):
    was, now = (
        requires("gone", "Kept>=1", "moved; extra=='x'"),
        requires("kept>=2", "New_One", "moved"),
    )
    assert sorted(signals(was=was, now=now)) == [
        ("dependency-added", "moved"),
        ("dependency-added", "new-one"),
        ("dependency-changed", "kept"),
        ("dependency-removed", "gone"),
        ("dependency-removed", "moved", "x"),
    ]


def test_the_description_is_not_metadata(signals):
    assert signals(was="\nText\n", now="\nRequires-Dist: quoted\n") == []


def test_malformed_requirements_are_compared_as_text(signals):
    now = "Requires-Python: >=3.9 c\n" + requires("a>=1 b", "c>=1.*")
    assert [kind for kind, _ in signals(was="Requires-Python: >=3.9\n", now=now)] == [
        *("dependency-added", "dependency-added", "python-requirement-changed")
    ]


def test_python_and_licence(signals):
    found = signals(
        was="Requires-Python: >=3.9\nLicense: MIT\n",
        now="Requires-Python: >=3.11\nLicense: BUSL-1.1\n",
    )
    assert found == [("python-requirement-changed", "python"), ("license-changed", "BUSL-1.1")]


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        ("x.pth", "import x\n", [("startup-hook", "x.pth")]),
        ("DATA/purelib/x.pth", "import x\n", [("startup-hook", "demo-1.1.data/purelib/x.pth")]),
        (
            "sitecustomize.py",
            "x\n",
            [("startup-hook", "sitecustomize.py"), ("top-level-added", "sitecustomize")],
        ),
        ("demo/model.pth", b"\0", []),
        (
            "demo/_c.cpython-311-x86_64-linux-gnu.so",
            b"\0",
            [("native-code", "demo/_c.cpython-311-x86_64-linux-gnu.so")],
        ),
        (
            "DATA/scripts/tool",
            b"\x7fELF\0",
            [("native-code", "demo-1.1.data/scripts/tool"), ("script-added", "tool")],
        ),
        ("other/__init__.py", "", [("top-level-added", "other")]),
        ("DATA/scripts/run", "x\n", [("script-added", "run")]),
        (
            "INFO/entry_points.txt",
            "[console_scripts]\nls = demo:main\n",
            [("entry-point-changed", "ls")],
        ),
        ("demo/a.py", "ok = 1 # \u202e\n", [("invisible-character", "demo/a.py")]),
    ],
)
def test_a_new_file(signals, path, content, expected):
    assert signals(new={path: content}) == expected


def test_hidden_metadata_makes_dependencies_unknown(tmp_path):
    rows = [
        "-" + row("demo-1.0.dist-info/METADATA", "a"),
        "+" + row("demo-1.1.dist-info/METADATA", "b"),
    ]
    path = write(tmp_path, {"up.diff": package_diff({}, rows)}) / "up.diff"
    assert "dependencies are unknown" in cli("summary", path).out
    assert "dependencies are unknown" in findings(path.read_text())[0].message


@pytest.mark.parametrize(
    ("line", "flagged"),
    [
        ("+if admin\u202e:", True),
        ("+na\u200bme = 1", True),
        ("+x = '\U000e0041\U000e0042'", True),
        ("-if admin\u202e:", False),
        ("+\ufeffimport os", False),
        ("+family = '👨\u200d👩\u200d👧 ❤\ufe0f'", False),
        ("+word = 'می\u200cخواهم'", False),
    ],
)
def test_invisible_characters(line, flagged):
    found = findings(f"--- a/f\n+++ b/f\n{hunk(line)}\n")
    assert [(f.code, f.severity) for f in found] == [("invisible-character", "info")] * flagged
    assert all(f.message.isprintable() and "U+" in f.message for f in found)


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_the_reading_order(tmp_path, form):
    old = {
        "demo/edit.py": "1\n",
        "demo/gone.py": "g\n",
        "demo/m.py": "m\n",
        "demo/v.py": "v = '1.0'\n",
    }
    new = {
        "demo/edit.py": "2\n",
        "demo/fresh.py": "f\n",
        "demo/n.py": "m\n",
        "demo/v.py": "v = '1.1'\n",
    }
    new |= {"hook.pth": "", "demo/out/_next/app.js": "x"}
    text = cli("summary", *wheels(tmp_path, old, new), "--format", form).out
    landmarks = [
        "start-up hook",
        "fresh.py",
        "edit.py",
        "gone.py",
        "Moved: 1",
        "Version only: 3",
        "Generated: 1",
    ]
    assert sorted(landmarks, key=text.index) == landmarks
    assert "app.js" not in text
    assert "v.py" not in text
