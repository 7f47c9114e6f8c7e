"""The functions and classes that a file changes, from whole files and from hunks."""

import pytest

from hunkwise.changes.python.reader import READER
from hunkwise.ide import code_symbols
from hunkwise.ide.document_symbols import outline
from hunkwise.ide.hover import hover
from hunkwise.text import Position
from support.builders import hunk, package_diff, row, wheels
from support.checks import analyse, cli, summary
from support.git import commit, git

BODY = "".join(f"        step({number})\n" for number in range(9))
CLIENT = f"class Client:\n    tries = 3\n\n    def send(self):\n{BODY}\n"
CLIENT += "    def close(self):\n        pass\n"
F, G = (f"def {name}():\n    return '{name}'\n\n\n" for name in "fg")
GETTER = "class A:\n    @property\n    def x(self):\n        return 1\n"


def named(report):
    file = next(file for file in report["files"] if file["path"].endswith("a.py"))
    return {each["name"]: each["status"] for each in file["symbols"]}


@pytest.fixture
def diff(tmp_path):
    def diff(old, new, *options):
        for content in (old, new):
            commit(tmp_path / "r", {"a.py": content} if content else {"b": ""})
        (tmp_path / "c.diff").write_bytes(git(tmp_path / "r", "diff", *options, "HEAD^").stdout)
        return tmp_path / "c.diff"

    return diff


@pytest.fixture(params=["wheels", "repository", "hunks"])
def symbols(request, tmp_path, diff):
    def symbols(old, new):
        if request.param == "wheels":
            return named(summary(*wheels(tmp_path, *({"d/a.py": text} for text in (old, new)))))
        options = ["--repo", tmp_path / "r"] * (request.param == "repository")
        return named(summary(diff(old, new), *options))

    return symbols


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (F, G, {"f": "removed", "g": "added"}),
        (F + G, G + F, {}),
        (F, "import os\n\n" + F, {}),
        (F, "if x:\n    def f():\n        return 'f'\n", {}),
        (F, "@cache\n" + F, {"f": "modified"}),
        (F, F.replace("    r", "    def local(): pass\n    r"), {"f": "modified"}),
        (CLIENT, CLIENT.replace("step(0)", "stop(0)"), {"Client.send": "modified"}),
        (CLIENT, CLIENT.replace("= 3", "= 4"), {"Client": "modified"}),
        (CLIENT, CLIENT.replace("pass", "return"), {"Client.close": "modified"}),
        (CLIENT, CLIENT + "\n    # New.\n    async def a(self): ...\n", {"Client.a": "added"}),
        (GETTER, GETTER + "    @x.setter\n    def x(self, to): ...\n", {"A.x": "modified"}),
        (F, "@overload\ndef f(): ...\n" + F, {"f": "modified"}),
        ("", GETTER, {"A": "added", "A.x": "added"}),
        (GETTER, "", {"A": "removed", "A.x": "removed"}),
        (F + G, F + G + "def h[T](): $\n", {"h": "added"}),
        (F, F + 'X = """\ndef no(): pass\n"""\n', {}),
    ],
)
def test_what_changes(symbols, old, new, expected):
    assert symbols(old, new) == expected


def test_hunks_do_not_blame_a_class_for_a_method_that_they_do_not_name(diff, tmp_path):
    path = diff(CLIENT, CLIENT.replace("step(4)", "stop(4)"))
    assert named(summary(path)) == {}
    assert summary(path)["files"][0]["symbols_from"] == "hunks"
    assert named(summary(path, "--repo", tmp_path / "r")) == {"Client.send": "modified"}


@pytest.mark.parametrize(
    ("heading", "lines", "expected"),
    [
        ("def top(a):", ["-    x = 1", "+    x = 2"], {"top": "modified"}),
        ("def top(cls):", ["-    x = 1", "+    x = 2"], {"top": "modified"}),
        ("def top(a):", [" X = [", "-    1,", "+    2,"], {}),
        ("def top(a):", ["-    1,", "+    2,", " )", " def other():"], {}),
        ("def top(a):", ['     """', " ", "+def new():", '+    """Text."""'], {"new": "added"}),
        ("def send(self):", ["-        x = 1", "+        x = 2"], {"send": "modified"}),
        ("", ["+    def send(self):", "+        pass"], {"send": "added"}),
        ("", ["+    def local():", "+        pass"], {}),
        ("", ["-    x = 1", "+    x = 2"], {}),
        ("class A:", ["+    @x.setter", "+    def x(self, v): ..."], {"A.x": "modified"}),
        (
            "",
            ["-class A:", "+class B:", "     def m(self): ..."],
            {"A": "removed", "B": "added"},
        ),
    ],
)
def test_hunks_claim_only_what_they_show(tmp_path, heading, lines, expected):
    body = hunk(*lines, start=50).replace(" @@", f" @@ {heading}".rstrip(), 1)
    (tmp_path / "c.diff").write_text(f"--- a/a.py\n+++ b/a.py\n{body}")
    assert named(summary(tmp_path / "c.diff")) == expected


def test_check_reads_no_python_of_a_git_diff(diff, monkeypatch):
    monkeypatch.setattr(READER, "check_patience", lambda: pytest.fail("Python was read"))
    assert cli("check", diff(F, "def unseen(): pass\n")).status == 0


@pytest.fixture
def patient(monkeypatch):
    monkeypatch.setattr(code_symbols, "HOVER_SECONDS", 60)
    monkeypatch.setattr(code_symbols, "OUTLINE_SECONDS", 60)


def entries(analysis):
    def walk(symbols):
        for symbol in symbols:
            if symbol.shape.name in ("CLASS", "FUNCTION"):
                yield symbol.name, symbol.detail, analysis.text.lines[symbol.span.line]
            for child in symbol.children:
                assert symbol.span.start <= child.span.start <= child.span.end <= symbol.span.end
            yield from walk(symbol.children)

    return list(walk(code_symbols.in_outline(analysis, outline(analysis))))


def test_the_outline_leads_to_the_first_changed_line(diff, patient):
    analysis = analyse(diff(F + CLIENT, CLIENT.replace("pass", "return")).read_text())
    assert entries(analysis) == [
        ("f", "removed", "-def f():"),
        ("Client.close", "modified", "-        pass"),
    ]


def test_a_hover_is_short_and_says_what_it_leaves_out(diff, patient):
    many = "".join(f"def f{number}(): pass\n" for number in range(11))
    text = hover(analyse(diff(F, many).read_text()), Position(0, 0)).markdown
    assert "as far as the hunks show" in text
    assert "`f7` and 3 more\n- Removed: `f`" in text


def test_a_row_tells_of_a_file_that_is_not_shown(tmp_path, patient):
    wheels(tmp_path, {"d/a.py": F}, {"d/a.py": F + G})
    text = package_diff({}, ["-" + row("d/a.py", F), "+" + row("d/a.py", F + G)])
    analysis = analyse(text, wheels=tmp_path)
    line = next(at for at, each in enumerate(analysis.text.lines) if each.startswith("+d/a.py"))
    assert hover(analysis, Position(line, 0)).markdown.endswith("classes:\n\n- Added: `g`")
    assert entries(analysis) == [("g", "added", analysis.text.lines[line])]


def test_neither_waits_for_python_to_be_read(diff, monkeypatch):
    monkeypatch.setattr(code_symbols, "HOVER_SECONDS", 0)
    monkeypatch.setattr(code_symbols, "OUTLINE_SECONDS", 0)
    analysis = analyse(diff(F, G).read_text())
    assert "Still reading" in hover(analysis, Position(0, 0)).markdown
    assert code_symbols.in_outline(analysis, outline(analysis)) == outline(analysis)
