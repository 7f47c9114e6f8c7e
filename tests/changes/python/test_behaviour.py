"""What is new in a change's Python, and where that puts its files. Nothing here is ever run."""

import base64
import zipfile
from concurrent.futures import Future

import pytest

from hunkwise.changes.python.modules import read_file
from hunkwise.changes.python.reader import READER
from hunkwise.ide.hover import hover
from hunkwise.text import Position
from support.builders import numbered, wheel, wheels, write
from support.checks import analyse, check, cli, summary
from support.git import commit, git
from support.samples import published

RUN = "import subprocess\n\ndef build():\n    subprocess.run(['make'])\n"
GET = "import requests\nURL = 'https://good.invalid/a'\n\ndef get():\n    requests.get(URL)\n"
ENCODED = base64.b64encode(b"An inert stand-in. " * 5).decode()
STAND_INS = {
    ("capability-added", "network"): "import urllib.request as u;u.urlopen('https://x.invalid')",
    ("capability-added", "process"): "getattr(__import__('os'),'system')('true')",
    ("capability-added", "dynamic-code"): "def _f(s):\n exec(s)",
    ("capability-added", "native-call"): "import ctypes;ctypes.CDLL('libnone.so')",
    ("capability-added", "credentials"): "import os;_e=dict(os.environ)",
    ("hidden-code", "whitespace"): "_a=1" + " " * 150 + ";_b=2",
    ("hidden-code", "lone-cr"): "# Nothing\r_b=2",
    ("hidden-code", "identifier"): "_\uff42=2",
    ("hidden-code", "encoded-literal"): f"import base64;_b=base64.b64decode('{ENCODED}')",
    ("hidden-code", "encoding"): "# coding: utf-7",
}


def messages(report, *kinds):
    kinds = kinds or ("capability-added", "hidden-code")
    return [signal["message"] for signal in report["signals"] if signal["kind"] in kinds]


def order(report):
    return [file["path"] for file in sorted(report["files"], key=lambda file: file["rank"])]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({}, {"a.py": RUN}, "New call that starts a process: subprocess.run at a.py:4, in build"),
        (
            {"a.py": RUN},
            {"a.py": RUN + "build()\n"},
            "Newly reached call that starts a process: subprocess.run at a.py:4, in build, "
            "runs on import",
        ),
        (
            {"a.py": RUN},
            {"a.py": RUN.replace("make", "curl")},
            "Changed call that starts a process: subprocess.run at a.py:4, in build",
        ),
        (
            {"a.py": RUN},
            {"a.py": RUN + "    subprocess.run(['make'])\n"},
            "New call that starts a process: subprocess.run at a.py:5, in build",
        ),
        (
            {"a.py": GET},
            {"a.py": GET.replace("good", "evil")},
            "Changed call that uses the network: requests.get at a.py:5, in get; "
            "new host evil.invalid",
        ),
        (
            {"a.py": "from json import loads\nloads(b)\n"},
            {"a.py": "from pickle import loads\nloads(b)\n"},
            "New call that runs or unpickles code: pickle.loads at a.py:2, runs on import",
        ),
        (
            {"a.txt": RUN},
            {"a.py": RUN},
            "New call that starts a process: subprocess.run at a.py:4, in build",
        ),
        (
            {},
            {"a.pth": "../some path\nimport os; os.system('true')\n"},
            "New call that starts a process: os.system at a.pth:2, runs on import",
        ),
    ],
)
def test_what_is_new(tmp_path, old, new, expected):
    report = summary(*wheels(tmp_path, old, new))
    assert (messages(report), report["unknown"]) == ([expected], [])


@pytest.mark.parametrize(
    "new",
    [
        {"a.py": "\n\n" + RUN},
        {"a.py": "", "b.py": RUN + "x = 1\n"},
        {"b.py": RUN.replace("build", "make_all")},
        {"a.py": RUN.replace("])", ", '-j'],\n        check=True)")},
        {"a.py": "from subprocess import run as go\n\ndef build():\n    go(['make'])\n"},
    ],
)
def test_code_that_only_moved_or_was_edited_is_not_new(tmp_path, new):
    assert messages(summary(*wheels(tmp_path, {"a.py": RUN}, new))) == []


def test_a_file_that_cannot_be_parsed_is_scanned_and_listed(tmp_path):
    report = summary(*wheels(tmp_path, {}, {"a.py": f"{RUN}x = 1 $ 2\n"}))
    assert len(messages(report)) == 1
    assert report["unknown"] == [
        "a.py was only scanned by tokens: line 5 is not syntax that this Python knows"
    ]


def test_from_a_diff_alone_the_added_lines_tell(tmp_path):
    old = numbered(30).replace("line ", "x = ") + RUN + "    done()\n"
    pair = wheels(tmp_path, {"a.py": old}, {"a.py": old + "    os.system(command)\n"})
    path = write(tmp_path, {"d/up.diff": cli("diff", *pair).out}) / "d/up.diff"
    [signal] = summary(path)["signals"]
    assert (signal["subject"], signal["line"], signal["package"]) == ("process", 36, "demo")
    [finding] = [item for item in check(path).json if item["code"] == "capability-added"]
    assert path.read_text().split("\n")[finding["line"] - 1] == "+    os.system(command)"


@pytest.mark.parametrize(
    ("moved", "is_new"),
    [
        ("def build():\n    run(['make'])\n", False),
        ("def build():\n    run(['curl'])\n", True),
        ("run(['make'])\n", True),
    ],
)
def test_a_call_may_move_from_a_file_whose_imports_are_not_shown(tmp_path, moved, is_new):
    top = "from subprocess import run\n"
    kept = top + numbered(30).replace("line ", "x = ")
    old = {"a.py": kept + "def build():\n    run(['make'])\n"}
    pair = wheels(tmp_path, old, {"a.py": kept, "b.py": top + moved})
    path = write(tmp_path, {"d/up.diff": cli("diff", *pair).out}) / "d/up.diff"
    assert len(messages(summary(path))) == is_new


def test_a_finding_shows_the_code_that_whitespace_hides(tmp_path):
    pair = wheels(tmp_path, {"a.py": ""}, {"a.py": f"a = 1{' ' * 300};hidden = 2\n"})
    path = write(tmp_path, {"d/up.diff": cli("diff", *pair).out}) / "d/up.diff"
    assert ";hidden = 2" in cli("check", path).out


def test_a_file_with_too_many_calls_to_read_is_listed(tmp_path):
    old = "eval(c)\n" * 2000
    report = summary(*wheels(tmp_path, {"a.py": old}, {"a.py": f"{old}exec(c)\n"}))
    assert report["unknown"] == ["a.py was read only as far as its first 2,000 calls of note"]


@pytest.mark.parametrize("with_repository", [False, True])
def test_a_commit_has_them_in_its_summary_and_not_as_findings(tmp_path, with_repository):
    top = "import subprocess as sub\n" + numbered(30).replace("line ", "x = ")
    commit(tmp_path / "r", {"a.py": top, "big.txt": ""})
    commit(tmp_path / "r", {"a.py": f"{top}sub.call(c)\neval(c)\n", "big.txt": numbered(99)})
    path = write(tmp_path, {"x.diff": git(tmp_path / "r", "show").stdout}) / "x.diff"
    options = ["--repo", tmp_path / "r"] * with_repository
    report = summary(path, *options)
    subjects = [signal["subject"] for signal in report["signals"]]
    assert subjects == ["process"] * with_repository + ["dynamic-code"]
    assert (order(report), check(path, *options).json) == (["a.py", "big.txt"], [])


@pytest.mark.parametrize(
    ("old", "new", "group"),
    [("d/a.py", "d/__init__.py", "New"), ("d/a/__init__.py", "d/b/__init__.py", "Moved")],
)
def test_a_move_that_runs_a_module_with_its_package_is_not_collapsed(tmp_path, old, new, group):
    report = summary(*wheels(tmp_path, {old: RUN}, {new: RUN}))
    assert [file["group"] for file in report["files"] if file["path"] == new] == [group]


@pytest.mark.parametrize(
    "command", [["show"], ["diff", "HEAD~"], ["format-patch", "-1", "--stdout"]]
)
def test_compiled_code_in_a_commit(tmp_path, command):
    repository = tmp_path / "repository"
    commit(repository, {"a.py": "1\n", "old.so": b"\0a", "gone.pyc": b"\0b", "edit.so": b"\0c"})
    new = {"moved/old.so": b"\0a", "edit.so": b"\0d", "__pycache__/a.cpython-311.pyc": b"\0e"}
    commit(repository, {"a.py": "2\n", "weights.pth": b"\0f", **new})
    path = write(tmp_path, {"c.diff": git(repository, *command).stdout}) / "c.diff"
    for options in ([], ["--repo", repository]):
        assert [(s["kind"], s["path"]) for s in summary(path, *options)["signals"]] == [
            *(("byte-code", "__pycache__/a.cpython-311.pyc"), ("native-code", "edit.so"))
        ]
        assert {item["code"] for item in check(path, *options).json} <= {"not-checked"}


def test_signals_that_are_left_out_of_a_file_are_admitted(tmp_path):
    report = summary(*wheels(tmp_path, {}, {"demo/a.py": "eval(x)\n" * 201}))
    assert len(messages(report)) == 200
    assert report["unknown"] == ["demo/a.py has more signals than the 200 that are listed"]


def test_the_reading_order(tmp_path):
    old = {"d/same_size.py": "a = 1\n" * 40, "d/grows.py": "", "d/data.txt": "b = 2\n"}
    old |= {"d/dist/app-0123abcd.js": "1", "d/_old_name.py": "c = 3\n", "d/_gone.py": "d = 4\n" * 9}
    new = {"d/same_size.py": "a = 2\n" * 40, "d/grows.py": "a = 'long enough to grow'\n" * 30}
    new |= {"d/dist/app-4567cdef.js": "2", "d/dist/track-4567cdef.js": "3\n4\n"}
    new |= {"d/data.py": "b = 2\n", "d/new_name.py": "c = 3\n", "d/later.py": RUN}
    new |= {"d/now.py": "eval(c)\n", "d/__pycache__/x.cpython-311.pyc": b"\0" * 9}
    pair = wheel(tmp_path, old), wheel(tmp_path, new, "1.1", metadata="Requires-Dist: extra\n")
    report = summary(*pair)
    assert order(report)[:9] == [
        *("d/now.py", "d/__pycache__/x.cpython-311.pyc", "d/later.py"),
        *("demo-1.1.dist-info/METADATA", "d/same_size.py", "d/grows.py", "d/_gone.py"),
        *("d/dist/track-4567cdef.js", "d/data.py"),
    ]
    groups = {file["path"]: file["group"] for file in report["files"]}
    assert [groups[f"d/{name}"] for name in ("now.py", "new_name.py", "dist/app-4567cdef.js")] == [
        *("New", "Moved", "Generated")
    ]
    for form in ("text", "markdown"):
        everything = cli("summary", *pair, "--all", "--format", form).out
        assert all(path.rpartition("/")[2] in everything for path in groups), form


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            "Author-email: A <a@one.invalid>",
            "Author-email: A <a@two.invalid>",
            ["The author's or maintainer's address: a@one.invalid → a@two.invalid"],
        ),
        (
            "Home-page: https://forge.invalid/ann/demo",
            "Project-URL: Home, https://forge.invalid/bob/demo",
            ["The project's URLs: forge.invalid/ann/demo → forge.invalid/bob/demo"],
        ),
        *(
            (
                "Home-page: https://forge.invalid/ann/demo",
                f"Home-page: https://{url}",
                [f"The project's URLs: forge.invalid/ann/demo → {home}"],
            )
            for url, home in [
                ("forge.invalid/ann/demo/../../bob/demo", "forge.invalid/bob/demo"),
                ("other.invalid#@forge.invalid/ann/demo", "other.invalid"),
            ]
        ),
        ("Author-email: a@one.invalid", "Maintainer-email: Ann <A@one.invalid>", []),
        (
            "Home-page: http://www.forge.invalid/ann/demo/",
            "Project-URL: Bugs, https://forge.invalid/ann/demo/issues",
            [],
        ),
        ("Download-URL: https://d.invalid/v1.0/", "Download-URL: https://d.invalid/v1.1/", []),
    ],
)
def test_the_owner(tmp_path, old, new, expected):
    pair = (wheel(tmp_path, {}, v, metadata=f"{m}\n") for v, m in (("1.0", old), ("1.1", new)))
    assert messages(summary(*pair), "owner-changed") == expected


@pytest.mark.network
@pytest.mark.parametrize("kind", STAND_INS, ids="-".join)
@pytest.mark.parametrize(
    ("name", "versions", "path"),
    [
        ("click", ("8.1.3", "8.1.7"), "click/_textwrap.py"),
        ("pytest", ("8.3.1", "8.3.5"), "_pytest/timing.py"),
    ],
)
def test_a_stand_in_at_an_unchanged_size_is_read_first(tmp_path, kind, name, versions, path):
    old, new = (published(name, version) for version in versions)
    with zipfile.ZipFile(new) as archive:
        files = {m: archive.read(m) for m in archive.namelist() if ".dist-info/" not in m}
        metadata = archive.read(f"{name}-{versions[1]}.dist-info/METADATA").decode()
    planted = f"{STAND_INS[kind]}\n".encode()
    files[path] = planted + b"#" * (len(files[path]) - len(planted) - 1) + b"\n"
    fields = metadata.split("\n", 3)[3]
    report = summary(old, wheel(tmp_path, files, versions[1], name, fields))
    assert kind in [(s["kind"], s["subject"]) for s in report["signals"] if s["path"] == path]
    assert path in order(report)[:3]


def test_a_hover_does_not_wait_for_a_large_file(tmp_path, monkeypatch):
    never = Future()
    monkeypatch.setattr(READER, "elsewhere", lambda _data: never)
    monkeypatch.setattr(READER, "_known", {})
    pair = wheels(tmp_path, {}, {"a.py": RUN + "x = 1\n" * 9000})
    analysis = analyse(cli("diff", *pair).out, wheels=tmp_path)
    assert "The Python is still being read" in hover(analysis, Position(0, 0)).markdown
    never.set_result(read_file(RUN.encode()))
    assert "subprocess.run" in hover(analysis, Position(0, 0)).markdown


def test_the_server_reads_a_large_file_and_puts_it_first(server, tmp_path):
    pair = wheels(tmp_path, {}, {"a.py": RUN + "x = 1\n" * 9000, "b.txt": numbered(10_000)})
    uri = server.open(tmp_path / "up.diff", cli("diff", *pair).out)
    assert "capability-added" in [item["code"] for item in server.diagnostics(uri)]
    server.command("markViewed", uri=uri, heading="New")
    files = server.command("changedFiles", uri=uri)["files"][:2]
    assert [(f["path"], f["heading"], f["group"], f["viewed"]) for f in files] == [
        ("a.py", "Read first", "New", False),
        ("b.txt", "New", "New", True),
    ]


def test_check_leaves_the_python_of_a_huge_diff_to_the_summary(tmp_path):
    pair = wheels(tmp_path, {}, {"a.py": RUN, "b.txt": numbered(20_000)})
    path = write(tmp_path, {"d/up.diff": cli("diff", *pair).out}) / "d/up.diff"
    found = [[item["code"] for item in check(path, *o).json] for o in ([], ["--wheels", tmp_path])]
    assert ["capability-added" in codes for codes in found] == [False, True]
    assert len(messages(summary(path))) == 1
