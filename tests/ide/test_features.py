"""Whole hovers, lenses, hints and outlines, in process. Read the snapshots as a user would."""

import shutil

import pytest

from hunkwise.ide.code_lens import lenses
from hunkwise.ide.document_symbols import outline
from hunkwise.ide.hover import hover
from hunkwise.ide.inlay_hints import hints
from hunkwise.ide.review.review import Review
from hunkwise.sources.review_store import State
from hunkwise.text import Position
from support.checks import analyse
from support.needs import EXAMPLES

each_example = pytest.mark.parametrize("example", ["upgrade alone", "tampered with wheels"])


@pytest.fixture
def analysis(example, tmp_path):
    name, _, evidence = example.partition(" ")
    text = (EXAMPLES / f"{name}.diff").read_text("utf-8")
    if evidence == "alone":
        return analyse(text)
    return analyse(text, wheels=shutil.copytree(EXAMPLES / "wheels", tmp_path / "wheels"))


@each_example
@pytest.mark.parametrize(
    "start",
    [
        "tidewatch 1.4.0",
        "tidewatch/client.py",
        "@@ -3,15",
        "+TIMEOUT",
        "-TIMEOUT",
        " def fetch",
        "+tidewatch/client.py",
        "+tidewatch/retry.py",
        "-tidewatch/stations.py",
        "+tidewatch/units.py",
        "-tidewatch/util.py",
        "+tidewatch-1.5.0.dist-info/WHEEL",
    ],
)
def test_hover(analysis, start, snapshot, tmp_path, monkeypatch):
    monkeypatch.setattr("hunkwise.ide.code_symbols.HOVER_SECONDS", 60)
    assert analysis.signals  # Reads the Python, for which a hover does not wait.
    line = next(at for at, text in enumerate(analysis.text.lines) if text.startswith(start))
    assert hover(analysis, Position(line, 0)).markdown.replace(str(tmp_path), "…") == snapshot


@each_example
def test_lenses_and_hints(analysis, snapshot):
    review, lines = Review(analysis, State()), analysis.text.lines
    labels = [(lens.line, lens.title) for lens in lenses(review)] + hints(
        analysis, [], 0, len(lines)
    )
    assert "\n".join(f"{lines[line][:32]:32} | {label}" for line, label in labels) == snapshot


@each_example
def test_outline(analysis, snapshot):
    def rows(symbols, depth):
        for symbol in symbols:
            yield f"{'  ' * depth}{symbol.name} | {symbol.detail}"
            yield from rows(symbol.children, depth + 1)

    assert "\n".join(rows(outline(analysis), 0)) == snapshot
