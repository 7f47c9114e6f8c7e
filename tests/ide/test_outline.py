"""Outlines, and the lines that VS Code's sticky scroll pins by them."""

import pytest

from hunkwise.ide.document_symbols import outline
from hunkwise.ide.folding_ranges import folds
from support.builders import row
from support.checks import analyse
from support.git import commit, git
from support.samples import SAMPLES, sample


def drawn(symbols, depth=0):
    return "".join(
        f"{'  ' * depth}{s.name} | {s.detail}\n{drawn(s.children, depth + 1)}" for s in symbols
    )


def pinned(analysis):
    """The lines that can be pinned: those of a selection that the symbol goes on below."""

    def walk(symbols):
        for symbol in symbols:
            span, selection = symbol.span, symbol.selection
            assert span.start <= selection.start <= selection.end <= span.end
            if span.end_line > selection.line:
                yield analysis.text.content(selection.line)
            yield from walk(symbol.children)

    return list(walk(outline(analysis)))


@pytest.fixture
def repository(tmp_path):
    commit(tmp_path, {"src/deep/a.py": "1\n", "old.py": "gone\n"}, "Start")
    commit(tmp_path, {"src/deep/a.py": "2\n", "src/b.py": "new\n"}, "Replace the old module")
    commit(tmp_path, {"src/deep/a.py": "2\n", "lib/b.py": "new\n"}, "Move it")
    return tmp_path


def test_a_series_with_its_cover_letter(repository, snapshot):
    text = git(repository, "format-patch", "-2", "--stdout", "--cover-letter", "--zero-commit")
    analysis = analyse(text.stdout.decode())
    assert drawn(outline(analysis)) == snapshot
    assert [line for line in pinned(analysis) if not line.startswith(("diff", "@@"))] == [
        "Subject: [PATCH 0/2] *** SUBJECT HERE ***",
        "Subject: [PATCH 1/2] Replace the old module",
        "Subject: [PATCH 2/2] Move it",
    ]
    assert folds(analysis.document)[0] == (0, analysis.document.changesets[1].start - 1)


@pytest.mark.parametrize("form", ["medium", "fuller", "raw", "oneline", "email"])
def test_a_log_pins_its_subject(repository, form):
    text = git(repository, "log", "-1", "-p", f"--format={form}").stdout.decode()
    assert pinned(analyse(text))[0].endswith(" Move it")


@pytest.mark.parametrize("name", SAMPLES)
def test_no_row_of_a_diff_is_pinned(name):
    lines = pinned(analyse(sample(name).read_text("utf-8")))
    assert any(line.endswith("/RECORD") for line in lines)
    assert not any("sha256=" in line for line in lines)


def test_an_installed_record(snapshot):
    paths = ["../../../bin/demo", "demo/__init__.py", "demo/a/b/c.py", "demo/z.py"]
    rows = [*(row(path, "x") for path in paths), "demo-1.0.dist-info/RECORD,,"]
    rows += [f"demo/__pycache__/{name}.cpython-312.pyc,," for name in ("__init__", "z")]
    rows.append(row("demo/a/__pycache__/shipped.pyc", "x"))
    analysis = analyse("\n".join(sorted(rows)) + "\n", record=True)
    assert drawn(outline(analysis)) == snapshot
    assert pinned(analysis) == []
