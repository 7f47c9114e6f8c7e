"""Signals and the reading order."""

import random
from importlib.metadata import distribution
from itertools import product

import pytest
from packaging.markers import Marker

from hunkwise.changes.signals.markers import conditions_by_extra
from hunkwise.syntax import layout
from support.builders import hunk, package_diff, row, wheel, wheels, write
from support.checks import analyse, cli, findings, summary
from support.needs import ROOT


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
        signals.messages = [s["message"] for s in found]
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
        "demo/_gone.py": "g\n",
        "demo/m.py": "m\n",
        "demo/v.py": "__version__ = '1.0'\n",
        "demo/out/_next/app.js": "w",
    }
    new = {
        "demo/edit.py": "2\n",
        "demo/fresh.py": "f\n",
        "demo/n.py": "m\n",
        "demo/v.py": "__version__ = '1.1'\n",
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


SITE = "DATA/data/lib/python3.11/site-packages"
HEAD = "Metadata-Version: 2.1\nName: demo\nVersion: 1.1\n"


def kinds(signals):
    return [kind for kind, *_ in signals]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("./x.pth", ["startup-hook"]),
        ("demo/../x.pth", ["startup-hook"]),
        (f"{SITE}/x.pth", ["startup-hook"]),
        ("DATA/data/Lib/site-packages/x.pth", ["startup-hook"]),
        ("DATA/data/x.pth", ["startup-hook"]),
        ("DATA/data/share/x.pth", []),
        ("demo.start", ["startup-hook"]),
        ("demo/demo.start", []),
        ("usercustomize/__init__.py", ["startup-hook", "top-level-added"]),
        ("sitecustomize.abi3.so", ["startup-hook", "native-code", "top-level-added"]),
        ("__pycache__/sitecustomize.cpython-311.pyc", ["startup-hook", "byte-code"]),
        ("DATA/data/lib/python3.11/sitecustomize.py", ["startup-hook"]),
        ("demo/sitecustomize.py", []),
        ("sitecustomize.txt", []),
        ("DATA/data/bin/tool", ["script-added"]),
        ("DATA//scripts/tool", ["script-added"]),
        ("demo/../other.py", ["top-level-added"]),
        (f"{SITE}/other/__init__.py", ["top-level-added"]),
        ("./demo/b.py", []),
        ("demo/x.so/.", ["native-code"]),
    ],
)
def test_a_path_counts_where_it_is_installed(signals, path, expected):
    assert kinds(signals(new={path: "# inert\n"})) == expected


def test_a_file_that_lands_where_it_did_is_not_new(signals):
    old = {"x.pth": "# inert\n", "DATA/scripts/tool": "t\n"}
    assert signals(old, {f"{SITE}/x.pth": "# inert\n", "DATA/data/bin/tool": "t\n"}) == []


def test_a_rename_can_make_a_file_count(signals):
    old = {"demo/a.txt": "a\n"}
    assert "native-code" in kinds(signals(old, {"demo/a.so": "a\n"}))


@pytest.mark.parametrize(
    ("path", "generated"),
    [
        ("demo/dist/a.js", True),
        ("demo/dist/../a.js", False),
        ("demo-1.0.data/scripts/a.min.js", False),
        ("demo-1.0.data/data/share/a.min.js", True),
    ],
)
def test_generated_files_go_by_the_installed_path(path, generated):
    assert layout.is_generated(path) == generated


@pytest.mark.parametrize("folder", ["./INFO", "DATA/purelib/INFO"])
def test_metadata_under_another_spelling(signals, folder):
    new = {
        f"{folder}/METADATA": HEAD + requires("six"),
        f"{folder}/entry_points.txt": "[console_scripts]\nls = demo:main\n",
    }
    assert signals(new=new, was="\nText\n", now="\nText\n") == [
        ("dependency-added", "six"),
        ("entry-point-changed", "ls"),
    ]


@pytest.mark.parametrize(
    "header",
    [
        b"Summary: hi\rRequires-Dist: six\n",
        b"Summary: \xff\nrequires-dist:\n six\n",
        b"Summary: a\nSummary: b\nRequires-Dist: six\n",
        b"Content-Type: message/rfc822\nSummary: a\rRequires-Dist: six\r\rb: c\n",
        b"Requires-Dist: six; os_name != '\xff'\n",
        b"Requires-Dist: six; extra == '=?utf-8?q?a?='\n",
    ],
)
def test_odd_metadata_hides_no_dependency(signals, header):
    assert signals(new={"INFO/METADATA": HEAD.encode() + header}) == [("dependency-added", "six")]


def test_a_field_that_installers_skipped_and_now_read(signals):
    assert signals(was="No field\n" + requires("six"), now=requires("six")) == [
        ("dependency-added", "six")
    ]


def test_a_repeated_field(signals):
    was = "Requires-Python: >=3.9\n"
    assert kinds(signals(was=was, now=was + "Requires-Python: <3.10\n")) == [
        "python-requirement-changed"
    ]


def test_a_nul_hides_no_dependency(tmp_path):
    pair = wheel(tmp_path, {}), wheel(tmp_path, {}, "1.1", metadata="A: \0\n" + requires("six"))
    assert [signal["subject"] for signal in summary(*pair)["signals"]] == ["six"]
    diff = write(tmp_path / "alone", {"up.diff": cli("diff", *pair).data}) / "up.diff"
    assert "dependencies are unknown" in cli("summary", diff).out


def metadata_diff(*hunks):
    return package_diff({"{demo-1.0.dist-info → demo-1.1.dist-info}/METADATA": "\n".join(hunks)})


def test_hunks_that_show_a_part_of_metadata():
    text = metadata_diff(
        hunk("-Version: 1.0", "+Version: 1.1", " License: MIT", start=3),
        hunk("   end of a field", "+Requires-Dist: six", "-Requires-Dist: idna", start=30),
        hunk("-    old code", "+    new code", " Prose", "+License: GPL", start=90),
    )
    signals = analyse(text).signals
    assert [(s.message, s.line, s.package) for s in signals] == [
        ("Dependency removed: idna", None, "demo"),
        ("New dependency: six", 31, "demo"),
    ]
    lines = text.split("\n")
    assert [lines[s.span.line] for s in signals] == ["-Requires-Dist: idna", "+Requires-Dist: six"]


def test_the_line_and_package_of_an_invisible_character():
    hunks = hunk(" a", "-b", "+c\u202e", start=7)
    (in_release,) = analyse(package_diff({"demo/a.py": hunks})).signals
    (in_patch,) = analyse(f"--- a/f\n+++ b/f\n{hunks}\n").signals
    assert [(s.line, s.package) for s in (in_release, in_patch)] == [(8, "demo"), (8, None)]


@pytest.mark.parametrize(
    ("marker", "extras"),
    [
        ('extra == "x" or python_version >= "3"', [None]),
        ('extra != "x"', [None]),
        ('extra == ""', [None]),
        ('extra in "xy"', [None]),
        ("os_name != 'extra == \"x\"'", [None]),
        ("extra != 'x\" and extra == \"y'", [None]),
        ('extra == "\\x78"', [None]),
        ('"x" == extra', ["x"]),
        ("(os.name=='a) or (b')and(extra=='X_y')", ["x-y"]),
        ('(extra == "x" or extra == "y") and os_name == "nt"', ["x", "y"]),
    ],
)
def test_which_extras_bring_a_dependency(signals, marker, extras):
    assert signals(now=requires(f"six; {marker}")) == [
        tuple(filter(None, ("dependency-added", "six", extra))) for extra in extras
    ]


def test_split_markers_hold_where_packaging_says():
    generator = random.Random(0)
    comparisons = ['extra == "a"', 'extra == "b"', 'extra != "a"', 'os_name == "nt"']

    def marker(depth):
        if not depth or generator.random() < 0.3:
            return generator.choice([*comparisons, 'sys_platform != "linux"'])
        text = marker(depth - 1) + generator.choice([" and ", " or "]) + marker(depth - 1)
        return generator.choice([text, f"({text})"])

    for _ in range(200):
        written = marker(3)
        whole, split = Marker(written), conditions_by_extra(written)
        for extra, system, platform in product(["", "a", "b"], ["nt", "posix"], ["linux", "x"]):
            environment = {"extra": extra, "os_name": system, "sys_platform": platform}
            conditions = [split[key] for key in (None, extra) if key in split]
            holds = any(not text or Marker(text).evaluate(environment) for text in conditions)
            assert holds == whole.evaluate(environment), whole


def test_a_semicolon_in_a_url_starts_no_marker(signals):
    url = "https://host.invalid/a;extra=='x'"
    assert signals(now=requires(f"a @ {url}", f"b @ {url} ; extra=='y'")) == [
        *(("dependency-added", "a"), ("dependency-added", "b", "y"))
    ]


@pytest.mark.parametrize("marker", ["", " ; extra == 'x'"])
def test_a_url_is_always_shown(tmp_path, marker):
    url = f"https://host.invalid/{'a' * 300}/six.whl"
    lines = [f"{name}{marker}" for name in (*"abcd", f"six @ {url}")]
    pair = wheel(tmp_path, {}), wheel(tmp_path, {}, "1.1", metadata=requires(*lines))
    assert url in summary(*pair)["signals"][-1]["message"]
    assert f"six@{url}" in "".join(cli("summary", *pair).out.split())
    as_text = url.replace("://", ":\\//")
    assert f"six \\@ {as_text}" in cli("summary", *pair, "--format", "markdown").out


@pytest.mark.parametrize(
    ("lines", "name"),
    [
        ("# comment\x0cls = demo:main\n", "ls"),
        (";ls = demo:main\n", ";ls"),
        ("run = demo:other\nrun = demo:run\n", "run"),
    ],
)
def test_entry_points_as_pip_reads_them(signals, lines, name):
    old, new = (
        {"INFO/entry_points.txt": f"[console_scripts]\n{more}run = demo:run\n"}
        for more in ("", lines)
    )
    assert signals(old, new) == [("entry-point-changed", name)]


def classifier(name):
    return f"Classifier: License :: OSI Approved :: {name}\n"


def free(text):
    return "License: " + text.strip().replace("\n", "\n        ") + "\n"


def spdx(expression):
    return f"License-Expression: {expression}\n"


def packaging_licence(name):
    return next(f for f in distribution("packaging").files if f.name == name).read_text()


MIT_TEXT = (ROOT / "LICENSE").read_text("utf-8")


@pytest.mark.parametrize(
    ("was", "now"),
    [
        (classifier("Apache Software License"), spdx("Apache-2.0")),
        (free("Apache Software License"), free("Apache-2.0")),
        (free("Apache License, Version 2.0"), spdx("Apache-2.0")),
        (classifier("MIT License"), spdx("MIT")),
        (classifier("BSD License"), spdx("BSD-3-Clause")),
        (free("New BSD"), free("3-Clause BSD License")),
        (free("GPLv2+"), spdx("GPL-2.0-or-later")),
        (free("GNU General Public License v3 (GPLv3)"), spdx("GPL-3.0-only")),
        (classifier("ISC License (ISCL)"), spdx("ISC")),
        (classifier("Python Software Foundation License"), spdx("PSF-2.0")),
        (free("MPLv2.0, MIT Licences"), spdx("MIT AND MPL-2.0")),
        (
            free("Dual License") + classifier("MIT License") + classifier("BSD License"),
            spdx("BSD-2-Clause OR MIT"),
        ),
        (free(MIT_TEXT), spdx("MIT")),
        (classifier("MIT License"), free(MIT_TEXT)),
        (spdx("BSD-2-Clause"), free(packaging_licence("LICENSE.BSD"))),
        (spdx("Apache-2.0"), free(packaging_licence("LICENSE.APACHE"))),
        (free("Copyright 2024 " + "terms " * 50), free("Copyright 2024-2025 " + "terms " * 50)),
    ],
    ids=lambda text: text[:40],
)
def test_a_respelt_licence_is_no_change(signals, was, now):
    assert signals(was=was, now=now) == []


@pytest.mark.parametrize(
    ("was", "now"),
    [
        (free("GPLv2+"), free("GPLv2")),
        (classifier("GNU General Public License v2 or later (GPLv2+)"), spdx("GPL-2.0-only")),
        (free("GPL") + classifier("GNU General Public License v2 (GPLv2)"), spdx("GPL-3.0-only")),
        (free("LGPL"), free("GPL")),
        (spdx("BSD-2-Clause"), spdx("BSD-3-Clause")),
        (spdx("MIT"), spdx("MIT-0")),
        (spdx("MIT OR Apache-2.0"), spdx("MIT AND Apache-2.0")),
        (spdx("MIT OR Apache-2.0"), spdx("MIT")),
        (free("MIT"), free("MIT (non-commercial)")),
        (classifier("MIT License"), spdx("BUSL-1.1") + classifier("MIT License")),
        (free("MIT"), free(MIT_TEXT.replace("free of charge", "for a fee"))),
        (free(MIT_TEXT), free(MIT_TEXT + "Not for commercial use.")),
        (free("MIT"), ""),
    ],
    ids=lambda text: text[:40],
)
def test_another_licence_is_a_change(signals, was, now):
    assert kinds(signals(was=was, now=now)) == ["license-changed"]


def test_the_message_shows_where_long_licences_differ(signals):
    text = "Terms " + "and more " * 40 + "for Name: {} which is " + "and more " * 40
    signals(was=free(text.format("spin")), now=free(text.format("tempita")))
    assert signals.messages == [
        "Licence text: …more for Name: spin which is and… → …more for Name: tempita which is and…"
    ]
